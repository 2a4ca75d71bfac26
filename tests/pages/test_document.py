from datetime import UTC, datetime
from urllib.parse import urljoin

import pytest

from ontoforum.pages.document import Document


@pytest.mark.parametrize(
    "tag",
    ['<noscript><iframe src="x"></noscript>', '<iframe src="x"/>', '<textarea name="x"/>', '<select name="x"/>'],
)
def test_a_tag_that_is_left_open_does_not_swallow_the_page(tag):
    assert Document(f"<body>{tag}<p>Still here</p>", "http://a.test/").visible_text == "Still here"


def test_scripts_and_styles_are_no_text():
    html = '<script type="application/ld+json">{"@type": "QAPage"}</script>'
    html += "<p>a<svg><style>b</style>c</svg><script>d</script>"
    document = Document(html, "http://a.test/")
    assert (document.visible_text, document.linked_data, document.has_scripts) == ("a", '{"@type": "QAPage"}', True)


@pytest.mark.parametrize("href", ["/t/a-b/7?x=1;y=2#p3", "/a/../b", "/a/./b/", "/a//b", "/a?", "/a#", "/a;b", "/.well"])
def test_a_link_from_the_root_is_resolved_as_any_other(href):
    assert Document("", "http://a.test/f/1").absolute(href) == urljoin("http://a.test/f/1", href)


@pytest.mark.parametrize(
    ("footer", "day"),
    [
        ("All times are GMT -8. The time now is 09:30 PM.", "2024-03-01"),
        ("Alle Zeiten sind <span>UTC-05:30</span>", "2024-03-02"),
        ("GMT-8, 2024-3-1 21:30", "2024-03-01"),
        ("Greetings from GMT-8", "2024-03-02"),
    ],
)
def test_today_is_the_day_in_the_zone_that_the_footer_states(footer, day):
    document = Document(
        f"<p>Hi</p><footer>{footer}</footer>", "http://a.test/", datetime(2024, 3, 2, 5, 30, tzinfo=UTC)
    )
    assert f"{document.fetched_at:%F}" == day
