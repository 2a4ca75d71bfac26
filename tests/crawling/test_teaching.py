"""Examples, on generated forums whose model is wrong."""

import re
from dataclasses import replace
from types import SimpleNamespace
from unittest.mock import PropertyMock, patch

import pytest

from ontoforum.crawling.teaching.cache import Cached
from ontoforum.crawling.teaching.overview import overview
from ontoforum.crawling.teaching.teach import load, teach, undo
from ontoforum.errors import UserError
from ontoforum.learning.examples import examples_of
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.profile import Profile
from ontoforum.pages.page import Page
from ontoforum.store.database import Store
from ontoforum.store.forget.plan import carry_out, of_post
from tests.crawling.forums import live, longest, plain_forum, timeless, truth
from tests.offline import crawl, stored_posts
from tests.synthetic import Reply, generate_plain
from tests.teaching import learned_profile, said_of, spoil, taught


@pytest.fixture
def forum():
    return plain_forum(quotes="none")


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path, create=True) as store:
        yield store


def rewritten(forum, change):
    """The forum, with the markup of each page changed."""

    def get(url):
        reply = forum.get(url)
        return replace(reply, body=change(reply.body))

    return SimpleNamespace(entry=forum.entry, now=forum.now, get=get)


def by_id(store):
    return {it["id"]: it for it in timeless(stored_posts(store))}


def examples(store):
    return Cached.named(store, None).profile.examples


@pytest.mark.parametrize("part", ["author", "date", "body"])
def test_one_post_mends_all_from_the_cache_with_no_new_id_and_no_edit(forum, store, part):
    crawl(forum, store)
    right, thread = by_id(store), forum.threads[0]
    spoil(forum, store, part)
    assert by_id(store) != right
    forum.log.clear()
    effect = taught(forum, store, thread.url, **said_of(thread.posts[0]))
    assert {"body": "found"}.get(part, part) in [it.field for it in effect.differences]
    assert {key: it for key, it in by_id(store).items() if it["status"] == "live"} == right
    assert not forum.log


def test_a_trial_reports_the_same_and_changes_nothing(forum, store):
    crawl(forum, store)
    spoil(forum, store, "author")
    before, thread = by_id(store), forum.threads[0]
    trial = taught(forum, store, thread.url, is_trial=True, **said_of(thread.posts[0]))
    assert re.match(r"author: \d+ posts, for example .* on http", repr(trial))
    assert (by_id(store), examples(store)) == (before, [])
    assert taught(forum, store, thread.url, **said_of(thread.posts[0])) == trial


def test_undoing_brings_back_the_profile_and_the_posts(forum, store):
    crawl(forum, store)
    spoil(forum, store, "author")
    before, profile, thread = by_id(store), Cached.named(store, None).profile.to_dict(), forum.threads[0]
    taught(forum, store, thread.url, **said_of(thread.posts[0]))
    with pytest.raises(UserError, match="no example 2"):
        undo(store, None, 2)
    assert undo(store, None, 1).differences[0].field == "author"
    crawl(forum, store, refresh="cache")
    assert (by_id(store), Cached.named(store, None).profile.to_dict()) == (before, profile)


@pytest.mark.parametrize("by_link", [False, True])
def test_a_post_or_a_link_shows_which_pages_are_threads(forum, store, tmp_path, by_link):
    spoil(forum, store, "thread pattern", learned_profile(forum, tmp_path / "first"))
    crawl(forum, store)
    assert not stored_posts(store)
    thread = forum.threads[0]
    listing = next(url for url in forum.page_urls(thread.board) if thread.title in forum.peek(url).body)
    url, said = (listing, {"thread_link": thread.title}) if by_link else (thread.url, said_of(thread.posts[0]))
    assert taught(forum, store, url, **said).needs_crawl
    crawl(forum, store)
    assert live(store) == truth(forum.threads)


