"""ITF regexes: the patterns of a forum's index, thread and page-flipping URLs."""
