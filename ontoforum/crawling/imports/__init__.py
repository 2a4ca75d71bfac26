"""A crawl that an archive answers in place of the site."""