def test_a_post_of_an_unlisted_thread_does_not_make_a_thread_of_a_menu_link(forum, store, tmp_path):
    spoil(forum, store, "thread pattern", learned_profile(forum, tmp_path / "first"))
    thread = forum.threads[0]
    own = thread.url.removeprefix(forum.origin)
    menu = re.sub(r"[\w-]+", "help", own)
    site = rewritten(forum, lambda page: page.replace(own, menu).replace("<body>", f'<body><a href="{menu}">Help</a>'))
    crawl(site, store)
    taught(forum, store, thread.url, **said_of(thread.posts[0]))
    patterns = Cached.named(store, None).profile.patterns
    assert (patterns.role_of(thread.url), patterns.role_of(forum.origin + menu)) == ("thread", None)


@pytest.mark.parametrize("by_link", [False, True])
def test_a_post_or_a_link_shows_how_pages_are_turned(store, by_link):
    forum = generate_plain(icon_pager="svg", urls="query", odd_pagers_in="threads", quotes="none")
    assert crawl(forum, store, probes=0).report.outcome == "incomplete"
    thread = longest(forum)[0]
    second, post = forum.page_url(thread, 2), thread.posts[forum.traits.posts_per_page]
    url, said = (thread.url, {"next_link": second}) if by_link else (second, said_of(post))
    taught(forum, store, url, **said)
    crawl(forum, store, probes=0)
    assert live(store) == truth(forum.threads)


def test_an_example_mends_a_site_in_which_the_crawl_found_no_forum(forum, store):
    with patch.object(Page, "groups", PropertyMock(return_value=[])):
        assert crawl(forum, store).report.problem
    assert not stored_posts(store)
    taught(forum, store, forum.threads[0].url, **said_of(forum.threads[0].posts[0]))
    crawl(forum, store)
    assert live(store) == truth(forum.threads)


def test_a_site_has_to_be_visited_before_it_is_taught(forum, store):
    with pytest.raises(UserError, match="ontoforum preview"):
        taught(forum, store, forum.threads[0].url, **said_of(forum.threads[0].posts[0]))


def test_words_that_are_not_the_authors_leave_every_post_and_stay_out_after_relearning(forum, store):
    ends = [post.text.split("\n")[-1][-25:] + "</p>" for thread in forum.threads[:3] for post in thread.posts[:1]]

    def sign(body):
        for number, end in enumerate(ends):
            body = body.replace(end, f"{end}<p class='kudos'>Liked by {('heron', 'ibis', 'stork')[number]} today</p>")
        return body

    crawl(signed := rewritten(forum, sign), store)
    assert sum("Liked by" in it["text"] for it in stored_posts(store)) == 3
    taught(signed, store, forum.threads[0].url, not_authors="Liked by heron today")
    assert live(store) == truth(forum.threads)

    cached = Cached.named(store, None)
    load(cached, Profile(Patterns(cached.profile.entry), examples=cached.profile.examples))
    forum.add_reply(forum.threads[1])
    crawl(signed, store, refresh="all")
    assert live(store) == truth(forum.threads)


def test_what_is_no_post_goes_from_every_page(forum, store):
    for thread in forum.threads[:4]:
        forum.add_reply(thread, f"Buy our {thread.slug} at half price", author="Sponsor")

    def mark(body):
        return re.sub(r'class="([^"]*)"(?=[^>]*>\s*(?:<p>)?Buy our)', r'class="\1 promoted"', body)

    crawl(marked := rewritten(forum, mark), store)
    thread = forum.threads[0]
    effect = taught(marked, store, forum.page_urls(thread)[-1], not_a_post=f"Buy our {thread.slug}")
    assert [(it.field, it.count) for it in effect.differences] == [("dropped", 4)]
    assert len(live(store)) == forum.post_count - 4
    assert not any("Buy our" in text for *_, text in live(store))


