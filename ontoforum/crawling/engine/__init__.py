"""What drives any crawl: the job, its messages, the frontier and the fetching of pages for learning."""
