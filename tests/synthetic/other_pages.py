"""Pages that a crawl does not need. Several look much like listings or threads, as they do in the wild."""

import calendar
from datetime import timedelta
from html import escape
from random import Random

from tests.synthetic.bodies import body
from tests.synthetic.frame import document, forum_page, site_page
from tests.synthetic.model import Member, Thread
from tests.synthetic.view import View

ARTICLES = 6  # of the blog, or products of the shop
_MEMBERS_A_PAGE = 10


def _rng(view: View, purpose: str) -> Random:
    return Random(f"{view.content.seed}/{purpose}")


def _text(view: View, purpose: str, paragraphs: int) -> str:
    rng = _rng(view, purpose)
    return "".join(view.el("p", escape(view.content.prose.sentences(rng, 5))) for _ in range(paragraphs))


def _label(view: View, name: str) -> str:
    return view.content.prose.language.labels[name]


def _form(view: View, address: str, button: str, *fields: str) -> str:
    submit = view.el("button", view.say(button), type="submit")
    return view.el("form.form", *fields, submit, method="post", action=view.href(address))


def login_page(view: View) -> str:
    el = view.el
    fields = [
        el("p", el("label", view.say(name), el("input", name=name, type=kind)))
        for name, kind in (("username", "text"), ("password", "password"))
    ]
    return forum_page(view, _label(view, "login"), _form(view, view.addresses.tool("login"), "login", *fields))


def search_page(view: View) -> str:
    form = _form(view, view.addresses.tool("search"), "search", view.el("input", name="q", type="text"))
    return forum_page(view, _label(view, "search"), form)


def help_page(view: View) -> str:
    rng = _rng(view, "help")
    questions = [view.el("h3", escape(view.content.prose.phrase(rng, 4, 8)), "?") for _ in range(5)]
    items = [view.el("div.faq-row", question, _text(view, question, 1)) for question in questions]
    return forum_page(view, _label(view, "help"), "".join(items))


def missing_page(view: View) -> str:
    return forum_page(view, view.content.forum_name, view.el("p.error", view.say("not_found")))


def member_page(view: View, member: Member) -> str:
    el, content = view.el, view.content
    facts = {"joined": view.dates.day(member.joined), "posts": str(member.post_count), "location": member.location}
    main = view.image(f"avatar{member.id}")
    main += el("dl.profile", *(el("dt", view.say(key)) + el("dd", escape(fact)) for key, fact in facts.items()))
    if view.skin.likes("activity on profiles"):
        items = [
            el(
                "li",
                view.link(view.addresses.post_from_outside(thread, position), escape(thread.title)),
                " ",
                view.date(post.date),
            )
            for thread in content.latest(12)
            for position, post in enumerate(thread.posts, 1)
            if post.member is member
        ]
        main += el("h3", view.say("posts")) + el("ul.activity", *items[:6])
    return forum_page(view, member.name, main)


