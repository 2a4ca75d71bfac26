"""The crawl of a site that is no forum."""
