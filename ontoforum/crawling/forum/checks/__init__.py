"""What a crawl does once nothing is left to fetch: checking its result, and mending what falls short."""
