"""The signals by which ontoforum's Scrapy components tell each other what happened, with their arguments."""

request_refused = object()  # request, problem: the spider middleware has dropped it
page_stored = object()  # item: it is committed
pipelines_closing = object()  # the last moment at which items still reach the feeds; handlers may be coroutines
