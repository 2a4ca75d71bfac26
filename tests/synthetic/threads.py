"""The pages of threads, in each style of markup."""

from dataclasses import dataclass
from html import escape

from tests.synthetic.addresses import with_query
from tests.synthetic.bodies import body
from tests.synthetic.frame import forum_page
from tests.synthetic.model import Post, Thread
from tests.synthetic.pagers import Pager, step_label
from tests.synthetic.view import View

_SCHEMA = "https://schema.org/"


def thread_page(view: View, thread: Thread, page: int, claimed_page: int, head: str) -> str:
    el, traits = view.el, view.traits
    start = (page - 1) * traits.posts_per_page
    positions = list(range(start + 1, min(len(thread.posts), start + traits.posts_per_page) + 1))
    if page > 1 and positions and traits.opening.endswith("repeated"):
        positions.insert(0, 1)
    posts = [PostMarkup(view, thread, position) for position in positions]
    pager = Pager(view, thread, claimed_page, view.content.thread_pages(thread.number))
    main = _thread_tools(view, thread) + (pager.body() if view.skin.likes("pager on top") else "")
    if positions[:1] == [1] and traits.opening.startswith("own"):
        main += posts.pop(0).as_opening()
        main += el("h3", f"{view.say('answers' if traits.markup == 'qa' else 'replies')} ({len(thread.posts) - 1})")
    main += _post_list(view, posts) if positions else el("p.notice", view.say("empty"))
    main += pager.body()
    if traits.next_topic:
        address = view.addresses.page(thread)
        steps = [view.link(with_query(address, goto=to), view.say(f"{to}_topic")) for to in ("previous", "next")]
        main += el("div.thread-nav", "« ", " | ".join(steps), " »")
    if traits.next_thread != "none" and (page >= pager.last or view.skin.likes("next thread on every page")):
        main += _neighbour_links(view, thread)
    return forum_page(view, thread.title, main, trail=thread.board.lineage, head=head + pager.head())


def _neighbour_links(view: View, thread: Thread) -> str:
    """Links to the threads before and after this one, which pass for a pager's."""
    disguise, target = view.traits.next_thread.split("-")
    links = []
    for step in ("previous", "next"):
        if (other := view.content.neighbour(thread, step)) is not thread:
            address = (
                view.addresses.page(other) if target == "url" else with_query(view.addresses.page(thread), goto=step)
            )
            if disguise == "label":
                links.append(view.link(address, step_label(view, step), step[:4]))
            else:
                links.append(view.link(address, escape(other.title), rel=step[:4]))
    return view.el("div.pager", " ".join(links))


def _thread_tools(view: View, thread: Thread) -> str:
    tools = [view.tool(name, t=thread.id) for name in ("reply", "subscribe") if view.traits.actions]
    if view.traits.variants:
        tools.append(view.link(with_query(view.addresses.page(thread), view="print"), view.say("print")))
    return view.menu("thread-actions", tools) if tools else ""


def _post_list(view: View, posts: list["PostMarkup"]) -> str:
    if view.traits.markup == "nested":
        return _branch(view, posts, None)
    container, render = {
        "divs": ("div", PostMarkup.as_div),
        "articles": ("div", PostMarkup.as_article),
        "tables": ("div", PostMarkup.as_table),
        "rows": ("table", PostMarkup.as_rows),
        "flat": ("div", PostMarkup.as_siblings),
        "list": ("ol", PostMarkup.as_item),
        "qa": ("div", PostMarkup.as_answer),
    }[view.traits.markup]
    return view.el(f"{container}.post-list", "\n".join(map(render, posts)))


def _branch(view: View, posts: list["PostMarkup"], parent: int | None, depth: int = 0) -> str:
    on_page = {markup.post.id for markup in posts}
    children = [m for m in posts if (m.post.reply_to if m.post.reply_to in on_page else None) == parent]
    if view.skin.likes("indents by margin"):
        style = f"margin-left: {30 * depth}px"
        return "".join(m.as_item("div", style=style) + _branch(view, posts, m.post.id, depth + 1) for m in children)
    items = [markup.as_item(replies=_branch(view, posts, markup.post.id)) for markup in children]
    return view.el("ul.children" if parent else "ul.post-list", *items) if items else ""


