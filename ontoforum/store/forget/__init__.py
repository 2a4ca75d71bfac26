"""Removing people, posts and forums, and keeping them out of later crawls."""