def test_a_title_and_a_board_are_read_where_the_example_has_them(forum, store):
    def caption(body):
        shown = [it for it in forum.threads if re.search(f"<h1[^>]*>[^<]*{re.escape(it.title)}", body)]
        extra = "".join(f"<p class='real'>On {it.slug}</p><p class='room'>Room {it.board.slug}</p>" for it in shown)
        return body.replace("</body>", extra + "</body>")

    crawl(captioned := rewritten(forum, caption), store)
    ids, thread = set(by_id(store)), forum.threads[0]
    taught(captioned, store, thread.url, title=f"On {thread.slug}", board=f"Room {thread.board.slug}")
    wanted = {(f"On {it.slug}", f"Room {it.board.slug}") for it in forum.threads}
    assert {(it["title"], it["board"]) for it in stored_posts(store)} == wanted
    forum.add_reply(thread)
    crawl(captioned, store)
    assert {(it["title"], it["board"]) for it in stored_posts(store)} == wanted
    assert len(set(by_id(store)) - ids) == 1


def test_the_entry_can_be_named_before_any_crawl(forum, store):
    taught(forum, store, forum.entry, entry=True)
    crawl(forum, store, forum.threads[0].url)
    assert live(store) == truth(forum.threads)
    with pytest.raises(UserError, match="example 1"):
        taught(forum, store, forum.boards[0].url, entry=True)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"text": "Words that nobody wrote"}, "does not have the words"),
        ({"author": "Nobody Here"}, "does not have the name"),
        ({"date": "1999-01-01"}, "shows no date"),
        ({"date": "some day"}, "cannot be read as a date"),
        ({"text": None}, "belongs to a post"),
        ({"text": "?!"}, "no letters"),
        ({"text": "long " * 5000}, "20,000 characters"),
        ({"next_link": "Onward"}, "has no link"),
    ],
)
def test_a_bad_example_is_refused_with_its_cause(forum, store, change, cause):
    crawl(forum, store)
    thread = forum.threads[0]
    with pytest.raises(UserError, match=cause):
        taught(forum, store, thread.url, **said_of(thread.posts[0]) | change)
    assert not examples(store)


def test_a_contradiction_names_the_earlier_example(forum, store):
    crawl(forum, store)
    thread = forum.threads[0]
    taught(forum, store, thread.url, **said_of(thread.posts[0]))
    with pytest.raises(UserError, match="example 1"):
        taught(forum, store, thread.url, not_a_post=thread.posts[0].text[:30])
    assert len(examples(store)) == 1


def test_the_overview_shows_a_wrong_author(forum, store):
    crawl(forum, store)
    right = overview(Cached.named(store, None))
    assert (right["posts"], right["shares"]["author"], right["doubts"]) == (forum.post_count, 1, [])
    assert set(right["authors"]) <= {post.author for thread in forum.threads for post in thread.posts}
    assert right["first_date"][:10] == f"{min(it.posts[0].date for it in forum.threads):%Y-%m-%d}"
    spoil(forum, store, "author")
    wrong = overview(Cached.named(store, None))
    assert wrong["doubts"]
    assert wrong["authors"] != right["authors"]


def test_a_forgotten_post_takes_its_example_along_and_leaves_what_that_taught(forum, store):
    crawl(forum, store)
    spoil(forum, store, "author")
    thread = forum.threads[0]
    taught(forum, store, thread.url, **said_of(thread.posts[0]))
    post = next(it for it in stored_posts(store) if (it["title"], it["position"]) == (thread.title, 1))
    with store.reading() as connection:
        plan = of_post(connection, post["id"])
    carry_out(store, plan)
    assert not examples(store)
    crawl(forum, store, refresh="cache")
    assert set(truth(forum.threads)) - set(live(store)) <= set(truth([thread]))


def test_a_page_is_found_by_the_address_to_which_its_link_has_redirected(forum, store):
    thread = forum.threads[0]
    shown = f"{forum.origin}/forum/view/{thread.id}"

    def get(url):
        return Reply(302, "", location=shown) if url == thread.url else forum.get(thread.url if url == shown else url)

    moved = SimpleNamespace(entry=forum.entry, now=forum.now, get=get)
    crawl(moved, store)
    patterns = Cached.named(store, None).profile.to_dict()["patterns"]
    teach(store, examples_of(shown, **said_of(thread.posts[0])))
    assert Cached.named(store, None).profile.to_dict()["patterns"] == patterns
