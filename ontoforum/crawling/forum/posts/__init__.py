"""What becomes of a page's posts: their rows, their moves between threads, and their way to the feeds."""
