import gzip

import pytest
from scrapy.http import Response

from ontoforum.crawling.engine.messages import Fetch
from ontoforum.pages.limits import MOST_BYTES
from ontoforum.spiders.exchange import request_for, result_of_sitemap

URLS = ["http://club.test/t/1", "http://club.test/t/2"]
XML = "<urlset>" + "".join(f"<url><loc>{url}</loc></url>" for url in URLS) + "</urlset>"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("text", [XML, "\n".join(URLS), "\ufeff" + "\r\n".join(URLS) + "\r\n"])
def test_a_sitemap_in_xml_or_plain_text(text, pack):
    assert result_of_sitemap(Response("http://club.test/map", body=pack(text.encode()))).locations == URLS


def test_a_sitemap_may_be_larger_than_a_page():
    body = gzip.compress(("\n" * MOST_BYTES).join(URLS).encode(), 1)
    assert result_of_sitemap(Response("http://club.test/map", body=body)).locations == URLS
    request = request_for(Fetch("http://club.test/map", is_sitemap=True), "1", print, print)
    assert request.meta["download_maxsize"] == 50 * 1024**2
