"""Reading a listing by a forum's patterns: its boards and threads, with what their rows advertise."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest

from ontoforum.learning.extractor import Extractor
from ontoforum.learning.itf.patterns import Patterns, Role
from ontoforum.learning.links.board_rows import as_heading, board_size, read_board_rows
from ontoforum.learning.links.labels import labels_in
from ontoforum.learning.links.lists import Lists, main_lists
from ontoforum.learning.links.trees import Tree, find_trees, flattened
from ontoforum.learning.profile import Profile
from ontoforum.pages.layout.date_spans import When
from ontoforum.pages.layout.records import Record
from ontoforum.pages.links.groups import LinkGroup, lone_row
from ontoforum.pages.links.row_counts import Advertised, read_row_counts
from ontoforum.pages.links.titles import Link, block_of
from ontoforum.pages.outline import between
from ontoforum.pages.page import Page
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import locator, repeats_itself

LONGEST_LINE = 20  # elements


@dataclass(slots=True, eq=False)
class Listed:
    """A board or a thread as a listing shows it."""

    key: str
    url: str
    title: str
    is_row: bool = False
    within: str | None = None  # the board in whose row it stands, or that its own row names
    threads: int | None = None
    posts: int | None = None
    latest: str | None = None
    is_dated_exactly: bool = False  # to the minute, and not counted back from now
    activity: str | None = None
    pinned: bool = False
    counts: dict[str, list[int]] | None = None
    label: str | None = None  # the name of its board, if that has no page
    messages: list[tuple[str, int | None]] | None = None  # if each has a page: its URL, and its parent's place


@dataclass(slots=True)
class Listing:
    """The boards and threads on one page."""

    boards: list[Listed] = field(default_factory=list)
    threads: list[Listed] = field(default_factory=list)
    other_boards: list[Listed] = field(default_factory=list)  # mentioned, but not as rows of a list
    other_threads: list[Listed] = field(default_factory=list)
    thread_pagers: set[str] = field(default_factory=set)  # links in rows, which page threads and not this listing
    rows: list[Record] = field(default_factory=list)  # of the threads
    unmatched: list[Link] = field(default_factory=list)


def read_listing(profile: Profile, page: Page, extractor: Extractor) -> Listing:
    """The page's boards and threads: those in its lists, and those that it only mentions."""
    patterns = profile.patterns
    lists = main_lists(profile, page, by_counts=True)
    advertised = {id(group): _rows_of(patterns, page, role, group) for role, group in lists}
    shown = [when for rows in advertised.values() for _, row in rows for when in row.dates]
    extractor.note_dates(
        [date for when in shown for date in (when.words, when.tooltip) if date], page.document.language
    )
    rows = [
        (role, link, record, row)
        for role, group in lists
        for link, (record, row) in zip(group.links, advertised[id(group)], strict=True)
        if _may_be(profile, link.url, role, row) and not repeats_itself(link.url)
    ]
    rows += _oddly_titled(profile, page, {patterns.key(link.url, role) for role, link, *_ in rows if role == "thread"})
    rows.sort(key=lambda entry: entry[1].element.index)
    last_posts = _last_posts([entry[:3] for entry in rows])
    rows = [entry for entry in rows if entry[1].element.index not in last_posts]
    listing = Listing(rows=[record for role, _, record, _ in rows if role == "thread"])
    trees = trees_on(profile, page, lists)
    taken: set[tuple[Role, str]] = {
        ("thread", patterns.key(it.url, "thread")) for tree in trees for it, _ in tree.messages
    }
    listing.threads = [_tree_row(profile, page, tree, following) for tree, following in zip_longest(trees, trees[1:])]
    for place, (role, link, record, row) in enumerate(rows):
        if (role, patterns.key(link.url, role)) in taken:
            continue
        # A page of threads without replies shows no trees, but has their views all the same.
        views = (it.url for it in page.site_links if record.holds(it.element) and patterns.is_view(it.url))
        link = replace(link, url=next(views, link.url)) if patterns.views and role == "thread" else link
        key = patterns.key(link.url, role)
        if (
            role == "index"
            and (inner := rows[place + 1 : place + 2])
            and inner[0][0] == "index"
            and (heading := as_heading(record, inner[0][2], link.place == inner[0][1].place))
        ):
            record, (row,) = heading, read_row_counts(page.layout, [heading])
        if (role, key) not in taken:
            taken.add((role, key))
            listed = _row(profile, page, role, key, link, record, row)
            (listing.boards if role == "index" else listing.threads).append(listed)
    _name_views(page, listing.boards, {link.url: record for role, link, record, _ in rows if role == "index"})
    _place_moved(listing.threads, patterns)
    board_rows = [(record, patterns.key(link.url, role)) for role, link, record, _ in rows if role == "index"]
    _add_mentions(listing, profile, page, taken, board_rows)
    inside = {link.node.mem_id for _, _, record, _ in rows for link in page.layout.links_in(record)}
    listing.thread_pagers = {link.url for link in page.pager if link.node.mem_id in inside}
    listing.thread_pagers -= {link.url for link in page.pager if link.node.mem_id not in inside}
    return listing


