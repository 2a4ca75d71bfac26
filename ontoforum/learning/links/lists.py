"""Which of a page's link groups are its own lists of boards and threads, by a forum's profile and with no request."""

from __future__ import annotations

import re

from ontoforum.learning.itf.patterns import ROLES, Patterns, Role
from ontoforum.learning.links.page_flipping import tokens_of
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.links.titles import block_of
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, locator, skeleton

Lists = list[tuple[Role, LinkGroup]]
TAGS = re.compile(r"[/?&;=](?:tag(?:s|ged)?|labels?|keywords?)(?:[/=]|$)", re.IGNORECASE)
PROFILES = re.compile(r"[/?](?:u|users?|members?|profiles?|people|authors?)/")
# A script with no id to go with it, as in stats.php or ?action=who, is one of the software's own pages.
FUNCTION_PAGE = re.compile(
    r"\.(?:php|cgi|pl|aspx?|jsp)(?:\?(?:[a-z_]+=[a-z_]+[&;]?)*)?$"
    r"|/(?:stat(?:istic)?s|(?:user|member)(?:s|_?list)|online|search|help|faq|rules|terms|privacy|calendar|credits)/?$"
)


def role_of(group: LinkGroup, profile: Profile) -> Role | None:
    """The role whose patterns most of the group's links match. If both do, its place decides, or the more exact one."""
    placed = [role for role in ROLES if group.place in profile.places[role]]
    role = profile.patterns.role_of_most([link.url for link in group.links])
    rules = [profile.patterns.rule_for(group.links[0].url, it) for it in ROLES] if len(placed) == 1 else [None]
    return placed[0] if role and len({rule and rule.looseness for rule in rules}) == 1 and all(rules) else role


def is_listing(group: LinkGroup) -> bool:
    """Whether most of its rows have a date or a number, as those of boards and threads do."""
    return not group.in_margin and max(group.dated, group.counted) >= 0.5


def main_lists(profile: Profile, page: Page) -> Lists:
    """The groups whose links are the titles of this page's own boards and threads."""
    lists: Lists = []
    groups, above = own_groups(page, profile), {crumb.url for crumb in page.breadcrumbs}
    is_entry = address(page.url) == address(profile.entry)
    for group in groups:
        if not (role := role_of(group, profile)):
            continue
        if (
            role == "index"
            and all(it.url in above or FUNCTION_PAGE.search(locator(it.url)) for it in group.links)
            and len(group.links) < 3
        ):
            continue
        if is_on_threads_too(group, profile) and any(its == role for its, _ in lists):
            continue
        is_top = group is groups[0]
        is_kin = (is_listing(group) or not group.in_margin) and any(
            group.place == other.place and role == its_role for its_role, other in lists
        )
        is_placed = group.place in profile.places[role] and (not group.in_margin or (is_entry and not lists))
        may_be_titles = (is_top or is_placed or (is_kin and role == "index")) and not _are_profiles(
            group, role, profile
        )
        if group.people >= 0.5 and not may_be_titles:
            continue
        rule = profile.patterns.rule_for(group.links[0].url, role)
        is_exact = rule is not None and not rule.is_vague
        stands_alone = not any(is_column_of(group, *other) for other in lists)
        # The best group of an empty board is its menu, and a vague pattern matches that too.
        is_list = is_listing(group) or (is_top and (is_exact or profile.edited or page.chances["index"] > 0.5))
        has_taught = rule is not None and locator(group.links[0].url) in rule.examples
        is_list |= is_placed and (is_exact or len(group.links) == 1 or is_top or has_taught)
        if (is_kin and (stands_alone or is_exact or group.people < 0.1)) or (
            stands_alone and is_list and ((is_placed and group.in_margin) or not _is_aside(group, role, lists, page))
        ):
            lists.append((role, group))
    boards = [group for role, group in lists if role == "index" and not group.recurs]
    return sorted(lists, key=lambda it: it[0] == "thread" and any(_is_last_posts(it[1], some) for some in boards))


def _is_last_posts(group: LinkGroup, boards: LinkGroup) -> bool:
    return any(row.pivot.index < it.element.index < row.end for row in boards.rows for it in group.links[:1]) and all(
        sum(row.holds(it.element) for it in group.links) < 2 for row in boards.rows
    )


def _are_profiles(group: LinkGroup, role: Role, profile: Profile) -> bool:
    """Where a regex leaves the board's folder open, /member/7-ann matches it as well as /cars/7-brakes."""
    examples = [example for rule in profile.patterns.pages[role] for example in rule.examples]
    is_own, *known = (bool(PROFILES.search(text)) for text in (locator(group.links[0].url), *examples))
    return is_own and not all(known)


def _is_aside(group: LinkGroup, role: Role, lists: Lists, page: Page) -> bool:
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


def own_groups(page: Page, profile: Profile) -> list[LinkGroup]:
    """The page's groups that may be its own lists.

    Left out are those that lead back to the entry or to this page, the menus and sidebars that the entry has too,
    and whatever only adds to the rows of threads, as tags and names do.
    """
    is_entry = address(page.url) == address(profile.entry)
    if is_entry:
        profile.entry_lists = [(it.place, {link.url for link in it.links}) for it in page.groups]
    groups = [it for it in page.groups if not _leads_back(it, page, profile)]
    groups = [it for it in groups if is_entry or not _is_in_frame(it, profile.entry_lists, profile)]
    groups.sort(key=lambda it: is_on_threads_too(it, profile))
    for place, group in enumerate(groups[1:4], 1):
        if is_listing(group) and not group.jumps and role_of(group, profile) == "thread":
            outranking = groups[:place]
            if all(_follows_in_rows(it, group) and role_of(it, profile) != "thread" for it in outranking):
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


def is_on_threads_too(group: LinkGroup, profile: Profile) -> bool:
    """Whether a thread's page has the same links in the same place, as it has a menu or a sidebar."""
    return _is_in_frame(group, profile.thread_lists, profile)


def _is_in_frame(group: LinkGroup, others: list[tuple[str, set[str]]], profile: Profile) -> bool:
    urls = {link.url for link in group.links}
    is_lone_row = len(urls) == 1 and (role := role_of(group, profile)) and group.place in profile.places[role]
    return (
        (group.counted < 0.5 or len(urls) == 1)
        and not is_lone_row
        and any(place == group.place and len(urls & its) > 0.6 * len(urls | its) for place, its in others)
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
    if not group.recurs and not _follows_in_rows(group, rows) and role == "thread":
        return False  # it has the titles, and the others are the rows' last posts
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
