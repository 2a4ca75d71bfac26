"""A page that analysis misreads must not spoil the template for the others."""

from ontoforum.learning.extractor import Extractor
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import Profile
from ontoforum.learning.template.induction import induce
from ontoforum.learning.template.model import Finder, Template
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import PostParts
from tests.crawling.forums import live, longest, truth
from tests.offline import crawl
from tests.synthetic import generate_plain


def pages_of(forum):
    return [Page(forum.get(thread.url).body, thread.url) for thread in longest(forum)[:4]]


def test_a_page_of_undated_rows_does_not_outvote_the_dated_posts():
    pages = pages_of(generate_plain())
    rows = "".join(f"<tr><td>winner{number}</td><td>The code of prize {number}</td></tr>" for number in range(60))
    table = Page(f"<table>{rows}</table>", "http://forum.test/t/1")
    table.post_parts = [PostParts(cell, author="winner") for cell in table.document.tree.css("td + td")]
    assert induce([*pages, table]) == induce(pages)


def test_threads_that_a_poor_template_left_short_are_read_again_from_the_cache(tmp_path, monkeypatch):
    forum, calls = generate_plain(), []

    def poor_at_first(pages):
        template = induce(pages)
        calls.append(template)
        if len(calls) < 4:
            template.body[:] = [f"div.msg:first-child {template.body[0]}"]
        return template

    monkeypatch.setattr("ontoforum.learning.extractor.induce", poor_at_first)
    monkeypatch.setattr("ontoforum.learning.extractor._covers", lambda *_: False)
    report = crawl(forum, tmp_path).report
    assert len(calls) >= 4
    assert live(tmp_path) == truth(forum.threads)
    assert report.coverage["verdict"] == "complete"
    assert forum.efficiency > 0.9


def test_a_footer_that_analysis_takes_for_a_post_is_none(monkeypatch):
    forum, footer = generate_plain(), "<p id='visitors'>Members who are reading this thread: 2</p></body>"
    pages = [Page(forum.get(it.url).body.replace("</body>", footer), it.url) for it in longest(forum)[:5]]
    extractor, last = Extractor(Profile(Patterns(forum.entry))), pages.pop()
    for page in pages:
        extractor.study(page)
    expected = [post.text for post in extractor.read(last, extractor.locate(last))]
    last.post_parts = [*last.post_parts, PostParts(last.document.tree.css_first("#visitors"), author="Forum")]
    monkeypatch.setattr("ontoforum.learning.extractor.CHECK_EVERY", 1)
    assert [post.text for post in extractor.read(last, extractor.locate(last))] == expected


def test_a_credit_between_two_pieces_of_a_body_starts_no_post():
    post = """<div><span><b>{}</b></span> <i>2024-05-0{} 10:00</i><div><span class="words">Before.</span>
        <table><tr><td><span><b>Code</b></span></td></tr></table><span class="words">After.</span></div></div>"""
    page = Page(post.format("Ann", 1) + post.format("Bob", 2), "http://forum.test/t/1")
    finders = {"author": [Finder("span > b", "before")], "date": [Finder("i", "before")], "link": [], "anchor": []}
    assert [part.author for part in Template(["span.words"], finders).locate(page.document)] == ["Ann", "Bob"]
