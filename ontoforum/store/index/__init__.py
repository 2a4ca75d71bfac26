"""The keyword and concept indexes, on each database system."""
