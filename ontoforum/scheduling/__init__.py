"""Keeping many forums up to date on Scrapyd nodes."""
