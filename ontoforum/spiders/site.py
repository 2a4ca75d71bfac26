"""The site spider: the focused crawl on a site that is no forum."""

from typing import Any

from ontoforum.crawling.options import TOPIC
from ontoforum.spiders import base


class SiteSpider(base.JobSpider):
    name = "site"
    arguments = ("url", "seeds", *TOPIC, "focus", "refresh", "render")

    def __init__(self, name: str | None = None, **arguments: Any) -> None:
        # Scrapy imports every spider for any crawl, so the job is imported only for this one.
        from ontoforum.crawling.site.job import SiteJob

        type(self).job_class = SiteJob
        super().__init__(name, **arguments)
