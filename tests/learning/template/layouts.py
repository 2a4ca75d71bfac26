"""Small sites whose thread pages mislead an analysis of one page, or give it nothing to go by."""
# ruff: noqa: E501

from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from random import Random

from ontoforum.learning.checks.rows import Rows
from ontoforum.learning.checks.samples import Sample
from ontoforum.pages.page import Page

ORIGIN = "http://club.test"
NAMES = ("Marta Lind", "ivo", "Una77", "Tove Berg", "spokey", "Kai R", "old_lamp")
OPENINGS = ("Last spring", "After the rain", "On our tour", "Against all advice", "Before the frost", "As a test")
DEEDS = ("I oiled", "we changed", "my neighbour bent", "the club tested", "I lost", "my sister mended", "we painted")
THINGS = ("the chain", "two old rims", "a brass bell", "the saddle", "some spokes", "the front lamp", "a mudguard")
ENDINGS = ("and it has been quiet since", "which took most of a day", "but the noise came back", "with a borrowed tool")


@dataclass(frozen=True)
class Said:
    id: int
    name: str
    at: datetime
    paragraphs: tuple[str, ...]

    def fill(self, markup, **more):
        forms = {"p": "".join(f"<p>{it}</p>" for it in self.paragraphs), "br": "<br><br>".join(self.paragraphs)}
        return markup.format(
            id=self.id, name=self.name, at=self.at, plain="\n\n".join(self.paragraphs), **forms, **more
        )


@dataclass(frozen=True)
class Layout:
    """`page` takes the title and the posts. The `opening` post and every third reply, a `comment`, may differ."""

    page: str
    post: str
    opening: str = ""
    comment: str = ""
    row: str = "<li><a href='/t/{number}'>{title}</a> <i>{name}</i></li>"
    is_message: bool = False
    is_dated: bool = True


def _threads(layout, count):
    chance, clock, threads = Random(3), datetime(2021, 3, 1, 9, tzinfo=UTC), []

    def sentence():
        return " ".join(map(chance.choice, (OPENINGS, DEEDS, THINGS, ENDINGS))) + "."

    for number in range(count):
        posts = []
        for place in range(1 if layout.is_message else (3, 1, 6, 2, 4)[number % 5]):
            clock += timedelta(minutes=chance.randint(400, 4000))
            paragraphs = tuple(f"{sentence()} {sentence()}" for _ in range(chance.randint(1, 3)))
            posts.append(Said(5000 + 10 * number + place, chance.choice(NAMES), clock, paragraphs))
        threads.append((f"Trouble with {THINGS[number % 7]} {OPENINGS[number % 6].lower()}", posts))
    return threads


def _html(title, body):
    return f"<html><head><title>{title}</title></head><body>{body}</body></html>"


def site_of(layout, count=12):
    """The samples, each with its row, and the posts that each shows."""
    threads = _threads(layout, count)
    rows = (
        posts[0].fill(layout.row, number=number, title=title, replies=len(posts) - 1)
        for number, (title, posts) in enumerate(threads)
    )
    listing = Page(_html("Cycling Club", f"<ul>{''.join(rows)}</ul>"), f"{ORIGIN}/")
    listed = Rows(listing, lambda url: url.rpartition("/")[2] if "/t/" in url else None, lambda url: False)
    samples = []
    for number, (title, posts) in enumerate(threads):
        markups = [layout.opening or layout.post]
        markups += [
            layout.comment if layout.comment and place % 3 == 2 else layout.post for place in range(1, len(posts))
        ]
        shown = "".join(post.fill(markup, title=title) for post, markup in zip(posts, markups, strict=True))
        body = posts[0].fill(layout.page, title=title, posts=shown, other=threads[number - 1][0])
        row = listed.read(str(number), None)
        if "{replies}" in layout.row:
            row = replace(row, counts={"replies": [len(posts) - 1] * 2})
        samples.append(Sample(Page(_html(title, body), f"{ORIGIN}/t/{number}"), str(number), row, is_whole=True))
    return samples, [posts for _, posts in threads]


COUNTED = "<li><a href='/t/{number}'>{title}</a> <span>{replies} replies</span></li>"
PLAIN = Layout(
    "<h1>{title}</h1><div class='posts'>{posts}</div><footer>Kept by the Cycling Club for its members</footer>",
    "<div class='post' id='p{id}'><a class='author' href='/users/{name}'>{name}</a> <span class='rank'>Rider</span>"
    "<span class='date'>{at:%d %b %Y, %H:%M}</span><div class='text'>{p}</div></div>",
    row="<li><a href='/t/{number}'>{title}</a> by <a href='/users/{name}'>{name}</a> {at:%d %b %Y} {replies} replies</li>",
)
MAIL_MENU = "<ul><li>Sorted: <a href='/date'>by date</a> <a href='/author'>by author</a></li><li>Next: <a href='/t/0'>{other}</a></li></ul>"

