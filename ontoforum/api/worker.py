"""The process in which `ontoforum.crawl` crawls. Its input starts with the pickled folder, options and settings."""

import pickle
import sys

from ontoforum.cli.support.running import run_spider
from ontoforum.errors import UserError
from ontoforum.spiders.forum import ForumSpider

if __name__ == "__main__":
    folder, arguments, settings = pickle.load(sys.stdin.buffer)
    try:
        run_spider(ForumSpider, arguments, folder, settings)
    except UserError as error:
        sys.exit(str(error))
