from urllib.parse import urljoin

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum.pages.document import Document

BASES = [
    "http://a.test/",
    "http://a.test",
    "https://a.test:81/f/view.php?t=1/2#p",
    "http://a.test/f/./x/",
    "http://a.test/a//b",
]
PIECES = [
    "/",
    "//",
    ".",
    "..",
    "./",
    "?",
    "#",
    "a",
    "t=1",
    "&",
    ";",
    ":",
    "%20",
    " ",
    "é",
    "http://b.test",
    "x.php",
    "\t",
]


@settings(max_examples=1500)
@given(st.sampled_from(BASES), st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_the_short_cut_to_a_links_url_agrees_with_the_standard_library(base, href):
    try:
        expected = urljoin(base, href.strip())
    except ValueError:
        expected = ""
    assert Document("", base).absolute(href) == (expected if expected.startswith(("http://", "https://")) else None)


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
