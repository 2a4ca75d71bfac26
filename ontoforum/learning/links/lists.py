"""Which of a page's link groups are its own lists of boards and threads, by a forum's profile and with no request."""

from __future__ import annotations

import re

from ontoforum.learning.itf.patterns import Role
from ontoforum.learning.links.board_rows import board_size, read_board_rows
from ontoforum.learning.links.page_flipping import tokens_of
from ontoforum.learning.links.trees import flattened
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.links.titles import block_of
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, locator

Lists = list[tuple[Role, LinkGroup]]
TAGS = re.compile(r"[/?&;=](?:tag(?:s|ged)?|labels?|keywords?)(?:[/=]|$)", re.IGNORECASE)
PROFILES = re.compile(r"[/?](?:u|users?|members?|profiles?|people|authors?)/")
# A script with no id to go with it, as in stats.php or ?action=who, is one of the software's own pages.
FUNCTION_PAGE = re.compile(
    r"\.(?:php|cgi|pl|aspx?|jsp)(?:\?(?:[a-z_]+=[a-z_]+[&;]?)*)?$"
    r"|/(?:stat(?:istic)?s|(?:user|member)(?:s|_?list)|online|search|help|faq|rules|terms|privacy|calendar|credits)/?$"
)


def role_of(group: LinkGroup, profile: Profile) -> Role | None:
    return profile.patterns.role_of_most([link.url for link in group.links])


def is_listing(group: LinkGroup) -> bool:
    """Whether most of its rows have a date or a number, as those of boards and threads do."""
    return not group.in_margin and max(group.dated, group.counted) >= 0.5


def main_lists(profile: Profile, page: Page, by_counts: bool = False) -> Lists:
    """The groups whose links are the titles of this page's own boards and threads.

    `by_counts` takes in the boards that no regex has, as when their pages failed during learning.
    """
    lists: Lists = []
    for rank, group in enumerate(own_groups(page, profile)):
        if (role := role_of(group, profile)) and _is_list(profile, page, group, role, lists, is_top=rank == 0):
            lists.append((role, group))
        elif by_counts and not (role or profile.edited) and _counts_boards(profile, page, group, lists):
            lists.append(("index", group))
    return lists


def _counts_boards(profile: Profile, page: Page, group: LinkGroup, lists: Lists) -> bool:
    """Whether a group stands where boards may, and has a row with a board's counts that are its own."""
    is_placed = group.place in (*profile.places["index"], *(it.place for role, it in lists if role == "index"))
    # A box of statistics has such counts too, but stands beside the page's lists, and not around them.
    is_only = group is page.groups[0] and all(group.row_of(link.element) for _, it in lists for link in it.links)
    if not (is_placed or is_only) or TAGS.search(group.links[0].url):
        return False
    is_plain = is_placed and group.place not in profile.places["thread"]  # so that bare numbers will do
    # A category's heading or a member's name may stand in the row of a likelier title.
    titles = [link.element for _, it in lists if it.score > group.score for link in it.links]
    return any(
        (row.threads or (is_plain and any(board_size(row)))) and not any(map(record.holds, titles))
        for record, row in read_board_rows(profile.patterns, page, group)
    )


def _is_list(profile: Profile, page: Page, group: LinkGroup, role: Role, lists: Lists, is_top: bool) -> bool:
    """It is if it stands where such lists do. Elsewhere it needs the look of rows, or a regex with an id."""
    rule, kin = profile.patterns.rule_for(group.links[0].url, role), [it for its, it in lists if its == role]
    is_exact, is_kin = profile.edited or bool(rule and not rule.is_vague), any(_is_same_list(group, it) for it in kin)
    is_placed = group.place in profile.places[role]
    if (kin and is_on_threads_too(group, profile)) or (group.people >= 0.5 and _are_profiles(group, role, profile)):
        return False
    if not (is_exact or is_placed) and any(FUNCTION_PAGE.search(locator(link.url)) for link in group.links):
        return False  # a regex with no id matches the menu too
    if group.in_margin:  # some entries have their boards in a menu, and nowhere else
        return not lists and (is_placed or (is_top and is_exact)) and address(page.url) == address(profile.entry)
    if any(is_column_of(group, *other) for other in lists):
        return is_kin and group.people < (0.5 if is_exact else 0.1)
    is_titled = is_placed or ((is_top or group.people < 0.5) and (is_listing(group) or (is_top and is_exact)))
    return is_kin or (is_titled and not (role == "thread" and _is_aside(group, lists, page)))


