"""Formats in which posts leave the store."""
