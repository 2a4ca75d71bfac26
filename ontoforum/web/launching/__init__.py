"""Crawls, previews and imports that the page starts: their form, their processes, and what came of them."""
