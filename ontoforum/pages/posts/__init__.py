"""A page's posts: finding them, and reading their text, bylines and permalinks."""
