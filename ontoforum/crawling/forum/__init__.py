"""The crawl of a forum: from a seed to its entry, and through its listings and threads."""