def _rows_of(patterns: Patterns, page: Page, role: Role, group: LinkGroup) -> list[tuple[Record, Advertised]]:
    if role == "index":
        return list(read_board_rows(patterns, page, group))
    return list(zip(group.rows, read_row_counts(page.layout, group.rows), strict=True))


def _name_views(page: Page, boards: list[Listed], rows: dict[str, Record]) -> None:
    """Links that every row repeats only name views, as in "May 2020: [by thread] [by date]". The row has the name."""
    lines = len({row.start for row in rows.values()})
    if lines > 2 and set(Counter(board.title for board in boards).values()) == {lines}:
        for board in boards:
            board.title = _first_words(page, rows[board.url]) or board.title


def _place_moved(rows: list[Listed], patterns: Patterns) -> None:
    """Where most rows have one board's id in their URLs, a row with another's stands for a thread that has moved."""
    boards = [patterns.board_named_in(row.url) for row in rows]
    for row, board in zip(rows, boards, strict=True):
        if 2 * boards.count(board) < len(rows) < 2 * max(map(boards.count, set(boards))):
            row.within = row.within or board


def _oddly_titled(profile: Profile, page: Page, taken: set[str]) -> Iterator[tuple[Role, Link, Record, Advertised]]:
    """The threads whose titles passed for dates or buttons. Each leads to its own id from where titles stand."""
    patterns, titled = profile.patterns, {link.url for link in page.links}
    cells = {block_of(link.element) for link in page.links if patterns.role_of(link.url) == "thread"}
    for link in page.site_links:
        if link.place not in profile.places["thread"] or link.url in titled or not link.label or link.jumps:
            continue
        key = patterns.id_in(link.url, "thread")
        is_alone = block_of(link.element) not in cells and not page.layout.outline.in_margin(link.element)
        is_thread = key and patterns.is_first_page(link.url, "thread") and not is_action(link.url, link.label)
        if key and is_thread and is_alone and key not in taken:
            taken.add(key)
            cells.add(block_of(link.element))
            record = lone_row(page.layout, link.element)
            yield "thread", link, record, read_row_counts(page.layout, [record])[0]


def _may_be(profile: Profile, url: str, role: Role, row: Advertised) -> bool:
    """Whether a URL matches the role's patterns, and not just a vague one where the other role has an exact one.

    Where it matches none, a board is known by its counts.
    """
    rule, other = (profile.patterns.rule_for(url, it) for it in (role, "index" if role == "thread" else "thread"))
    if rule is None and other is None:
        return role == "index" and not profile.edited and any(board_size(row))
    return rule is not None and not (rule.is_vague and other is not None and not other.is_vague)


def _first_words(page: Page, row: Record) -> str:
    pieces = between(page.layout.outline.pieces, row.start, row.end)
    return next((piece.text.strip(" :") for piece in pieces if not piece.element.link), "")


def _add_mentions(
    listing: Listing, profile: Profile, page: Page, taken: set[tuple[Role, str]], board_rows: list[tuple[Record, str]]
) -> None:
    patterns = profile.patterns
    people = {link.url for group in page.groups if group.people > 0.5 for link in group.links}
    for link in page.site_links:
        if not link.may_be_requested:
            continue
        kind = patterns.role_of(link.url)
        rule = patterns.rule_for(link.url, kind) if kind else None
        if not kind or not rule or repeats_itself(link.url):
            listing.unmatched.append(link)
        elif (kind, key := patterns.key(link.url, kind)) not in taken and patterns.is_first_page(link.url, kind):
            index = link.element.index
            # The last such row is the innermost, where a category's has its boards' rows within it.
            around = (board for record, board in reversed(board_rows) if record.pivot.index < index < record.end)
            within = next(around, None)
            is_sure = not rule.is_vague or (within and kind == "index") or _has_own_folder(rule.regex, profile)
            is_sure = (is_sure and link.url not in people) or (not rule.is_vague and kind == "index")
            if link.label and (profile.edited or is_sure):
                taken.add((kind, key))
                others = listing.other_boards if kind == "index" else listing.other_threads
                others.append(Listed(key, link.url, link.label, within=within))
            elif rule.is_vague:
                listing.unmatched.append(link)


