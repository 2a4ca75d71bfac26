"""What listens to a whole crawl: the feeds and the webhooks."""
