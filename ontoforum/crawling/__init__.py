"""The course of a crawl, without Scrapy: what to fetch next, and what a fetched page amounts to."""
