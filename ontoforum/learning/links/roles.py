"""What a page's link groups are, as far as a forum's profile tells without a request."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from ontoforum.learning.itf.patterns import Patterns, Role
from ontoforum.learning.links.page_flipping import tokens_of
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.links.titles import block_of
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, locator, skeleton

GROUPS_CONSIDERED = 12
TAGS = re.compile(r"[/?&;=](?:tag(?:s|ged)?|labels?|keywords?)(?:[/=]|$)", re.IGNORECASE)
# A script with no id to go with it, as in stats.php or ?action=who, is one of the software's own pages.
FUNCTION_PAGE = re.compile(
    r"\.(?:php|cgi|pl|aspx?|jsp)(?:\?(?:[a-z_]+=[a-z_]+[&;]?)*)?$"
    r"|/(?:stat(?:istic)?s|(?:user|member)(?:s|_?list)|online|search|help|faq|rules|terms|privacy|calendar|credits)/?$"
)


def role_of(group: LinkGroup, patterns: Patterns) -> Role | None:
    """The role whose patterns most of the group's links match. If both do, the more exact pattern decides."""
    votes: Counter[Role] = Counter()
    for link in group.links:
        if role := patterns.role_of(link.url):
            votes[role] += 1
    role, count = votes.most_common(1)[0] if votes else (None, 0)
    return role if count >= 0.5 * len(group.links) else None


def is_listing(group: LinkGroup) -> bool:
    """Whether most of its rows have a date or a number, as those of boards and threads do."""
    return not group.in_margin and max(group.dated, group.counted) >= 0.5


def onward_groups(page: Page, profile: Profile) -> list[LinkGroup]:
    """The page's groups that may be its own lists.

    Left out are those that lead back to the entry or to this page, the menus and sidebars that the entry has too,
    and whatever only adds to the rows of threads, as tags and names do.
    """
    is_entry = address(page.url) == address(profile.entry)
    if is_entry:
        profile.entry_lists = [(it.place, {link.url for link in it.links}) for it in page.groups]
    groups = [
        it
        for it in page.groups
        if not _leads_back(it, page, profile) and (is_entry or not _is_on_entry_too(it, profile))
    ]
    for place, group in enumerate(groups[1:4], 1):
        if is_listing(group) and not group.jumps and role_of(group, profile.patterns) == "thread":
            outranking = groups[:place]
            if all(_follows_in_rows(it, group) and role_of(it, profile.patterns) != "thread" for it in outranking):
                return groups[place:]
    return groups


def _leads_back(group: LinkGroup, page: Page, profile: Profile) -> bool:
    """Whether it leads to the entry, to a board above, or to this very listing, of which this may be a later page."""
    own, back = locator(page.url), (address(profile.entry), address(page.url))
    board = profile.patterns.board_within(page.url)
    is_list = len(group.links) > 1 and min(group.dated, group.counted) >= 0.5
    if board and not is_list and all(_is_view_of_board(link.url, board, profile.patterns) for link in group.links):
        return True
    if len(group.links) == 1:
        url, patterns = group.links[0].url, profile.patterns
        is_first_page = patterns.is_flip(page.url, "index") and patterns.role_of(url) == "index"
        if (is_first_page and tokens_of(url) <= tokens_of(page.url)) or any(it.url == url for it in page.breadcrumbs):
            return True
    return all(address(link.url) in back or is_view_of(locator(link.url), own) for link in group.links)


def _is_view_of_board(url: str, board: str, patterns: Patterns) -> bool:
    """Whether a URL is the board's with another order or page. Until threads are known, it may be one of those."""
    return patterns.board_within(url) == board and patterns.role_of(url) != "thread" and bool(patterns.pages["thread"])


def _is_on_entry_too(group: LinkGroup, profile: Profile) -> bool:
    urls = {link.url for link in group.links}
    is_lone_row = len(urls) == 1 and role_of(group, profile.patterns)
    return (
        (group.counted < 0.5 or len(urls) == 1)
        and not is_lone_row
        and any(
            place == group.place and len(urls & others) > 0.6 * len(urls | others)
            for place, others in profile.entry_lists
        )
    )


def _follows_in_rows(group: LinkGroup, rows: LinkGroup) -> bool:
    around = ((rows.row_of(link.element), link.element) for link in group.links)
    return sum(row is not None and row.pivot.index < element.index for row, element in around) > 0.7 * len(group.links)


def is_column_of(group: LinkGroup, role: Role, rows: LinkGroup) -> bool:
    """Whether a group only adds to another's rows. Boards may have sub-boards there, but threads only tags."""
    if role == "thread" and TAGS.search(group.links[0].url):
        return True
    if group.place == rows.place:
        # Rows whose URLs are built differently stand in the same place. So do several links in one cell.
        is_in_each_row = len(group.links) >= 0.7 * len(rows.links) and _follows_in_rows(group, rows)
        return is_in_each_row or {block_of(it.element) for it in group.links} <= {
            block_of(it.element) for it in rows.links
        }
    inside = sum(rows.row_of(link.element) is not None for link in group.links)
    follows = group.links[0].element.index > rows.links[0].element.index
    is_in_rows = (
        follows
        and len(rows.links) > 1
        and inside > 0.7 * len(group.links)
        and skeleton(locator(group.links[0].url)) != skeleton(locator(rows.links[0].url))
    )
    return rows.surrounds(group) or (role == "thread" and is_in_rows)


def is_view_of(text: str, own: str) -> bool:
    """The same page with more parameters, such as a sort order."""
    (path, _, query), (own_path, _, own_query) = text.partition("?"), own.partition("?")
    fields, own_fields = (set(re.split("[&;]", part)) - {""} for part in (query, own_query))
    return path == own_path and own_fields < fields and (bool(own_fields) or not re.search(r"\d", query))


def is_kin(text: str, own: str, patterns: Patterns) -> bool:
    """Below this page, or in the folder of a known board or thread, as a deeper sub-board is."""
    entry = locator(patterns.entry).rpartition("/")[0] + "/"
    known = [own, *(example for rules in patterns.pages.values() for rule in rules for example in rule.examples)]
    folder = text.removeprefix(entry).partition("/")
    return bool(folder[2]) and any(it.removeprefix(entry).partition("/")[0] == folder[0] for it in known)


def lists_known_pages(page: Page, profile: Profile) -> bool:
    """Whether the page's main list is of the forum's boards or threads."""
    return any(_known_lists(page, profile))


def lists_threads(page: Page, profile: Profile) -> bool:
    """Whether the page's main list is of the forum's threads."""
    return page.kind != "thread" and any(role == "thread" for role in _known_lists(page, profile))


def _known_lists(page: Page, profile: Profile) -> Iterator[Role]:
    for rank, group in enumerate(page.groups[:GROUPS_CONSIDERED]):
        if role := role_of(group, profile.patterns):
            is_placed = group.place in profile.places[role] and not group.jumps and not group.in_margin
            is_bare_list = (
                rank == 0
                and len(group.links) > 1
                and not (group.jumps or group.in_margin)
                and profile.patterns.id_in(group.links[0].url, role)
            )
            if is_placed or (rank < 2 and (is_listing(group) or is_bare_list) and group.people < 0.5):
                yield role