def trees_on(profile: Profile, page: Page, lists: Lists) -> list[Tree]:
    """The page's threads, if its lines are single messages."""
    patterns = profile.patterns
    places = {flattened(group.place) for role, group in lists if role == "thread"}
    places |= {flattened(place) for place in profile.places["thread"] if place != flattened(place)}
    lines: dict[str, Link] = {}
    for link in page.site_links if places else ():
        is_line = link.label and flattened(link.place) + "#" * link.jumps in places and not patterns.is_view(link.url)
        if is_line and patterns.role_of(link.url) == "thread" and not page.layout.outline.in_margin(link.element):
            lines.setdefault(patterns.key(link.url, "thread"), link)
    return find_trees(list(lines.values()))


def messages_beside(profile: Profile, page: Page) -> list[Listed]:
    """The other messages that a message's own page lists, as in its thread's tree."""
    patterns = profile.patterns
    lines = (it for it in page.site_links if it.label and it.place != flattened(it.place) and it.may_be_requested)
    links = (it for it in lines if patterns.is_first_page(it.url, "thread") and not patterns.is_view(it.url))
    return [Listed(patterns.key(it.url, "thread"), it.url, it.label) for it in links]


def links_beside(page: Page, tree: Tree, following: Tree | None) -> list[Link]:
    """The other links on the line of a tree's first message."""
    later = [link for link, _ in tree.messages[1:2]] + ([following.root] if following else [])
    start = tree.root.element.index
    end = min((link.element.index for link in later if link.element.index > start), default=start + LONGEST_LINE)
    return [link for link in page.site_links if start < link.element.index < end and link.may_be_requested]


def _tree_row(profile: Profile, page: Page, tree: Tree, following: Tree | None) -> Listed:
    patterns, root, size = profile.patterns, tree.root, len(tree.messages)
    beside = links_beside(page, tree, following)
    url = next((it.url for it in beside if patterns.is_view(it.url)), root.url)
    row = Listed(patterns.key(url, "thread"), url, root.label, True, _board_among(patterns, beside), posts=size)
    row.counts = {"posts": [size, size]}
    row.messages = [(link.url, parent) for link, parent in tree.messages] if size > 1 else None
    row.activity = (
        f"{zlib.crc32(' '.join(locator(link.url) for link, _ in tree.messages).encode(errors='replace')):08x}"
    )
    indexes = [link.element.index for link, _ in tree.messages]
    end = following.root.element.index if following else max(indexes) + LONGEST_LINE
    spans = between(page.layout.date_spans, min(indexes), end)
    document = page.document
    dates = (
        it.when.resolve(document.fetched_at, profile.date_order, document.language)
        for it in spans
        if not it.element.link
    )
    row.latest = max(filter(None, dates), default=None)
    return row


def _board_among(patterns: Patterns, links: Iterable[Link]) -> str | None:
    """The board that a thread's row names, if it names just one."""
    named = {patterns.key(it.url, "index") for it in links if it.label and patterns.role_of(it.url) == "index"}
    return named.pop() if len(named) == 1 else None


def _last_posts(rows: list[tuple[Role, Link, Record]]) -> set[int]:
    """The places of the thread links that stand alone in a board's row. They may lead to any page of their threads."""
    places = set()
    for place, (role, _, record) in enumerate(rows):
        if role == "index":
            inside = [
                link for its, link, _ in rows[place + 1 : place + 3] if its == "thread" and record.holds(link.element)
            ]
            if len(inside) == 1:
                places.add(inside[0].element.index)
    return places


def _has_own_folder(regex: str, profile: Profile) -> bool:
    """Whether a regex with no id still says more than 'something under the entry'."""
    fixed = regex.partition("[^")[0].replace("\\", "")
    return len(fixed.strip("/")) > len(locator(profile.entry).strip("/"))


def _row(profile: Profile, page: Page, role: Role, key: str, link: Link, record: Record, row: Advertised) -> Listed:
    document = page.document
    dates = [(when.resolve(document.fetched_at, profile.date_order, document.language), when) for when in row.dates]
    latest, when = max(((date, when) for date, when in dates if date), key=lambda pair: pair[0], default=(None, When()))
    posts = row.replies + 1 if row.posts is None and row.replies is not None else row.posts
    threads, posts = board_size(row) if role == "index" else (row.threads, posts)
    exact = when.has_time and not when.is_relative
    # The link to the last post, and its author, change with every reply. Views change without one.
    others = [document.absolute(element.get("href")) for element in page.layout.links_in(record)]
    signs = sorted(
        {locator(url) + url.partition("#")[2] for url in others if url and url != link.url and not is_action(url)}
    )
    signs += map(str, row.numbers) if posts is None and not exact else ()
    activity = f"{zlib.crc32(' '.join(signs).encode(errors='replace')):08x}" if signs else None
    in_row = (it for it in page.site_links if record.holds(it.element))
    within = _board_among(profile.patterns, in_row) if role == "thread" else None
    listed = Listed(key, link.url, link.label, True, within, threads, posts, latest, exact, activity, row.pinned)
    listed.counts = row.counts or None
    listed.label = labels_in(page, record).get(profile.board_label) if profile.board_label else None
    return listed
