"""The entry page and the pages of boards and tags."""

from dataclasses import dataclass
from html import escape

from tests.synthetic.addresses import with_query
from tests.synthetic.counts import board_counts, figure, thread_counts
from tests.synthetic.frame import category_link, forum_page
from tests.synthetic.messages import message_trees
from tests.synthetic.model import Board, Thread
from tests.synthetic.pagers import Pager, row_pager
from tests.synthetic.tags import tag_links, tagged
from tests.synthetic.view import View


@dataclass(frozen=True)
class Row:
    role: str
    title: str
    details: str
    counts: dict[str, int]  # by label
    last_post: str


def entry_page(view: View, head: str, only_category: int | None = None) -> str:
    el, content = view.el, view.content
    if view.traits.structure == "categories":
        main = _categories(view, [0, 1] if only_category is None else [only_category])
    else:
        main = _listing(view, "forums", [_board_row(view, board) for board in content.children(None)])
    if only_category is not None:
        return forum_page(view, content.categories[only_category], main)
    if view.traits.structure == "latest":
        latest = content.latest(view.traits.threads_per_page)
        rows = [_thread_row(view, thread, names_board=True) for thread in latest]
        main += el("h2", view.say("latest")) + _listing(view, "threads", rows)
    online = (view.link(view.addresses.member(member), escape(member.name)) for member in content.writer.members[:6])
    main += el("section.statistics", el("h3", view.say("online")), el("p", ", ".join(online)))
    return forum_page(view, content.forum_name, main, trail=None, head=head)


def _categories(view: View, categories: list[int]) -> str:
    el, boards = view.el, view.content.boards
    groups = {c: [_board_row(view, board) for board in boards if board.category == c] for c in categories}
    if view.traits.listing == "table" and view.skin.likes("one table"):
        # The rows of categories are siblings of the rows of boards.
        rows = []
        for category, group in groups.items():
            rows.append(el("tr.category", el("td", category_link(view, category), colspan=5), id=f"c{category + 1}"))
            rows += [_row(view, row) for row in group]
        return el("table.board-list", *rows)
    return "".join(
        el("section.category", el("h2", category_link(view, c)), _listing(view, "forums", group), id=f"c{c + 1}")
        for c, group in groups.items()
    )


def board_page(view: View, board: Board, page: int, claimed_page: int, head: str, sort: str | None) -> str:
    el, content, traits = view.el, view.content, view.traits
    numbers = content.paged_threads(board)
    if sort:
        numbers = sorted(numbers, key=content.sizes.__getitem__, reverse=sort == "replies")
    numbers = numbers[(page - 1) * traits.threads_per_page : page * traits.threads_per_page]
    rows = [_thread_row(view, content.thread(number), flag) for number, flag in _pinned(view, board, page).items()]
    rows += [_thread_row(view, content.thread(number)) for number in numbers]
    if content.moved is not None and page == 1 and board in content.boards[1:2]:
        moved = content.thread(content.moved)
        title = f"{view.say('moved')}: {view.link(view.addresses.short(moved), escape(moved.title), 'thread-link')}"
        rows.append(Row("thread-row.moved", title, view.say("by", view.author(moved.posts[0])), {}, "–"))
    pager = Pager(view, board, claimed_page, content.board_pages(board))
    main = el("p.board-description", escape(board.description))
    if page == 1 and (children := content.children(board)):
        main += _sub_boards(view, children)
    if traits.actions:
        main += el("div.board-actions", view.tool("newthread", "new_thread", f=board.id))
    if traits.variants:
        address = view.addresses.page(board)
        sorts = [view.link(with_query(address, sort=key), view.say(key)) for key in ("replies", "views")]
        main += el("div.sorting", view.say("sort"), ": ", " · ".join(sorts))
    main += pager.body() if view.skin.likes("pager on top") else ""
    if rows and traits.message_pages != "none":
        main += message_trees(view, [content.thread(number) for number in (*_pinned(view, board, page), *numbers)])
    else:
        main += _listing(view, "threads", rows) if rows else el("p.notice", view.say("empty"))
    trail = None if traits.structure == "single" else board.lineage[:-1]
    return forum_page(view, board.name, main + pager.body(), trail=trail, head=head + pager.head())


