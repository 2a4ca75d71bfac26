"""Exports that are tables about the posts, and not the posts themselves."""
