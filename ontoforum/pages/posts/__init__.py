"""A page's posts: finding them, with their bylines and permalinks."""