def tag_page(view: View, slug: str, page: int) -> str | None:
    threads, size = tagged(view, slug), view.traits.threads_per_page
    rows = [_thread_row(view, thread, names_board=True) for thread in threads[(page - 1) * size : page * size]]
    if not rows:
        return None
    pages = range(1, -(-len(threads) // size) + 1)
    links = [view.link(view.addresses.tag(slug, n), str(n)) if n != page else view.el("strong", str(n)) for n in pages]
    pager = view.el("div.pager", " ".join(links)) if len(pages) > 1 else ""
    return forum_page(view, slug, _listing(view, "threads", rows) + pager)


def _sub_boards(view: View, children: list[Board]) -> str:
    if view.traits.hidden_boards != "in-text":
        return _listing(view, "subforums", [_board_row(view, child) for child in children])
    links = (view.link(view.addresses.page(child), escape(child.name)) for child in children)
    return view.el("p", escape(children[0].description), " ", ", ".join(links), ".")


def _pinned(view: View, board: Board, page: int) -> dict[int, str]:
    """The numbers of the threads above a page's own, each with its flag."""
    content = view.content
    pinned = dict.fromkeys(
        content.stickies[board] if page == 1 or view.traits.stickies == "every-page" else (), "sticky"
    )
    if content.announcement is not None:
        pinned = {content.announcement: "announcement"} | pinned
    return pinned


def _board_row(view: View, board: Board) -> Row:
    el, content = view.el, view.content
    details = el("div.board-description", escape(board.description))
    children = content.children(board) if view.traits.hidden_boards == "none" else []
    if children and view.skin.likes("sub-board links"):
        links = (view.link(view.addresses.page(child), escape(child.name)) for child in children)
        details += el("div.sub-board", view.say("subforums"), ": ", ", ".join(links))
    numbers = content.listed[board]
    counts = board_counts(view, board)
    last_post = "–"
    if numbers:
        thread = content.thread(numbers[0])
        title = thread.title if len(thread.title) < 28 else thread.title[:25] + "…"
        address = view.addresses.post_from_outside(thread, len(thread.posts))
        link = view.link(view.addresses.short(thread) if view.skin.likes("last thread") else address, escape(title))
        last_post = el("div", link) + _last_post(view, thread)
    return Row(
        "board-row", view.link(view.addresses.page(board), escape(board.name), "board-link"), details, counts, last_post
    )


def _thread_row(view: View, thread: Thread, flag: str = "", *, names_board: bool = False) -> Row:
    el, opening = view.el, thread.posts[0]
    title = view.link(view.addresses.page(thread), escape(thread.title), "thread-link")
    if flag:
        title = f"{el('span.badge', view.say(flag))} {title}"
    byline = view.say("started_by", view.author(opening))
    if view.skin.likes("start dates"):
        byline += f", {view.date(opening.date)}"
    if names_board:
        byline += f" · {view.link(view.addresses.page(thread.board), escape(thread.board.name))}"
    details = el("div.thread-byline", byline, row_pager(view, thread)) + tag_links(view, thread)
    if view.traits.listing == "cards" and view.skin.likes("excerpts"):
        details += el("p.excerpt", escape(" ".join(opening.text.split())[:110]), "…")
    counts = thread_counts(view, thread)
    return Row(f"thread-row.{flag}" if flag else "thread-row", title, details, counts, _last_post(view, thread))


def _last_post(view: View, thread: Thread) -> str:
    last, address = thread.posts[-1], view.addresses.post_from_outside(thread, len(thread.posts))
    if view.skin.likes("dates link to posts"):
        return f"{view.link(address, view.date(last.date))}<br>{view.author(last)}"
    arrow = view.link(address, view.image("latest", view.say("last_post")))
    return f"{view.say('by', view.author(last))} {arrow}<br>{view.date(last.date)}"


def _listing(view: View, heading: str, rows: list[Row]) -> str:
    el, role = view.el, "thread-list" if heading == "threads" else "board-list"
    markup = [_row(view, row) for row in rows]
    match view.traits.listing:
        case "table":
            labels = [heading, *rows[0].counts, "last_post"] if rows else []
            labels = [] if view.traits.bare_lists else labels
            header = el("tr", el("th"), *(el("th", view.say(label)) for label in labels))
            return el(f"table.{role}", el("thead", header), el("tbody", *markup))
        case "list":
            return el(f"ul.{role}", *markup)
    return el(f"div.{role}", *markup)


def _row(view: View, row: Row) -> str:
    el, icon = view.el, view.image("folder")
    if view.traits.bare_lists:
        tag = {"table": "tr", "list": "li"}.get(view.traits.listing, "div")
        return el(tag, el("td", row.title) if tag == "tr" else row.title)
    counts = {view.say(label): figure(view, count) for label, count in row.counts.items()}
    match view.traits.listing:
        case "table":
            cells = [el("td.count", count) for count in counts.values()]
            main = el("td.main-cell", row.title, row.details)
            return el(f"tr.{row.role}", el("td.icon", icon), main, *cells, el("td.last-post", row.last_post))
        case "list":
            cells = [el("dd.count", f"{count} ", el("span", label)) for label, count in counts.items()]
            terms = el("dl", el("dt", row.title, row.details), *cells, el("dd.last-post", row.last_post))
            return el(f"li.{row.role}", terms)
        case "cards":
            figures = " · ".join(el("span.count", f"{label}: {count}") for label, count in counts.items())
            footer = el("footer.card-foot", figures, " ", el("span.last-post", row.last_post))
            return el(f"article.{row.role}", el("h3", row.title), row.details, footer)
    figures = [el("dl.count", el("dt", label), el("dd", count)) for label, count in counts.items()]
    main = el("div.main-cell", el("div.row-title", row.title), row.details)
    cells = [el("div.icon", icon), main, el("div.stats", *figures), el("div.last-post", row.last_post)]
    return el(f"div.{row.role}", *cells)
