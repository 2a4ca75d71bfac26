"""`analyze_page` on ordinary, odd and hostile input."""

from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum import analyze_page
from ontoforum.pages import limits
from ontoforum.pages.classifier.model import KINDS
from ontoforum.pages.document import Document
from tests.pages.skins import SKINS, TALK, TITLE, URL, framed, thread_page
from tests.synthetic import generate


def post(number, text, date="14 March 2021, 09:15"):
    name = f"rider{'abcdefg'[number % 7]}"
    return (
        f'<div class="post" id="p{number}"><a class="author" href="/u/{name}">{name}</a> <span>{date}</span>'
        f'<div class="body">{text}</div></div>'
    )


def conversation(extra="", date="14 March 2021, 09:15"):
    return framed("".join(post(n, said.text + extra * (n == 1), date) for n, said in enumerate(TALK)))


def test_listings_and_other_pages_have_no_posts():
    forum = generate(2, structure="single")
    for url, kind in [(forum.entry, "index"), (forum.start_url("other"), "other")]:
        page = analyze_page(forum.get(url).body, url)
        assert (page.kind, page.posts) == (kind, [])


def test_undated_members_with_their_own_texts_are_no_thread():
    cards = "".join(
        f'<div><h3><a class="username" href="/u/{n}">Rider{n}</a></h3><p class="bio">{said.text}</p></div>'
        for n, said in enumerate(TALK)
    )
    assert analyze_page(framed(cards), URL).kind != "thread"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_bytes_are_decoded(encoding):
    assert analyze_page(conversation(" Voilà, déjà réglé.").encode(encoding), URL).posts[1].text.endswith("déjà réglé.")


def test_relative_dates_need_the_time_of_the_fetch():
    html = conversation(date="Yesterday, 09:15")
    unknown, known = (
        analyze_page(html, URL, fetched_at=at).posts[0] for at in (None, datetime(2021, 3, 15, tzinfo=UTC))
    )
    assert (unknown.date, unknown.date_text, known.date) == (None, "Yesterday, 09:15", "2021-03-14T09:15")


def test_one_date_settles_the_order_of_day_and_month_for_the_page():
    html = framed("".join(post(n, TALK[n].text, f"{day}/03/2021 10:00") for n, day in enumerate(("02", "04", "15"))))
    assert [it.date[:10] for it in analyze_page(html, URL).posts] == ["2021-03-02", "2021-03-04", "2021-03-15"]


@pytest.mark.parametrize(
    "html", ["", " ", b"", "\0", "\ud800", "plain words", '{"posts": []}', b"\x89PNG\r\n\x1a\n\0\0", "<frameset>", "<"]
)
def test_what_is_no_page_is_of_the_kind_other(html):
    page = analyze_page(html, URL)
    assert (page.kind, page.posts) == ("other", [])


@pytest.mark.parametrize(
    "url", ["", "thread.html", "file:///tmp/a.html", "http://[", "http://", "\ud800", "HTTP://A.TEST"]
)
def test_posts_are_read_whatever_the_url(url):
    assert [it.text for it in analyze_page(thread_page("punbb"), url).posts] == [said.text for said in TALK]


OVER_THE_LIMITS = {
    "MB": lambda: "x" * (limits.MOST_BYTES + 1),
    "tags": lambda: "<br>" * (limits.MOST_TAGS + 1),
    "links": lambda: '<a href="/">x</a>' * (limits.MOST_LINKS + 1),
    "nested": lambda: "<div>" * (limits.DEEPEST_NESTING + limits.FEW_TAGS),
}


@pytest.mark.parametrize("limit", OVER_THE_LIMITS)
def test_a_page_over_a_limit_is_refused(limit):
    html = conversation(OVER_THE_LIMITS[limit]())
    with pytest.raises(limits.TooLarge, match=limit):
        Document(html, URL)
    assert analyze_page(html, URL).kind == analyze_page(html.encode(), URL).kind == "other"


@pytest.mark.parametrize("tag", ["div", "blockquote", "ul", "span", "pre", "table><tr><td"])
def test_deep_nesting_in_a_post_loses_no_post(tag):
    closing = f"</{tag.partition('>')[0]}>"
    posts = analyze_page(conversation(f"<{tag}>deep " * 1100 + closing * 1100), URL).posts
    assert [it.author for it in posts] == [f"rider{letter}" for letter in "abcde"]


@pytest.mark.parametrize("around", ["<!--[if gte mso 9]><xml>{}</xml><![endif]-->", "<div>{}</div>"])
def test_tags_that_word_leaves_open_are_no_nesting(around):
    pasted = around.format('<w:LsdException Locked="false">' * 140) * 80
    assert len(analyze_page(conversation(f"{pasted} My own words."), URL).posts) == 5


def test_a_very_long_thread_page():
    texts = [
        f"About {TITLE[:7]} I would say {str(n).translate(str.maketrans('0123456789', 'abcdefghij'))}"
        for n in range(600)
    ]
    assert [it.text for it in analyze_page(framed("".join(map(post, range(600), texts))), URL).posts] == texts


SCRAPS = [
    *(f"<{tag}>" for tag in ["div", "/div", "table", "td", "blockquote", "/blockquote", "li", "pre", "h1", "a", "hr"]),
    *[
        '<a href="http://[">',
        "<a href>",
        "<base href='//'>",
        "<img alt>",
        "<div itemtype>",
        '<time datetime="9999-99">',
    ],
    *["<!--", "Ann wrote:", "<br>&gt; ", "<br>--<br>", "31/02/2021", "99999999999 years ago", "²", "\0", "&#xD800;"],
    *['<a href="/t/²?page=٣">٣</a>', '<p style="margin-left:99999999999px">', "<cite></cite>", "Edited 1 May 0001"],
]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(sorted(SKINS)),
    st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 400), st.sampled_from(SCRAPS) | st.text(max_size=8)), max_size=12
    ),
)
def test_damaged_pages_give_a_sound_answer(skin, damages):
    html = thread_page(skin, TALK[:3])
    for share, cut, scrap in damages:
        place = html.find("<", int(share * len(html)))
        html = html[:place] + scrap + html[place + cut :]
    page = analyze_page(html, URL, fetched_at=datetime(2021, 6, 1, tzinfo=UTC))
    assert page.kind in KINDS
    assert page.kind == "thread" or not page.posts
    assert all(it.url.startswith("http") and it.author != "" for it in page.posts)
