"""The interface for Python programs and notebooks: `ontoforum.crawl` and `ontoforum.Corpus`."""
