"""What a crawl writes and reads back: forums, URLs, cached pages, posts and the outbox."""