def _is_same_list(group: LinkGroup, other: LinkGroup) -> bool:
    """The lines of a tree stand in one list at any depth."""
    is_in_tree = (flattened(group.place), group.shape) == (flattened(other.place), other.shape)
    return group.place == other.place or is_in_tree


def _are_profiles(group: LinkGroup, role: Role, profile: Profile) -> bool:
    """Where a regex leaves the board's folder open, /member/7-ann matches it as well as /cars/7-brakes."""
    examples = [example for rule in profile.patterns.pages[role] for example in rule.examples]
    is_own, *known = (bool(PROFILES.search(text)) for text in (locator(group.links[0].url), *examples))
    return is_own and not all(known)


def _is_aside(group: LinkGroup, lists: Lists, page: Page) -> bool:
    """A box of recent threads after the main list is no part of it; pinned threads before it are."""
    earlier = [(role, it) for role, it in lists if it.links[-1].element.index < group.links[0].element.index]
    return group.counted < 0.5 and any(it.counted >= 0.5 or role == "thread" or not page.pager for role, it in earlier)


def own_groups(page: Page, profile: Profile) -> list[LinkGroup]:
    """The page's groups without those that lead back or that the entry has too, the likeliest lists first."""
    is_entry = address(page.url) == address(profile.entry)
    if is_entry:
        profile.entry_lists = [(it.place, {link.url for link in it.links}) for it in page.groups]
    groups = [it for it in page.groups if not _leads_back(it, page, profile)]
    groups = [it for it in groups if is_entry or not _is_in_frame(it, profile.entry_lists, profile)]
    places = {place for some in profile.places.values() for place in some}
    return sorted(groups, key=lambda it: (is_on_threads_too(it, profile), it.in_margin or it.place not in places))


def _leads_back(group: LinkGroup, page: Page, profile: Profile) -> bool:
    """Whether it leads to the entry, to a board above, or to this very listing, of which this may be a later page."""
    patterns, own = profile.patterns, locator(page.url)
    crumbs = [it.url for it in page.breadcrumbs if len(group.links) < 3 and patterns.role_of(it.url) != "thread"]
    back = set(map(address, (profile.entry, page.url, *crumbs)))
    is_list = len(group.links) > 1 and min(group.dated, group.counted) >= 0.5
    # Until threads are known, a link with the board's id may be one of those.
    board = patterns.board_within(page.url) if patterns.pages["thread"] and not is_list else None

    def leads_back(url: str) -> bool:
        role = patterns.role_of(url)
        is_view = is_view_of(locator(url), own) or (board and role != "thread" and patterns.board_within(url) == board)
        is_first_page = role == "index" and tokens_of(url) <= tokens_of(page.url) and patterns.is_flip(page.url, role)
        return any((address(url) in back, is_view, is_first_page))

    return all(leads_back(link.url) for link in group.links)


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
    if role == "index":
        return rows.surrounds(group)
    # What stands first in each row has the titles, and the threads beside it are the rows' last posts.
    follows = _follows_in_rows(group, rows)
    return (follows and len(rows.links) > 1 and group.shape != rows.shape) or (
        (follows or group.recurs) and rows.surrounds(group)
    )


def is_view_of(text: str, own: str) -> bool:
    """The same page with more parameters, such as a sort order."""
    (path, _, query), (own_path, _, own_query) = text.partition("?"), own.partition("?")
    fields, own_fields = (set(re.split("[&;]", part)) - {""} for part in (query, own_query))
    return path == own_path and own_fields < fields and (bool(own_fields) or not re.search(r"\d", query))
