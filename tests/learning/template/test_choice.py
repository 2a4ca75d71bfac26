"""The template that many pages bear out, and the doubts about one that they do not."""

from dataclasses import replace

import pytest

from ontoforum.learning.checks.samples import Site
from ontoforum.learning.template.choice import choose
from ontoforum.learning.template.doubts import find_failures
from ontoforum.learning.template.model import Finder, Template
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import read_posts
from tests.learning.template.layouts import COUNTED, LAYOUTS, PLAIN, Layout, site_of


def read(template, samples):
    documents = (sample.page.document for sample in samples)
    pages = (read_posts(it, template.locate(it), None) for it in documents)
    return [[(post.author, post.date and post.date[:16], post.text.split()) for post in posts] for posts in pages]


def truth(threads, is_dated=True):
    return [
        [(it.name, f"{it.at:%FT%R}" if is_dated else None, " ".join(it.paragraphs).split()) for it in posts]
        for posts in threads
    ]


def doubts(template, samples):
    return {failure.check.name for failure in find_failures(Site(samples), template, posts=1000)}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_a_template_from_some_threads_reads_all_and_raises_no_doubt(layout):
    samples, threads = site_of(layout, 16)
    template = choose(Site(samples[:10]))
    assert read(template, samples) == truth(threads, layout.is_dated)
    assert doubts(template, samples) == set()


@pytest.mark.parametrize("name", ["plain", "no dates and no links", "a question, answers and comments"])
def test_the_site_alone_shows_the_posts_where_page_analysis_finds_none(name):
    samples, threads = site_of(LAYOUTS[name])
    for sample in samples:
        sample.page.post_parts = []
    assert read(choose(Site(samples)), samples) == truth(threads, LAYOUTS[name].is_dated)


def spoilt(template, **parts):
    body = parts.pop("body", template.body)
    return replace(template, body=body, finders=template.finders | parts)


@pytest.mark.parametrize(
    ("parts", "doubt"),
    [
        ({"body": ["div.txt"]}, "unread_text"),
        ({"body": ["div.post:first-child > div.text"]}, "counts"),
        ({"body": ["div.text > p:first-child"]}, "unread_text"),
        ({"body": ["div.post"]}, "foreign_words"),
        ({"author": [Finder("a.autor", "before")]}, "missing_authors"),
        ({"author": [Finder("span.rank", "before")]}, "constant_authors"),
        ({"author": [Finder("a.author", "after")]}, "missing_authors"),
        ({"date": [Finder("span.day", "before")]}, "missing_dates"),
    ],
)
def test_a_wrong_selector_raises_a_doubt_and_gives_way_to_a_right_one(parts, doubt):
    samples, threads = site_of(PLAIN)
    wrong = spoilt(choose(Site(samples)), **parts)
    assert doubt in doubts(wrong, samples)
    assert read(choose(Site(samples), wrong, keeps_standing=True), samples) == truth(threads)


def test_a_standing_template_that_reads_rightly_stays():
    samples, _ = site_of(PLAIN)
    standing = spoilt(choose(Site(samples)), body=["div.posts div.text"])
    assert choose(Site(samples), standing) is standing


def test_a_credit_between_two_pieces_of_a_body_starts_no_post():
    post = """<div><span><b>{}</b></span> <i>2024-05-0{} 10:00</i><div><span class="words">Before.</span>
        <table><tr><td><span><b>Code</b></span></td></tr></table><span class="words">After.</span></div></div>"""
    page = Page(post.format("Ann", 1) + post.format("Bob", 2), "http://forum.test/t/1")
    finders = {"author": [Finder("span > b", "before")], "date": [Finder("i", "before")], "link": [], "anchor": []}
    assert [part.author for part in Template(["span.words"], finders).locate(page.document)] == ["Ann", "Bob"]


