"""What the commands and the web page show and export."""
