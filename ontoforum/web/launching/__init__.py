"""Crawls, previews and imports that the page starts: their form, and what came of them."""
