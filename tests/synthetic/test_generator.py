import re
from collections import Counter
from contextlib import closing
from html import unescape
from http.client import HTTPConnection, IncompleteRead
from itertools import pairwise
from urllib.parse import urldefrag, urljoin, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.synthetic import (
    CHOICES,
    HOSTILE,
    MARKER,
    Answer,
    Forum,
    Reply,
    generate,
    generate_hostile,
    generate_plain,
    serve,
)

# Three links a post, all to one form: skipping them keeps the walk quick.
POST_BUTTON = re.compile(r"(quote|like|report)(\.php|/)?[?&]p=")


def links_of(url: str, html: str) -> list[str]:
    page = LexborHTMLParser(html)
    if base := page.css_first("base"):
        url = base.attributes["href"]
    return [urldefrag(urljoin(url, node.attributes["href"])).url for node in page.css("a[href], link[rel=next]")]


def walk(forum: Forum, *more: str) -> dict[tuple[str, int, int], Reply]:
    """Every needed page that links lead to from the entry. The truth says which pages are worth reading."""
    pages, seen, queue = {}, set(), [*more, forum.entry]
    while queue:
        url = queue.pop()
        spelling = url.partition("sid=")[0]
        if spelling in seen or not url.startswith(forum.origin) or POST_BUTTON.search(url):
            continue
        seen.add(spelling)
        reply = forum.get(url)
        if reply.location:
            queue.append(urldefrag(reply.location).url)
        elif reply.shows and reply.shows not in pages:
            pages[reply.shows] = reply
            queue += links_of(url, reply.body)
    return pages


def squeezed(text: str) -> str:
    return "".join(text.split())


def sitemap_urls(forum: Forum) -> list[str]:
    urls = re.findall("Sitemap: (.+)", forum.get(f"{forum.origin}/robots.txt").body)
    for url in urls:
        if url.endswith(".xml"):
            urls += map(unescape, re.findall("<loc>(.+?)</loc>", forum.get(url).body))
    return urls


def page_of(forum: Forum, url: str) -> LexborHTMLParser:
    return LexborHTMLParser(forum.get(url).body)


def longest_thread(forum: Forum):
    return max(forum.threads, key=lambda thread: len(thread.posts))


