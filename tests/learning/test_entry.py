from urllib.parse import urljoin

import pytest

from ontoforum.learning.entry import MOST_PAGES, fallback_entry, find_entries
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address
from tests.synthetic import generate


@pytest.mark.parametrize(
    ("url", "entry"),
    [
        ("http://a.test/forum/viewtopic.php?t=4", "http://a.test/forum/"),
        ("https://a.test:8443/en/Community/t/4", "https://a.test:8443/en/Community/"),
        ("http://a.test/boards/forum/4", "http://a.test/boards/"),
        ("http://forum.a.test/t/4", "http://forum.a.test/"),
        ("http://a.test/go?to=/forum/", "http://a.test/"),
        ("http://a.test/t/my-new-keyboard/4", "http://a.test/"),
        ("http://a.test", "http://a.test/"),
    ],
)
def test_the_fallback_rule(url, entry):
    assert fallback_entry(url) == entry


def fetch(forum, url):
    while (reply := forum.get(url)).location:
        url = urljoin(url, reply.location)
    return Page(reply.body, url) if reply.status == 200 else None


def entries(forum, seed):
    search, page = find_entries(seed, lambda url: url.startswith(forum.origin)), None
    try:
        while True:
            page = fetch(forum, search.send(page))
    except StopIteration as end:
        return [address(it.url) for it in end.value]


@pytest.mark.parametrize("start", ["entry", "index", "thread", "other", "home"])
@pytest.mark.parametrize("structure", ["flat", "categories", "nested", "single", "latest"])
@pytest.mark.parametrize(("mount", "neighbour"), [("/", "none"), ("/club/bb/", "blog"), ("/talk/", "shop")])
def test_the_entry_is_found_from_any_page(start, structure, mount, neighbour):
    forum = generate(len(start + structure + mount), structure=structure, mount=mount, neighbour=neighbour)
    assert entries(forum, fetch(forum, forum.start_url(start)))[0] == address(forum.entry)
    assert sum(request.status == 200 for request in forum.log) <= MOST_PAGES + 1
    assert "action" not in {request.kind for request in forum.log}


def test_a_page_without_links_leaves_the_fallback_rule():
    forum = generate(2, mount="/forum/")
    assert entries(forum, Page("<p>Nothing here</p>", f"{forum.origin}/forum/x/y"))[0] == address(forum.entry)


@pytest.mark.parametrize("path", ["/user/ann/topics", "/members/ann.7/threads", "/search.php?author_id=7"])
def test_a_members_list_of_threads_is_not_the_entry(path):
    def listing(folder, counts):
        rows = "".join(
            f'<tr><td><a href="/{folder}/{number}">On wet brakes, part {number}</a></td><td>{counts}</td>'
            f'<td><a href="/user/ann">ann</a> 2024-03-{20 - number} 10:00</td></tr>'
            for number in range(1, 9)
        )
        return f'<a href="/">Home</a><table>{rows}</table>'

    search = find_entries(Page(listing("t", "7 topics"), f"http://a.test{path}"), lambda url: True)
    assert next(search) == "http://a.test/"
    with pytest.raises(StopIteration) as end:
        search.send(Page(listing("c", "12</td><td>140"), "http://a.test/"))
    assert [(it.url, it.looks_like_listing) for it in end.value.value] == [
        ("http://a.test/", True),
        (f"http://a.test{path}", False),
    ]


def test_a_category_that_is_called_like_a_forum_still_looks_above_itself():
    rows = "".join(
        f'<tr><td><a href="/f/{number}">Board {name}</a></td><td>12 topics</td><td>2024-03-1{number} 10:00</td></tr>'
        for number, name in enumerate("ABCD", 1)
    )
    trail = '<div class="breadcrumbs"><a href="/">Club</a> » <a href="/f/9">Discussion</a></div>'
    assert (
        next(find_entries(Page(f"{trail}<table>{rows}</table>", "http://a.test/f/9"), lambda url: True))
        == "http://a.test/"
    )
