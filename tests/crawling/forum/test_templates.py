"""A crawl's result follows from the pages held, and what its template still gets wrong is said."""

import json
import re
from dataclasses import replace

import pytest
from click.testing import CliRunner

from ontoforum.cli.audit import audit
from ontoforum.cli.forget import forget
from ontoforum.cli.profile import profile
from ontoforum.cli.status import status
from ontoforum.learning import extractor
from ontoforum.learning.template.model import Finder
from ontoforum.pages.page import Page
from tests.crawling.forums import live, timeless, truth
from tests.learning.links.sites import ORIGIN, THREADS, Site, page, with_boards
from tests.offline import crawl, stored_posts
from tests.synthetic import generate_plain

BODY = re.compile(r'(?<=<div class="msg__content">).*?(?=</div>)', re.DOTALL)


def run(command, folder, *words):
    return CliRunner().invoke(command, [*map(str, words), "--dir", folder], catch_exceptions=False)


def doubts(folder):
    return {doubt["check"]: doubt for doubt in json.loads(run(status, folder, "--json").stdout)["doubts"]}


def rewritten(forum, change):
    """Answers for a crawl in which each page with posts has been changed."""
    return lambda url: (200, change(page)) if "msg__content" in (page := forum.peek(url).body) else None


def load_edited(folder, **parts):
    edited = json.loads(run(profile, folder, "--json").stdout)
    edited["template"] |= parts
    (file := folder / "edited.json").write_text(json.dumps(edited))
    return run(profile, folder, "--load", file)


def test_a_forum_that_is_read_rightly_has_no_doubt(tmp_path):
    assert crawl(generate_plain(), tmp_path).report.coverage["verdict"] == "complete"
    assert doubts(tmp_path) == {}


@pytest.mark.parametrize("post_ids", [True, False])
@pytest.mark.parametrize(
    "spoil",
    [
        pytest.param(lambda it: replace(it, body=["div.msg:first-child div.msg__content"]), id="replies-lost"),
        pytest.param(lambda it: replace(it, body=[*it.body, "h2"]), id="title-as-a-post"),
        pytest.param(
            lambda it: replace(it, finders=it.finders | {"author": [Finder(".author__rank", "before")]}), id="rank"
        ),
    ],
)
def test_a_poor_first_template_leaves_no_trace(spoil, post_ids, tmp_path, monkeypatch):
    expected = timeless(crawl(generate_plain(post_ids=post_ids), tmp_path / "right").items)
    choose = extractor.choose
    monkeypatch.setattr(
        extractor, "choose", lambda site, old, keeps: choose(site, old, keeps) if old else spoil(choose(site))
    )
    crawled = crawl(generate_plain(post_ids=post_ids), tmp_path / "poor")
    assert timeless(crawled.items) == timeless(stored_posts(tmp_path / "poor")) == expected
    assert crawled.report.counts["posts/new"] == len(expected)


def test_a_better_template_also_mends_a_page_from_which_a_post_was_forgotten(tmp_path, monkeypatch):
    forum, choose = generate_plain(), extractor.choose
    with monkeypatch.context() as patch:
        rank = {"author": [Finder(".author__rank", "before")]}
        patch.setattr(extractor, "choose", lambda site, *_: replace(it := choose(site), finders=it.finders | rank))
        crawl(forum, tmp_path)
    post = next(it for it in stored_posts(tmp_path) if it["position"] == 2)
    assert run(forget, tmp_path, "--yes", "--post", post["id"]).exit_code == 0
    crawl(forum, tmp_path, refresh="all")
    assert live(tmp_path) == [it for it in truth(forum.threads) if it[:2] != (post["title"], 2)]


def test_a_new_theme_is_learned_by_the_update_that_meets_it(tmp_path):
    forum = generate_plain()
    crawl(forum, tmp_path)
    replies = [forum.add_reply(thread, f"Fresh reply {number}").text for number, thread in enumerate(forum.threads[:3])]
    restyled = rewritten(forum, lambda page: page.replace("msg__content", "words").replace("author__name", "who"))
    assert sorted(post["text"] for post in crawl(forum, tmp_path, answer=restyled).items) == replies
    assert live(tmp_path) == truth(forum.threads)
    assert doubts(tmp_path) == {}


@pytest.mark.parametrize(("old", "check"), [("msg__content", "no_posts"), ("author__name", "missing_authors")])
def test_a_new_theme_that_an_edited_profile_does_not_fit_is_a_doubt(old, check, tmp_path):
    forum = generate_plain()
    crawl(forum, tmp_path)
    load_edited(tmp_path, author=[{"before": "a.author__name"}])
    for thread in forum.threads[:3]:
        forum.add_reply(thread)
    report = crawl(forum, tmp_path, answer=rewritten(forum, lambda page: page.replace(old, "other"))).report
    assert check in doubts(tmp_path)
    assert report.coverage["verdict"] != "complete"


