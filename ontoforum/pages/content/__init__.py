"""What a post says: its text, quotations, markup, links, files and poll, read from its body."""
