"""The spiders: thin drivers of ontoforum.crawling."""

import gc

# Importing and parsing make many objects, and collecting after every 700 of them is slow: see benchmarks/tuning.py.
gc.set_threshold(max(gc.get_threshold()[0], 20_000))
