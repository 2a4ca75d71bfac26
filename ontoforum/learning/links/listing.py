"""Reading a listing by a forum's patterns: its boards and threads, with what their rows advertise."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field

from ontoforum.learning.extractor import Extractor
from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.links.vote import is_listing, role_of, role_of_url
from ontoforum.learning.profile import Profile
from ontoforum.pages.layout.date_spans import When
from ontoforum.pages.layout.records import Record
from ontoforum.pages.links.groups import Link, LinkGroup
from ontoforum.pages.links.row_counts import Advertised, read_row_counts
from ontoforum.pages.page import Page
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import locator, repeats_itself


@dataclass(slots=True, eq=False)
class Listed:
    """A board or a thread as a listing shows it."""

    key: str
    url: str
    title: str
    is_row: bool = False
    within: str | None = None  # the board in whose row it stands
    threads: int | None = None
    posts: int | None = None
    latest: str | None = None
    is_dated_exactly: bool = False  # to the minute, and not counted back from now
    activity: str | None = None
    pinned: bool = False


@dataclass(slots=True)
class Listing:
    """The boards and threads on one page."""

    boards: list[Listed] = field(default_factory=list)
    threads: list[Listed] = field(default_factory=list)
    other_boards: list[Listed] = field(default_factory=list)  # mentioned, but not as rows of a list
    other_threads: list[Listed] = field(default_factory=list)
    thread_pagers: set[str] = field(default_factory=set)  # links in rows, which page threads and not this listing
    unmatched: int = 0


def read_listing(profile: Profile, page: Page, extractor: Extractor) -> Listing:
    patterns = profile.patterns
    lists = _main_lists(profile, page)
    listing = Listing()
    taken: set[tuple[Role, str]] = set()
    advertised = {id(group): read_row_counts(page.layout, group.rows) for _, group in lists}
    shown = [when for rows in advertised.values() for row in rows for when in row.dates]
    extractor.note_dates(
        [date for when in shown for date in (when.words, when.tooltip) if date], page.document.language
    )
    rows = [
        (role, link, record, row)
        for role, group in lists
        for link, record, row in zip(group.links, group.rows, advertised[id(group)], strict=True)
        if patterns.rule_for(link.url, role) and not repeats_itself(link.url)
    ]
    rows.sort(key=lambda entry: entry[1].element.index)
    last_posts = _last_posts([entry[:3] for entry in rows])
    rows = [entry for entry in rows if entry[1].element.index not in last_posts]
    for role, link, record, row in rows:
        key = patterns.key(link.url, role)
        if (role, key) not in taken:
            taken.add((role, key))
            listed = _row(profile, page, role, key, link, record, row)
            (listing.boards if role == "index" else listing.threads).append(listed)
    board_rows = [(record, patterns.key(link.url, role)) for role, link, record, _ in rows if role == "index"]
    people = {link.url for group in page.groups if group.people > 0.5 for link in group.links}
    unmatched = set()
    for link in page.links:
        kind = role_of_url(link.url, patterns)
        rule = patterns.rule_for(link.url, kind) if kind else None
        if not kind or not rule or repeats_itself(link.url):
            unmatched.add(link.url)
        elif (kind, key := patterns.key(link.url, kind)) not in taken and not patterns.is_flip(link.url, kind):
            within = next((board for record, board in board_rows if record.holds(link.element)), None)
            is_sure = not rule.is_vague or (within and kind == "index") or _has_own_folder(rule.regex, profile)
            if profile.edited or (is_sure and link.url not in people):
                taken.add((kind, key))
                others = listing.other_boards if kind == "index" else listing.other_threads
                others.append(Listed(key, link.url, link.label, within=within))
    listing.unmatched = len(unmatched)
    records = [record for role, _, record, _ in rows if role == "thread"]
    inside = {link.node.mem_id for record in records for link in page.layout.links_in(record)}
    listing.thread_pagers = {link.url for link in page.pager if link.node.mem_id in inside}
    listing.thread_pagers -= {link.url for link in page.pager if link.node.mem_id not in inside}
    return listing


def _main_lists(profile: Profile, page: Page) -> list[tuple[Role, LinkGroup]]:
    """The groups whose links are the titles of this page's own boards and threads."""
    lists: list[tuple[Role, LinkGroup]] = []
    for group in page.groups:
        is_top = group is page.groups[0]
        role = role_of(group, profile.patterns) if is_top or group.people < 0.5 else None
        rule = role and profile.patterns.rule_for(group.links[0].url, role)
        if role is None:
            continue
        is_exact = rule is not None and not rule.is_vague
        is_kin = any(group.place == other.place and role == its_role for its_role, other in lists)
        stands_alone = not any(other.surrounds(group) for _, other in lists)
        # The best group of an empty board is its menu, and a vague pattern matches that too.
        is_list = is_listing(group) or (is_top and (is_exact or profile.edited or page.chances["index"] > 0.5))
        if (is_kin and (stands_alone or is_exact or group.people < 0.1)) or (
            stands_alone and is_list and not _is_aside(group, role, lists, page)
        ):
            lists.append((role, group))
    return lists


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


def _is_aside(group: LinkGroup, role: Role, lists: list[tuple[Role, LinkGroup]], page: Page) -> bool:
    """A box of recent threads after the main list is no part of it; pinned threads before it are."""
    if role != "thread" or group.in_margin:
        return group.in_margin and page.chances["index"] < 0.9
    first = group.links[0].element.index
    earlier = [other for _, other in lists if other.links[-1].element.index < first]
    return (
        bool(earlier)
        and group.counted < 0.5
        and (any(other.counted >= 0.5 for other in earlier) or not page.pager or any(it == "thread" for it, _ in lists))
    )


def _has_own_folder(regex: str, profile: Profile) -> bool:
    """Whether a regex with no id still says more than 'something under the entry'."""
    fixed = regex.partition("[^")[0].replace("\\", "")
    return len(fixed.strip("/")) > len(locator(profile.entry).strip("/"))


def _row(profile: Profile, page: Page, role: Role, key: str, link: Link, record: Record, row: Advertised) -> Listed:
    document = page.document
    dates = [(when.resolve(document.fetched_at, profile.date_order, document.language), when) for when in row.dates]
    latest, when = max(((date, when) for date, when in dates if date), key=lambda pair: pair[0], default=(None, When()))
    posts = row.posts
    if posts is None and row.replies is not None:
        posts = row.replies + (1 if role == "thread" else row.threads or 0)
    threads = row.threads
    if role == "index" and threads is None and posts is None and len(row.numbers) == 2:
        threads, posts = sorted(row.numbers)
    exact = when.has_time and not when.is_relative
    # The link to the last post, and its author, change with every reply. Views change without one.
    others = [document.absolute(element.get("href")) for element in page.layout.links_in(record)]
    signs = sorted(
        {locator(url) + url.partition("#")[2] for url in others if url and url != link.url and not is_action(url)}
    )
    signs += map(str, row.numbers) if posts is None and not exact else ()
    activity = f"{zlib.crc32(' '.join(signs).encode(errors='replace')):08x}" if signs else None
    return Listed(key, link.url, link.label, True, None, threads, posts, latest, exact, activity, row.pinned)