LAYOUTS = {
    "plain": PLAIN,
    "no dates and no links": Layout(
        "<div>Archived on 15/05/2025</div><h1>{title}</h1>{posts}",
        "<div class='box'><div class='user_name'>{name}</div><div class='words'>{p}</div></div>",
        row=COUNTED,
        is_dated=False,
    ),
    "only the rows show what is a name": Layout(
        "<h1>{title}</h1>{posts}",
        "<table><tr><td>Rider</td><td>{name}</td><td>{at:%Y-%m-%d %H:%M}</td></tr><tr><td colspan=3>{br}</td></tr></table>",
        row="<li><a href='/t/{number}'>{title}</a> by <b>{name}</b></li>",
    ),
    "a mail among menus, above the archive's own date": Layout(
        "<h1>{title}</h1>" + MAIL_MENU + "{posts}" + MAIL_MENU + "<p><em>Made on Tue Sep 13 2022 - 23:02:43</em></p>",
        "<div class='mail'><address><span id='from'><dfn>From</dfn>: {name} &lt;<a href='mailto:x'>x</a>&gt;</span><br>"
        "<span id='date'><dfn>Date</dfn>: {at:%a, %d %b %Y %H:%M:%S} +0000</span></address>{br}"
        "<span id='got'><dfn>Received on</dfn> {at:%a %b %d %Y}</span></div>",
        is_message=True,
    ),
    "a mail's headers in a list": Layout(
        "<h1>{title}</h1><hr>{posts}<hr>" + MAIL_MENU,
        "<ul><li><em>To</em>: Kai R &lt;list@club.test&gt;</li><li><em>From</em>: {name} &lt;x@club.test&gt;</li>"
        "<li><em>Date</em>: {at:%a, %d %b %Y %H:%M:%S} +0000</li></ul><hr><pre>{plain}</pre>",
        is_message=True,
    ),
    "a mail's headers and text in one block": Layout(
        "<h1>{title}</h1>{posts}" + MAIL_MENU,
        "<pre>From: {name} &lt;x@club.test&gt;\nTo: list@club.test\nSubject: {title}\n"
        "Date: {at:%a, %d %b %Y %H:%M:%S} +0000\n\n{plain}</pre>",
        is_message=True,
    ),
    "a message loose between rules": Layout(
        "<center><h1>{title}</h1></center><hr><center>[ <a href='/'>Back to the board</a> ]</center><hr>{posts}<hr>"
        + MAIL_MENU,
        "<p>Posted by <a href='mailto:x@club.test'>{name}</a> on {at:%B %d, %Y at %H:%M:%S}:<p>{br}<br>",
        is_message=True,
    ),
    "posts loose between rules": Layout(
        "<h1>{title}</h1><hr>{posts}<a href='/'>Back</a>",
        "投稿者：<b>{name}</b> 投稿日：{at:%Y/%m/%d %H:%M}<br>{br}<hr>",
    ),
    "paragraphs under headings": Layout(
        "<main><h1>{title}</h1>{posts}</main>", "<h3>{name} on {at:%d %B %Y, %H:%M}</h3>{p}"
    ),
    "paragraphs under bylines, between rules": Layout(
        "<main><h1>{title}</h1>{posts}</main>", "<p><strong>{name}</strong> - {at:%Y-%m-%d %H:%M}</p>{p}<hr>"
    ),
    "terms and definitions": Layout(
        "<h1>{title}</h1><dl>{posts}</dl>", "<dt>{id} ：<b>{name}</b>：{at:%Y/%m/%d %H:%M:%S}<dd>{br}<br><br>"
    ),
    "a byline is the first line of the text": Layout(
        "<h1>{title}</h1><p class='started'>Started {at:%d %B %Y, %H:%M}</p>{posts}",
        "<div class='posting'>by <b>{name}</b>, {at:%A, %B %d, %Y, %H:%M} (900 days ago)<br>{br}</div>",
    ),
    "a heading and a byline in each post's box": Layout(
        "<h1>{title}</h1>{posts}",
        "<div class='posting'><h2>Re: {title}</h2><p>by {name}, {at:%A, %B %d, %Y, %H:%M} @ somebody</p>{p}</div>",
    ),
    "a question, answers and comments": Layout(
        "<h1>{title}</h1>{posts}<form><p>Please start posting anonymously, and your entry will be published.</p></form>",
        "<div class='answer' id='post-{id}'><div class='votes'>3</div><div class='answer-body'>{p}</div>"
        "<div class='info'>answered <abbr title='{at:%Y-%m-%d %H:%M:%S} +0000'>{at:%Y-%m-%d %H:%M}</abbr>"
        "<div class='card'><a href='/users/{name}'>{name}</a> 101</div></div></div>",
        "<div class='question' id='post-{id}'><div class='info'>asked <abbr title='{at:%Y-%m-%d %H:%M:%S} +0000'>"
        "{at:%Y-%m-%d %H:%M}</abbr><div class='card'><a href='/users/{name}'>{name}</a> 11</div></div>"
        "<div class='question-body'>{p}</div></div>",
        "<div class='comments'><div class='comment' id='comment-{id}'><div class='comment-body'>{p}"
        "<a class='author' href='/users/{name}'>{name}</a> <span class='age'>(<abbr>{at:%Y-%m-%d %H:%M}</abbr>)</span>"
        "<a class='edit'>edit</a></div></div></div>",
    ),
    "a script writes the dates": replace(
        PLAIN, post=PLAIN.post.replace("{at:%d %b %Y, %H:%M}", "<script>show(new Date('{at:%Y-%m-%dT%H:%M}'))</script>")
    ),
    "a banner and decoys": replace(
        PLAIN,
        page="<div class='post'><a class='author' href='/'>Club</a><span class='date'>13 Sep 2022, 23:02</span>"
        "<div class='text'>News: the club's shed is open again on all Saturdays.</div></div>" + PLAIN.page,
        post=PLAIN.post + "<div class='post'><a class='author' href='/users/1664448602'>1664448602</a>"
        "<span class='date'>1664448602</span><div class='text'>1664448602</div></div>",
    ),
    "a description above the posts": replace(
        PLAIN,
        page="<h1>{title}</h1><div class='about'><div>Started by <a href='/users/{name}'>{name}</a> {at:%d %b %Y, %H:%M}"
        "</div>A longer account of this: {other}, or perhaps rather not.</div>{posts}",
    ),
}
