"""How a topic steers a crawl: what is fetched first, what is skipped and what is relevant."""
