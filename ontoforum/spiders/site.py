"""The site spider: the focused crawl on a site that is no forum."""

from ontoforum.crawling.options import STEERING, TOPIC
from ontoforum.crawling.site.job import SiteJob
from ontoforum.spiders import base


class SiteSpider(base.JobSpider):
    """Crawls each seed's site, best first, and stores each page as one post."""

    name = "site"
    job_class = SiteJob
    arguments = ("url", "seeds", *TOPIC, *STEERING, "refresh", "render")
