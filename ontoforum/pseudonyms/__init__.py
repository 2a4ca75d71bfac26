"""Replacing what identifies people in the posts that leave the store."""