def assert_shows_its_truth(forum: Forum) -> None:
    pages = walk(forum, *(sitemap_urls(forum) if forum.traits.unlisted else ()))
    assert len(pages) == forum.needed
    for thread in forum.threads:
        assert forum.get(thread.url).shows == ("thread", thread.id, 1)
        for place, post in enumerate(thread.posts):
            reply = pages["thread", thread.id, place // forum.traits.posts_per_page + 1]
            text = squeezed(LexborHTMLParser(reply.body).body.text())
            wanted = [thread.title, thread.board.name, post.author, *post.text.split("\n\n")]
            assert all(squeezed(words) in text for words in wanted + [quote.text for quote in post.quotes])


@pytest.mark.parametrize(("seed", "urls"), list(enumerate(CHOICES["urls"])))
def test_every_post_is_reachable_from_the_entry(seed: int, urls: str) -> None:
    forum = generate(seed, urls=urls, threads=14, past_end="missing", any_path=False)
    assert_shows_its_truth(forum)
    assert [request.url for request in forum.log if request.status == 404] == []


def test_a_seed_always_gives_the_same_pages() -> None:
    assert walk(generate(3, threads=5)) == walk(generate(3, threads=5)) != walk(generate(4, threads=5))


def test_pinning_a_trait_leaves_the_others_alone() -> None:
    free, pinned = vars(generate(5).traits), vars(generate(5, classes="none", sidebar=True).traits)
    assert pinned == free | {"classes": "none", "sidebar": True}


def test_a_misspelt_value_is_refused() -> None:
    with pytest.raises(ValueError, match="pager is one of"):
        generate(1, pager="nxet")


@pytest.mark.parametrize("kind", ["entry", "index", "thread", "other", "home"])
def test_start_pages_are_of_their_kind_and_link_to_the_entry(kind: str) -> None:
    forum = generate(2, mount="/talk/", structure="flat", session_ids="none")
    url = forum.start_url(kind, 1)
    reply = forum.get(url)
    assert reply.kind == ("other" if kind == "home" else kind)
    assert forum.entry in links_of(url, reply.body)


def test_an_endless_pager_repeats_the_last_page_and_links_on() -> None:
    forum = generate(1, past_end="endless", pager="next", session_ids="none")
    thread = max(forum.threads, key=lambda thread: len(thread.posts))
    url = forum.page_url(thread, 50)
    reply = forum.get(url)
    assert reply.shows == ("thread", thread.id, -(-len(thread.posts) // forum.traits.posts_per_page))
    assert forum.page_url(thread, 51) in links_of(url, reply.body)


def test_listings_are_in_order_of_activity_and_a_reply_bumps_its_thread() -> None:
    forum = generate(6, structure="single", stickies="none", sidebar=False, session_ids="none")
    assert all(a.date < b.date <= forum.now for thread in forum.threads for a, b in pairwise(thread.posts))
    by_activity = sorted(forum.threads, key=lambda thread: thread.posts[-1].date)
    links = links_of(forum.entry, forum.get(forum.entry).body)
    assert by_activity[-1].url in links
    assert by_activity[0].url not in links
    forum.add_reply(by_activity[0])
    assert by_activity[0].url in links_of(forum.entry, forum.get(forum.entry).body)


def test_changes_show_in_the_truth_and_on_the_pages() -> None:
    forum = generate(8, urls="slug", threads=8, any_path=False)
    longest, *_, shortest = sorted(forum.threads, key=lambda thread: -len(thread.posts))
    forum.add_reply(longest, "A late answer.", "Latecomer")
    forum.edit_post(longest, 1, "Second thoughts.")
    deleted = forum.delete_post(longest, 2)
    forum.delete_thread(shortest)
    added = forum.add_thread(forum.boards[0], "Brand new")
    assert (longest.posts[0].text, longest.posts[-1].author) == ("Second thoughts.", "Latecomer")
    assert deleted not in longest.posts
    assert forum.threads[-1] is added
    assert forum.get(shortest.url).status == 404
    assert_shows_its_truth(forum)


def test_topic_words_are_in_the_chosen_boards_and_in_strays_only() -> None:
    forum = generate(9, structure="flat", topic_words=("migraine", "insomnia"), topic_boards=(1,), strays=2)
    for thread in forum.threads:
        assert thread.on_topic == any(word in post.text for post in thread.posts for word in forum.traits.topic_words)
    assert sum(thread.on_topic and thread.board is not forum.boards[1] for thread in forum.threads) == 2


def test_a_large_forum_finds_any_thread_by_its_slug_and_has_the_marker_in_few_posts() -> None:
    forum = generate(1, threads=25_000, urls="slug", language="en")
    url = generate(1, threads=25_000, urls="slug", language="en").threads[21_345].url
    assert forum.get(url).shows == ("thread", forum.threads[21_345].id, 1)
    assert forum.post_count == pytest.approx(100_000, rel=0.03)
    marked = Counter(MARKER in post.text for thread in forum.threads[:1000] for post in thread.posts)
    assert marked[True] / marked.total() == pytest.approx(0.03, abs=0.01)


def test_the_server_answers_on_one_connection_and_lets_a_hook_interfere() -> None:
    forum = generate(1, session_ids="none")
    faults = {"/busy": Answer(429, headers={"Retry-After": "7"}), "/cut": Answer(body="half of this", cut=True)}
    with (
        serve(forum, lambda path, headers: faults.get(path)) as server,
        closing(HTTPConnection("127.0.0.1", server.server_port, timeout=10)) as connection,
    ):
        connection.request("GET", urlsplit(forum.entry).path)
        assert connection.getresponse().read().decode() == forum.get(forum.entry).body
        connection.request("GET", "/busy")
        busy = connection.getresponse()
        assert (busy.status, busy.headers["Retry-After"], busy.read()) == (429, "7", b"")
        connection.request("GET", "/cut")
        with pytest.raises(IncompleteRead):
            connection.getresponse().read()
    assert forum.origin == "http://forum.test"


def test_a_plain_forum_has_only_the_traits_that_are_named() -> None:
    one, other = (generate_plain(seed, sidebar=True, habits=("views",)) for seed in (1, 2))
    assert one.traits == other.traits
    assert [name for name, value in vars(one.traits).items() if value is True] == ["sidebar", "post_ids"]
    without = generate_plain(1, sidebar=True)
    assert one.get(one.boards[0].url).body != without.get(without.boards[0].url).body


@pytest.mark.parametrize(("seed", "urls"), list(enumerate(CHOICES["urls"])))
def test_every_post_of_a_hostile_forum_is_reachable(seed: int, urls: str) -> None:
    assert_shows_its_truth(generate_hostile(seed, urls=urls, threads=14, script_pager="none", odd_titles=True))


def test_only_hostile_forums_draw_hostile_traits() -> None:
    assert not any(generate(seed).traits.hostile for seed in range(20))
    drawn = [generate_hostile(seed).traits.hostile for seed in range(100)]
    assert {len(traits) for traits in drawn} == {1, 2, 3}
    assert {name for traits in drawn for name in traits} == set(HOSTILE)


@pytest.mark.parametrize(("words", "label"), [("counted", r".+ 4 topics"), ("idioms", r"\D+"), ("ranges", "9-12")])
def test_a_pager_may_have_unknown_words(words: str, label: str) -> None:
    forum = generate_plain(pager_words=words, threads=40)
    back, on = page_of(forum, forum.page_url(forum.boards[0], 2)).css(".strip a")
    assert re.fullmatch(label, on.text())
    assert [back.attributes, on.attributes] == [{"href": forum.page_url(forum.boards[0], page)} for page in (1, 3)]


@pytest.mark.parametrize("icon", HOSTILE["icon_pager"])
def test_a_pager_may_be_only_an_icon(icon: str) -> None:
    forum = generate_plain(icon_pager=icon)
    (link,) = page_of(forum, longest_thread(forum).url).css(".strip a")
    assert not link.text()
    assert not re.search("next|right|alt=", link.html)
    assert_shows_its_truth(forum)


@pytest.mark.parametrize("script", HOSTILE["script_pager"])
def test_nothing_links_to_the_pages_behind_a_script(script: str) -> None:
    forum = generate(4, script_pager=script)
    assert {page for _, _, page in walk(forum)} == {1}
    assert forum.get(forum.page_url(longest_thread(forum), 2)).shows[2] == 2


@pytest.mark.parametrize("style", HOSTILE["next_thread"])
def test_a_link_to_the_next_thread_passes_for_a_pagers(style: str) -> None:
    forum = generate_plain(next_thread=style)
    thread = next(thread for thread in forum.threads if len(thread.posts) == 1)
    link = page_of(forum, thread.url).css_first("a[rel=next]" if "rel" in style else "a.next")
    url = link.attributes["href"]
    assert url.startswith(f"{thread.url}?") == ("parameter" in style)
    assert forum.get(forum.get(url).location or url).shows[1] != thread.id


@pytest.mark.parametrize("style", HOSTILE["hidden_boards"])
def test_only_its_parent_links_to_a_hidden_board(style: str) -> None:
    forum = generate_plain(hidden_boards=style, habits=("sub-board links",))
    child = forum.boards[1]
    assert child.url not in links_of(forum.entry, forum.get(forum.entry).body)
    assert child.url in links_of(child.parent.url, forum.get(child.parent.url).body)
    assert ("room.php" in child.url) == (style == "other-url")
    assert_shows_its_truth(forum)


@pytest.mark.parametrize("included", [False, True])
def test_a_boards_counts_may_include_its_children(included: bool) -> None:
    forum = generate_plain(structure="nested", counts_include_children=included)
    shown = sum(int(cell.text()) for cell in page_of(forum, forum.entry).css("td.count")[1::2])
    assert (shown == forum.post_count) == included


@pytest.mark.parametrize("place", HOSTILE["portal"])
def test_a_portal_stands_above_the_entry_and_has_some_threads(place: str) -> None:
    forum = generate_plain(portal=place)
    url = forum.start_url("home")
    links = links_of(url, forum.get(url).body)
    assert forum.entry in links
    assert sum(thread.url in links for thread in forum.threads) == 11
    assert url in links_of(forum.entry, forum.get(forum.entry).body)


def test_a_bare_list_has_only_titles() -> None:
    forum = generate_plain(bare_lists=True)
    rows = page_of(forum, forum.boards[0].url).css("tbody tr")
    assert len(rows) == 4
    assert {row.text() for row in rows} <= {thread.title for thread in forum.threads}


def test_a_listing_may_have_one_row() -> None:
    forum = generate_plain(one_row="entry")
    assert len(page_of(forum, forum.entry).css("tbody tr")) == 1
    forum = generate_plain(one_row="boards")
    assert [len(page_of(forum, board.url).css("tbody tr")) for board in forum.boards[1:]] == [1] * 5


def test_odd_titles_have_their_slugs() -> None:
    forum = generate_plain(odd_titles=True, urls="slug", threads=60)
    urls = {thread.title: urlsplit(thread.url).path for thread in forum.threads}
    assert [urls["11.22.63"], urls["Login"]] == ["/topic/11-22-63/", "/topic/login/"]


def test_a_long_board_has_a_pager_without_a_gap() -> None:
    forum = generate_plain(long_board=1002)
    assert "1 2 3 1002 Next" in page_of(forum, forum.boards[0].url).text()
    assert forum.get(forum.page_url(forum.boards[0], 1002)).shows == ("board", forum.boards[0].id, 1002)


def test_counts_may_be_wrong() -> None:
    def counts(style: str) -> list[str]:
        forum = generate_plain(structure="single", threads=40, threads_per_page=40, wrong_counts=style)
        return [cell.text() for cell in page_of(forum, forum.entry).css("td.count")]

    right = counts("none")
    assert all(int(shown) > int(true) for shown, true in zip(counts("high"), right, strict=True))
    assert 0 < sum(shown != true for shown, true in zip(counts("stale"), right, strict=True)) < 20
    assert {"K", "+"} <= {count[-1] for count in counts("rounded")}


def test_tags_lead_to_listings_that_no_crawl_needs() -> None:
    forum = generate_plain(tags=True)
    reply = forum.get(page_of(forum, forum.boards[0].url).css_first("a.tag").attributes["href"])
    assert (reply.status, reply.shows) == (200, None)
    assert any(thread.url in links_of(forum.entry, reply.body) for thread in forum.threads)


@pytest.mark.parametrize("markup", CHOICES["markup"])
def test_post_numbers_are_shown_or_hidden(markup: str) -> None:
    for style, numbers in (("shown", ["1", "2", "3", "4"]), ("hidden", [])):
        forum = generate_plain(markup=markup, post_numbers=style)
        assert re.findall(r">#(\d+)<", forum.get(longest_thread(forum).url).body) == numbers


@pytest.mark.parametrize("sitemap", ["plain", "index"])
def test_the_sitemap_has_the_threads_that_no_listing_has(sitemap: str) -> None:
    forum = generate_plain(sitemap=sitemap, unlisted=2, sidebar=True, next_topic=True)
    assert len(forum.threads) - len({key for kind, key, _ in walk(forum) if kind == "thread"}) == 2
    assert {thread.url for thread in forum.threads} < set(sitemap_urls(forum))


@pytest.mark.parametrize(("seed", "urls"), list(enumerate(("query", "slug", "board-path", "slug-then-id"))))
def test_moderation_keeps_every_post_and_its_id(seed: int, urls: str) -> None:
    forum = generate(seed, urls=urls, threads=8, structure="flat", any_path=False)
    ids = sorted(post.id for thread in forum.threads for post in thread.posts)
    longest, target, merged, vanished, moved, *_ = sorted(forum.threads, key=lambda thread: -len(thread.posts))
    forum.move_thread(moved, next(board for board in forum.boards if board is not moved.board))
    forum.merge_threads(merged, target)
    forum.merge_threads(vanished, target, redirect=False)
    tail = forum.split_thread(longest, 3)
    forum.set_page_sizes(posts=3, threads=2)
    forum.rename_member(tail.posts[0].member or forum.members[0], "New Name")
    assert sorted(post.id for thread in forum.threads for post in thread.posts) == ids
    assert (len(longest.posts), len(forum.threads), forum.post_count) == (2, 7, len(ids))
    assert (forum.get(merged.url).location, forum.get(vanished.url).status) == (target.url, 404)
    assert any(post.author == "New Name" for thread in forum.threads for post in thread.posts)
    assert_shows_its_truth(forum)


def test_a_cross_post_is_another_post_and_a_deleted_thread_may_lead_to_its_board() -> None:
    forum = generate_plain(urls="slug", threads=6)
    thread = forum.threads[0]
    twin = forum.cross_post(thread, forum.boards[1])
    assert (twin.title, twin.posts[0].text) == (thread.title, thread.posts[0].text)
    assert twin.posts[0].id != thread.posts[0].id
    forum.delete_thread(thread, redirect=True)
    assert forum.get(thread.url).location == thread.board.url
    assert_shows_its_truth(forum)


@pytest.mark.parametrize("style", HOSTILE["message_pages"])
def test_each_message_has_a_page_and_a_line_in_its_boards_tree(style: str) -> None:
    forum = generate_plain(message_pages=style, structure="single", threads=4)
    listing, thread = page_of(forum, forum.entry), longest_thread(forum)
    assert len(listing.css("ul a[href*='/msg']")) == forum.post_count
    assert listing.css("ul ul ul li")
    assert bool(listing.css("li a img")) == (style == "with-whole-view")
    assert len(page_of(forum, f"{forum.origin}/msg{thread.posts[2].id}.html").css("div[id]")) == 1
    assert forum.needed == 1 + (forum.post_count if style == "only" else 4)
    assert_shows_its_truth(forum)