@pytest.mark.parametrize(
    ("byline", "date"),
    [
        ('<a href="#p1"><time datetime="2014-03-13T14:53">5 months  ago</time></a>', "2014-03-13T14:53"),
        ('Posted <abbr title="13 March 2014">5 months ago</abbr>', "2014-03-13"),
        ('13 March 2014<br>Edited <time datetime="2020-01-02T03:04">a year ago</time>', "2014-03-13"),
    ],
)
def test_a_box_around_a_date_gives_the_exact_date_behind_its_words(byline, date):
    page = Page(f'<div><div class="head">{byline}</div><p>Words.</p></div>', "http://forum.test/t/1")
    finders = {"author": [], "date": [Finder("div.head", "before")], "link": [], "anchor": []}
    (part,) = Template(["p"], finders).locate(page.document)
    assert part.when.resolve(None, None, "en") == date


def test_a_label_and_the_pages_date_are_no_byline_for_posts_that_have_none():
    frame = "<h1>{title}</h1><p>Printed on 13 Sep 2022, 23:02</p>{posts}"
    samples, threads = site_of(Layout(frame, "<div class='post'><b>Message</b><div class='text'>{p}</div></div>"))
    template = choose(Site(samples))
    assert read(template, samples) == [[(None, None, text) for *_, text in posts] for posts in truth(threads)]
    assert doubts(template, samples) == {"missing_authors"}


def with_posts_changed(layout, change):
    """The site, with the markup of the first post of every fourth thread changed."""
    samples, threads = site_of(layout, 16)
    for sample, posts in list(zip(samples, threads, strict=True))[::4]:
        sample.page = Page(change(sample.page.document.tree.html, posts[0].name), sample.page.url)
    return samples, threads


def test_no_menu_or_stray_link_is_the_author_of_a_post_that_has_none():
    frame = "<div class='menu'><a class='users' href='/users/'>people</a></div><h1>{title}</h1>{posts}"
    frame += "<div class='related'><p><a href='/t/1'>{other}</a></p></div>"
    samples, threads = with_posts_changed(
        replace(PLAIN, page=frame, row=COUNTED),
        lambda html, name: html.replace(f'<a class="author" href="/users/{name}">{name}</a> ', "", 1).replace(
            '<span class="rank">Rider</span>', "", 1
        ),
    )
    expected = [[post.name for post in posts] for posts in threads]
    for authors in expected[::4]:
        authors[0] = None
    assert [[author for author, *_ in posts] for posts in read(choose(Site(samples)), samples)] == expected


def test_the_member_who_edited_a_guests_post_is_not_its_author():
    post = (
        "<div class='post'><div class='text'>{p}</div><span class='meta'><span class='author'>"
        "<a href='/users/{name}'>{name}</a></span> <span class='published'>{at:%d %b %Y, %H:%M}</span></span></div>"
    )
    edit = '<br><span class="author"><a class="nickname" href="/users/warden">warden</a></span>'
    edit += ' <span class="updated">30 Dec 2021, 10:00</span>'

    def by_guest(html, name):
        html = html.replace(f'<a href="/users/{name}">{name}</a>', name, 1)
        return html.replace("</span></span></div>", f"</span>{edit}</span></div>", 1)

    samples, threads = with_posts_changed(replace(PLAIN, post=post, row=COUNTED), by_guest)
    assert [sample.page.post_parts[0].author for sample in samples] == [posts[0].name for posts in threads]
    assert read(choose(Site(samples)), samples) == truth(threads)


def test_one_guest_may_write_in_every_thread():
    linked = "<a class='author' href='/users/{name}'>{name}</a>"
    post = PLAIN.post.replace(linked, f"<div class='who'>{linked}</div>")
    page = PLAIN.page.replace("{posts}", "{posts}" + post.replace(linked, "<span class='author'>Zorblatt</span>"))
    samples, _ = site_of(replace(PLAIN, page=page, post=post, row="<li><a href='/t/{number}'>{title}</a></li>"))
    template = spoilt(choose(Site(site_of(replace(PLAIN, post=post))[0])), author=[Finder(".author", "before")])
    assert {posts[-1][0] for posts in read(template, samples)} == {"Zorblatt"}
    assert "constant_authors" not in doubts(template, samples)
