"""Choosing between two pages that may be a forum's entry, by how much of the forum each leads to."""

from ontoforum.learning.entry import Candidate
from ontoforum.learning.links.listing import main_lists
from ontoforum.learning.links.roles import is_listing
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.row_counts import read_row_counts
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address

THREADS_IN_A_BOARD = 20  # taken for one that gives no count


def may_reach_further(candidate: Candidate, best: Candidate, profile: Profile) -> bool:
    """Whether a page is worth requests, when `best` is known to lead to boards or threads by this profile."""
    page = candidate.page
    if best.is_above(candidate) and profile.patterns.role_of(candidate.url):
        return False
    if candidate.looks_like_listing and not best.looks_like_listing and not profile.patterns.pages["index"]:
        return True
    lists = [it for place, it in enumerate(page.groups[:4]) if len(it.links) > 1 and (is_listing(it) or place < 2)]
    if candidate.is_above(best) and any(
        address(link.url) in (*best.names, *best.trail[1:]) for it in lists for link in it.links if not it.in_margin
    ):
        return True
    folder = address(best.url).rpartition("/")[0] + "/"
    if (
        folder.startswith(address(candidate.url))
        and folder != address(candidate.url)
        and not best.trail
        and any(address(link.url).startswith(folder) for it in lists for link in it.links if not it.in_margin)
    ):
        return True  # an archive's index leads into the folder of each month
    advertised = sum(
        row.threads + 1 for row in read_row_counts(page.layout, page.groups[0].rows) if row.threads is not None
    )
    return advertised > _reach(best.page, profile) or (
        candidate.looks_like_listing and bool(advertised) and not profile.patterns.pages["index"]
    )


def reaches_further(candidate: Candidate, its_profile: Profile, best: Candidate, profile: Profile) -> bool:
    """Whether the candidate is the better entry. A list of boards is, unless it leads to fewer threads."""
    has_boards, had_boards = (
        any(role == "index" for role, _ in main_lists(*it))
        for it in ((its_profile, candidate.page), (profile, best.page))
    )
    if (
        has_boards
        and candidate.is_above(best)
        and (not had_boards or its_profile.patterns.role_of(best.url) == "index")
    ):
        return True
    return _reach(candidate.page, its_profile) > _reach(best.page, profile)


def _reach(page: Page, profile: Profile) -> int:
    """About how many boards and threads a listing leads to."""
    pages = max((link.number or 2 for link in page.pager if link.strength > 1), default=1)
    reach = 0
    for role, group in main_lists(profile, page):
        if role == "thread":
            reach += len(group.links) * pages
        else:
            counts = [row.threads for row in read_row_counts(page.layout, group.rows)]
            reach += sum(1 + (THREADS_IN_A_BOARD if count is None else count) for count in counts)
    return reach