def member_list(view: View, page: int) -> str:
    el, members = view.el, view.content.writer.members
    rows = [el("tr", *(el("th", view.say(label)) for label in ("username", "joined", "posts")))]
    for member in members[(page - 1) * _MEMBERS_A_PAGE : page * _MEMBERS_A_PAGE]:
        name = view.link(view.addresses.member(member), escape(member.name))
        cells = (name, escape(view.dates.day(member.joined)), str(member.post_count))
        rows.append(el("tr.author-row", *(el("td", cell) for cell in cells)))
    pages = range(max(1, page - 3), min(page + 3, -(-len(members) // _MEMBERS_A_PAGE)) + 1)
    pager = el("div.pager", " ".join(view.link(view.addresses.tool("memberlist", page=n), str(n)) for n in pages))
    return forum_page(view, _label(view, "members"), el("table.author-list", *rows) + pager)


def calendar_page(view: View, year: int, month: int) -> str:
    """There is always a next month."""
    el, steps = view.el, []
    for label, step in (("previous", -1), ("next", 1)):
        other_year, other_month = divmod(year * 12 + month - 1 + step, 12)
        steps.append(view.link(view.addresses.tool("calendar", y=other_year, m=other_month + 1), view.say(label)))

    def day_link(day: int) -> str:
        return view.link(view.addresses.tool("calendar", y=year, m=month, d=day), str(day)) if day else ""

    weeks = calendar.monthcalendar(2000 + year % 400, month)
    table = el("table.calendar", *(el("tr", *(el("td", day_link(day)) for day in week)) for week in weeks))
    return forum_page(view, f"{_label(view, 'calendar')} {month}/{year}", el("div.pager", " ".join(steps)) + table)


def print_page(view: View, thread: Thread) -> str:
    el = view.el
    posts = [
        el("div.print-post", el("b", escape(post.author)), " ", view.dates.full(post.date), body(view, thread, post))
        for post in thread.posts
    ]
    heading = el("h1", view.link(view.addresses.page(thread), escape(thread.title)))
    robots = el("meta", name="robots", content="noindex")
    return document(view, thread.title, heading + "<hr>".join(posts), robots)


def home_page(view: View) -> str:
    main = view.el("h1", escape(view.content.site_name)) + _text(view, "home", 3)
    if view.traits.neighbour != "none":
        main += _teasers(view, 3)
    return site_page(view, _label(view, "home"), main)


def portal_page(view: View) -> str:
    """News and a box of recent threads, in the forum's frame. The news are threads too, as portals have them."""
    el, news, recent = view.el, [], []
    threads = view.content.latest(11)
    for thread in threads[:8]:
        last, link = thread.posts[-1], view.link(view.addresses.page(thread), escape(thread.title), "thread-link")
        recent.append(el("li.thread-row", link, el("div.thread-byline", view.author(last), ", ", view.date(last.date))))
    for thread in threads[8:]:
        opening, address = thread.posts[0], view.addresses.page(thread)
        byline = el("p.article-date", view.say("by", view.author(opening)), ", ", view.date(opening.date))
        comments = view.link(address, f"{view.say('comments')}: {len(thread.posts) - 1}")
        heading = el("h2", view.link(address, escape(thread.title)))
        news.append(el("article.teaser", heading, byline, el("p", escape(opening.text[:300]), "…"), comments))
    box = el("div.widget", el("h3", view.say("latest")), el("ul.thread-list", *recent))
    return forum_page(view, view.content.site_name, el("div.teasers", *news) + box, trail=None)


def about_page(view: View) -> str:
    return site_page(view, _label(view, "about"), view.el("h1", view.say("about")) + _text(view, "about", 4))


def _article_title(view: View, number: int) -> str:
    return view.content.prose.phrase(_rng(view, f"article/{number}"), 3, 7)


def _article_line(view: View, number: int) -> str:
    if view.traits.neighbour == "shop":
        basket = view.el("button", view.say("cart"))
        return view.el("p.price", view.image(f"product{number}"), f"{number * 7 + 2}.90 € ", basket)
    return view.el("p.article-date", view.date(view.traits.now - timedelta(days=31 * number)))


def _teasers(view: View, count: int) -> str:
    el, teasers = view.el, []
    for number in range(1, count + 1):
        link = view.link(f"/{view.traits.neighbour}/{number}/", escape(_article_title(view, number)))
        teasers.append(el("article.teaser", el("h2", link), _article_line(view, number), _text(view, f"a{number}", 1)))
    return el("div.teasers", *teasers)


def neighbour_index(view: View) -> str:
    name = view.traits.neighbour
    return site_page(view, _label(view, name), view.el("h1", view.say(name)) + _teasers(view, ARTICLES))


def neighbour_article(view: View, number: int) -> str:
    """A blog's article with its comments, or a product with its reviews."""
    el, prose, rng, title = view.el, view.content.prose, _rng(view, f"comments/{number}"), _article_title(view, number)
    comments = []
    for place in range(rng.randint(2, 6)):
        date = view.traits.now - timedelta(days=31 * number - place - 1, minutes=rng.randrange(600))
        byline = el("div.comment-head", el("b", escape(prose.name(rng))), " ", view.date(date))
        comments.append(el("li.comment", byline, el("p", escape(prose.sentences(rng, 2)))))
    article = el("article", el("h1", escape(title)), _article_line(view, number), _text(view, f"a{number}", 5))
    form = _form(view, view.path, "reply", el("textarea", name="comment"))
    return site_page(view, title, article + el("h3", view.say("comments")) + el("ol.comments", *comments) + form)
