"""Pages with one message, and posts whose dates are only in embedded JSON."""

import json

import pytest

from ontoforum import analyze_page
from ontoforum.pages.page import Page
from tests.pages.skins import TALK, TITLE, URL, framed, thread_page

OWN = "Try a longer spoke first, and true the wheel again after a week.\nIt worked for mine."
MAIL = f"""On Mon, 3 May 2021 at 09:15, Marta Quill &lt;marta at club.test&gt;
wrote:
&gt; My rear wheel wobbles.
&gt; What can I do?

{OWN}
"""
SENT = "Tue, 4 May 2021 10:20:00 +0200"
ARCHIVES = {
    "name and address under the title": f"""<h1>{TITLE}</h1><b>Ivo Brandt</b>
        <a href="mailto:list@club.test">ivo at club.test</a><br><i>Tue May 4 10:20:00 CEST 2021</i>
        <ul><li>Previous message: <a href="0011.html">Lights for the winter months</a></li>
        <li>Next message: <a href="0013.html">Where to buy a tandem</a></li>
        <li><b>Messages sorted by:</b> <a href="date.html#12">[ date ]</a> <a href="thread.html#12">[ thread ]</a>
        <a href="author.html#12">[ author ]</a></li></ul><hr><pre>{MAIL}</pre><hr>""",
    "a list of headers": f"""[<a href="msg11.html">Date Prev</a>][<a href="msg13.html">Thread Next</a>]
        [<a href="threads.html">Thread Index</a>]<h1>{TITLE}</h1><hr><ul>
        <li><em>To</em>: Riders &lt;<a href="mailto:list@club.test">list@club.test</a>&gt;</li>
        <li><em>Subject</em>: {TITLE}</li>
        <li><em>From</em>: "Ivo Brandt" &lt;<a href="mailto:ivo@club.test">ivo@club.test</a>&gt;</li>
        <li><em>Date</em>: {SENT}</li></ul><hr><pre>{MAIL}</pre><hr>
        <ul><li><strong>Follow-Ups</strong>:<ul><li><a href="msg13.html">Re: {TITLE}</a>
        <ul><li><em>From:</em> Marta Quill</li></ul></li></ul></li></ul>""",
    "headers in the text's box": f"""<div class="head"><h1>{TITLE}</h1><ul class="links">
        <li><a href="0013.html">Next message</a> <a href="0011.html">Previous message</a>
        <a href="0011.html">In reply to</a></li></ul></div><div class="mail"><address class="headers">
        <span id="from"><dfn>From</dfn>: Ivo Brandt &lt;<a href="mailto:ivo@club.test">ivo_at_club.test</a>&gt;</span>
        <br><span id="date"><dfn>Date</dfn>: {SENT}</span></address>{MAIL.replace(chr(10), "<br>")}</div>""",
}


@pytest.mark.parametrize("archive", ARCHIVES)
def test_an_archived_mail_is_a_thread_with_one_post(archive):
    page = analyze_page(f"<title>{TITLE}</title>{ARCHIVES[archive]}", "https://lists.club.test/riders/0012.html")
    (post,) = page.posts
    assert (post.author, post.date[:16], post.text) == ("Ivo Brandt", "2021-05-04T10:20", OWN)
    assert [(it.author, it.text) for it in post.quotes] == [("Marta Quill", "My rear wheel wobbles.\nWhat can I do?")]


def test_the_lines_of_a_reply_tree_are_not_posts():
    lines = "".join(
        f'<li><div class="line"><a href="?id={number}">Re: thoughts, part {number}</a> <span class="meta">'
        f'<span class="author">{said.name}</span> <time datetime="{said.at:%FT%T}">{said.at:%F %R}</time></span></div>'
        for number, said in enumerate(TALK)
    )
    message = f"""<article><p class="byline">by <span class="author">Ivo</span>, <time>4 May 2021, 10:20</time></p>
        <div class="message"><p>Try a longer spoke first, then.</p></div></article><ul>{lines}</ul>"""
    assert [post.text for post in analyze_page(framed(message), URL).posts] == ["Try a longer spoke first, then."]


def with_script(script):
    return thread_page("flarum-noscript").replace("</body>", f"{script}</body>")


@pytest.mark.parametrize("wrapper", ['<script type="application/json">{}</script>', "<script>var s = {};</script>"])
def test_embedded_json_dates_and_numbers_the_posts(wrapper):
    records = [
        {
            "id": 70 + number,
            "editedAt": "2024-01-01T00:00:00",
            "made": f"<p>{said.text}</p>",
            "created": f"{said.at:%FT%T}",
        }
        for number, said in enumerate(TALK)
    ]
    posts = analyze_page(with_script(wrapper.format(json.dumps({"stream": records[::-1]}))), URL).posts
    assert [(post.key, post.date[:10]) for post in posts] == [(str(it["id"]), it["created"][:10]) for it in records]


def crumbs(*names):
    return {"@type": "BreadcrumbList", "itemListElement": [{"item": {"name": name}} for name in names]}


@pytest.mark.parametrize(
    ("data", "section"),
    [
        ({"headline": TITLE, "articleSection": "Wheels"}, "Wheels"),
        ({"headline": TITLE, "isPartOf": {"@type": "WebPage", "name": "Wheels"}}, "Wheels"),
        ({"headline": TITLE, "isPartOf": {"@type": "WebSite", "name": "Cycling Club"}}, None),
        ({"headline": "Another thread", "articleSection": "Wheels"}, None),
        (crumbs("Home", "Workshop", "Wheels", TITLE), "Wheels"),
        (crumbs("Home", TITLE), None),
        (
            [
                {"attributes": {"title": TITLE}, "relationships": {"tags": {"data": [{"type": "t", "id": "2"}]}}},
                {"type": "u", "id": "2", "attributes": {"name": "Marta"}},
                {"type": "t", "id": "2", "attributes": {"name": "Wheels"}},
            ],
            "Wheels",
        ),
        ({"title": TITLE, "category": [[None], 3], "tags": {"data": 7}}, None),
    ],
)
def test_embedded_json_names_the_board(data, section):
    assert Page(with_script(f"<script>{json.dumps(data)}</script>"), URL).section == section
