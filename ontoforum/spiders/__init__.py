"""The spiders: thin drivers of ontoforum.crawling."""