@pytest.mark.parametrize(
    ("parts", "check"),
    [
        ({"body": ["div.msg__contents"]}, "unread_text"),
        ({"author": [{"before": "div.author__rank"}]}, "listed_authors"),
        ({"date": [{"before": "div.msg__tip"}]}, "missing_dates"),
    ],
)
def test_a_wrong_selector_is_a_doubt_from_when_it_is_loaded_until_it_is_mended(parts, check, tmp_path):
    forum = generate_plain()
    crawl(forum, tmp_path)
    right = json.loads(run(profile, tmp_path, "--json").stdout)["template"]
    said = load_edited(tmp_path, **parts).stderr
    doubt = doubts(tmp_path)[check]
    assert 0 < doubt["posts"] <= forum.post_count
    assert doubt["example"].startswith(forum.origin)
    for output in (said, run(status, tmp_path).stdout, run(audit, tmp_path).stdout):
        assert doubt["message"] in output
        assert doubt["example"] in output
    assert crawl(forum, tmp_path).report.coverage["verdict"] != "complete"
    load_edited(tmp_path, **right)
    assert doubts(tmp_path) == {}


def test_an_advertisement_in_a_posts_markup_is_no_post(tmp_path):
    def with_advertisement(page):
        date = re.search(r'msg__top">([^<]+)', page)[1]
        offer = f"""<div class="msg"><div class="inner"><div class="msg__author"><strong>Sponsor</strong></div>
            <div class="msg__main"><div class="msg__top">{date}</div>
            <div class="msg__content">Cedar cold frames are a fifth off until Sunday.</div></div></div></div>"""
        return page.replace('<div class="msg__list">', '<div class="msg__list">' + offer)

    forum = generate_plain()
    crawl(forum, tmp_path, answer=rewritten(forum, with_advertisement))
    assert live(tmp_path) == truth(forum.threads)


def test_junk_that_a_style_rule_hides_is_not_the_authors(tmp_path):
    def with_junk(page):
        page = BODY.sub(lambda body: f'{body[0]}<font class="noise">q{len(body[0])}x zR; k%</font>', page)
        return page.replace("</head>", "<style>.noise { font-size: 10px; color: #FFF }</style></head>")

    forum = generate_plain(quotes="none")
    crawl(forum, tmp_path, answer=rewritten(forum, with_junk))
    assert live(tmp_path) == truth(forum.threads)


def test_a_request_to_log_in_is_not_stored_as_a_members_words(tmp_path):
    def for_members(page):
        opening, notice = (
            BODY.search(page).end(),
            '<div class="lock">Please <a href="/login">log in</a> to read on.</div>',
        )
        return page[:opening] + BODY.sub(notice, page[opening:])

    forum = generate_plain(quotes="none")
    crawled = crawl(forum, tmp_path, answer=rewritten(forum, for_members))
    assert not any("to read on" in post["text"] for post in crawled.items)
    assert "log in" in doubts(tmp_path)["withheld_posts"]["message"]
    assert crawled.report.coverage["verdict"] != "complete"


def test_the_profile_shows_every_field_of_a_template(tmp_path):
    crawl(generate_plain(), tmp_path)
    load_edited(tmp_path, cut_bylines=True, required=["date"], date=[{"before": "time", "label": "On"}])
    shown = " ".join(run(profile, tmp_path).stdout.split())
    assert all(words in shown for words in ("post bylines cut", "post required date", "after 'On'"))


def test_a_lone_short_post_beside_a_login_form_is_read_even_as_the_seed(tmp_path, monkeypatch):
    form = '<form><input name="user"><input type="password" name="word"></form>'
    pages = with_boards(lambda thread: f"/t/{thread.id}.html")
    byline = '<b class="author">Ann</b> <span class="date">11 February 2007 08:59</span>'
    post = f'<div class="said"><div class="who">{byline}</div><div class="words">Any help? Thanks!</div></div>'
    pages[seed := f"/t/{THREADS[0].id}.html"] = page(THREADS[0].title, form + post)
    monkeypatch.setattr(Page, "chances", {"index": 0.05, "thread": 0.25, "other": 0.7})
    crawl(Site(pages), tmp_path, ORIGIN + seed)
    assert "Any help? Thanks!" in {post["text"] for post in stored_posts(tmp_path)}


def test_a_notice_with_a_link_beside_it_is_no_new_theme(tmp_path):
    forum = generate_plain()
    crawl(forum, tmp_path)
    thread = max(forum.threads, key=lambda it: len(it.posts))
    notice = (
        '<div><a class="author" href="/users/1">Steward</a><p class="notice">Nothing is written here yet.</p></div>'
    )
    second = forum.page_url(thread, 2)
    crawl(forum, tmp_path, refresh="all", answer=lambda url: url == second and (200, page(thread.title, notice)))
    assert not [it for it in stored_posts(tmp_path) if "written here" in it["text"]]


def test_pages_that_show_what_they_did_before_are_no_reason_to_choose_again(tmp_path, monkeypatch):
    forum, chosen, choose = generate_plain(), [], extractor.choose

    def with_notice(words):
        return rewritten(forum, lambda it: it.replace("</body>", f"<p class='notice'>{words * 4}</p></body>"))

    crawl(forum, tmp_path, answer=with_notice("Please keep to the rules of the house. "))
    monkeypatch.setattr(extractor, "choose", lambda *given: chosen.append(given) or choose(*given))
    crawl(forum, tmp_path, refresh="all", answer=with_notice("Please keep to the rules of the house. "))
    assert not chosen
    crawl(forum, tmp_path, refresh="all", answer=with_notice("These words were on no page before. "))
    assert chosen
