"""URLs: comparing them, the ones that are never requested, and the states that one goes through in a crawl."""