@dataclass(frozen=True)
class PostMarkup:
    view: View
    thread: Thread
    position: int

    @property
    def post(self) -> Post:
        return self.thread.posts[self.position - 1]

    @property
    def _anchor(self) -> str | None:
        return f"p{self.post.id}" if self.view.traits.post_ids else None

    @property
    def _role(self) -> str:
        return f"post.{'odd' if self.position % 2 else 'even'}" if self.view.skin.likes("stripes") else "post"

    def _body(self, **attributes: object) -> str:
        return body(self.view, self.thread, self.post, **attributes)

    def _dateline(self, **attributes: object) -> str:
        view, address = self.view, self.view.addresses.post(self.thread, self.position)
        date = view.date(self.post.date, **attributes)
        if not view.traits.post_ids:
            return date
        if view.skin.likes("dates link to posts"):
            return view.link(address, date, "permalink") + self._number()
        label = f"{view.say('posted')}: " if view.skin.likes("labelled dates") else ""
        mark = view.image("link") if view.traits.post_numbers == "hidden" else f"#{self.position}"
        return f"{label}{date} {view.link(address, mark, 'permalink')}"

    def _number(self) -> str:
        """The post's number, for the themes whose permalink does not show it."""
        is_shown = self.view.traits.post_numbers == "shown"
        return " " + self.view.el("span.post-number", f"#{self.position}") if is_shown else ""

    def _subject(self) -> str:
        if not self.view.traits.subjects:
            return ""
        prefix = f"{self.view.say('re')} " if self.position > 1 else ""
        return self.view.el("h4.post-title", prefix, escape(self.thread.title))

    def _avatar(self) -> str:
        view, member = self.view, self.post.member
        if member is None or member.id % 4 == 0:
            return ""
        return view.link(view.addresses.member(member), view.image(f"avatar{member.id}"), "avatar")

    def _details(self) -> str:
        view, el, member = self.view, self.view.el, self.post.member
        if member is None:
            return el("div.author-rank", view.say("guest"))
        facts = {"joined": view.dates.day(member.joined)} if view.traits.join_dates else {}
        if view.skin.likes("member facts"):
            facts |= {"posts": str(member.post_count), "location": member.location}
        lines = [el("div.author-fact", f"{view.say(key)}: {escape(fact)}") for key, fact in facts.items() if fact]
        return el("div.author-rank", view.say("moderator" if member.id < 6 else "member")) + "".join(lines)

    def _profile(self) -> str:
        return self.view.el("strong", self.view.author(self.post)) + self._avatar() + self._details()

    def _buttons(self) -> str:
        view = self.view
        if not view.traits.actions:
            return ""
        return view.menu("post-actions", [view.tool(name, p=self.post.id) for name in ("quote", "like", "report")])

    def as_div(self) -> str:
        el = self.view.el
        main = el(
            "div.post-main", self._subject(), el("div.post-head", self._dateline()), self._body(), self._buttons()
        )
        columns = [el("div.post-author", self._profile()), main]
        if self.view.skin.likes("profile last"):
            columns.reverse()
        return el(f"div.{self._role}", el("div.inner", *columns), id=self._anchor)

    def as_article(self) -> str:
        el = self.view.el
        name = el("span", self.view.author(self.post), itemprop="name")
        person = {"itemprop": "author", "itemscope": "", "itemtype": f"{_SCHEMA}Person"}
        return el(
            f"article.{self._role}",
            el("section.post-author", self._avatar(), name, self._details(), **person),
            el("header.post-head", self._subject(), self._dateline(itemprop="datePublished")),
            self._body(itemprop="text"),
            el("footer.post-foot", self._buttons()),
            id=self._anchor,
            itemscope="",
            itemtype=_SCHEMA + ("DiscussionForumPosting" if self.position == 1 else "Comment"),
        )

    def as_table(self) -> str:
        el = self.view.el
        return el(
            f"table.{self._role}",
            el("tr", el("td.post-head", self._dateline(), colspan=2)),
            el(
                "tr",
                el("td.post-author", self._profile(), width=160),
                el("td.post-main", self._subject(), self._body()),
            ),
            el("tr", el("td"), el("td.post-foot", self._buttons(), align="right")),
            id=self._anchor,
            width="100%",
        )

    def as_rows(self) -> str:
        el = self.view.el
        name = el("td.post-author", el("a", name=self._anchor), el("b", self.view.author(self.post)))
        profile = el("td.author-details", self._avatar(), self._details(), valign="top")
        return (
            el("tr.post-head", name, el("td", self._subject(), self._dateline()))
            + el(f"tr.{self._role}", profile, el("td", self._body(), self._buttons()))
            + el("tr", el("td.spacer", colspan=2))
        )

    def as_siblings(self) -> str:
        view = self.view
        byline = view.el("p.post-head", view.el("b", view.author(self.post)), " — ", self._dateline(), id=self._anchor)
        return self._subject() + byline + self._body() + self._buttons() + "<hr>"

    def as_item(self, tag: str = "li", replies: str = "", **attributes: object) -> str:
        el = self.view.el
        byline = el("div.post-head", self._avatar(), self.view.author(self.post), " · ", self._dateline())
        own = el("div.post-main", byline, self._subject(), self._body(), self._buttons())
        return el(f"{tag}.{self._role}", own, replies, id=self._anchor, **attributes)

    def as_answer(self, role: str = "answer", verb: str = "answered") -> str:
        view, el = self.view, self.view.el
        arrow = view.link(view.addresses.tool("like", p=self.post.id), "▲") if view.traits.actions else ""
        votes = el("div.votes", arrow, el("span.score", str(self.post.id % 13)), " ", view.say("votes"))
        date = view.link(view.addresses.post(self.thread, self.position), view.date(self.post.date))
        card = el("div.author-card", el("div", f"{view.say(verb)} {date}", self._number()), self._profile())
        return el(f"div.{role}", votes, el(f"div.{role}-main", self._body(), self._buttons(), card), id=self._anchor)

    def as_opening(self) -> str:
        view, el = self.view, self.view.el
        if view.traits.markup == "qa" and view.skin.likes("question like answers"):
            return self.as_answer("question", "asked")
        byline = el(
            "p.thread-byline",
            view.say("started_by", view.author(self.post)),
            ", ",
            view.date(self.post.date),
            self._number(),
        )
        role = "question" if view.traits.markup == "qa" else "thread-starter"
        return el(f"section.{role}", byline, el("div.lead", self._body()), self._buttons(), id=self._anchor)
