"""The spiders: thin drivers of ontoforum.crawling."""

import gc

# Importing and parsing make many objects, and collecting after every 700 of them is a tenth of a crawl's time.
gc.set_threshold(max(gc.get_threshold()[0], 20_000))

# This inspects every loaded module when it is imported, so it comes before ours.
import scrapy.core.downloader.contextfactory  # noqa: E402, F401
