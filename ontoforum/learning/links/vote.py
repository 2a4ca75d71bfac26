"""Learning which of a listing's link groups lead to boards and which to threads, by a vote among a few targets."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Generator
from typing import TypeVar

from ontoforum.learning.itf.generalise import generalise
from ontoforum.learning.itf.patterns import ROLES, Patterns, Role
from ontoforum.learning.profile import Profile
from ontoforum.pages.classifier.model import KINDS, Kind
from ontoforum.pages.document import letters
from ontoforum.pages.links.groups import Link, LinkGroup
from ontoforum.pages.links.row_counts import read_row_counts
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, locator, skeleton

T = TypeVar("T")
# A piece of learning yields each URL that it wants, and is sent the page, or None if there is none.
Learning = Generator[str, Page | None, T]

GROUPS_CONSIDERED = 12
TRIALS_A_PAGE = 4
MOST_VOTERS = 5
DECISIVE_LEAD = 1.2  # in summed chances, so at least two pages have to agree
# A script with no id to go with it, as in stats.php or ?action=who, is one of the software's own pages.
FUNCTION_PAGE = re.compile(r"\.(?:php|cgi|pl|aspx?|jsp)(?:\?(?:[a-z_]+=[a-z_]+[&;]?)*)?$")


def role_of(group: LinkGroup, patterns: Patterns) -> Role | None:
    """The role whose patterns most of the group's links match. If both do, the more exact pattern decides."""
    votes: Counter[Role] = Counter()
    for link in group.links:
        if role := role_of_url(link.url, patterns):
            votes[role] += 1
    role, count = votes.most_common(1)[0] if votes else (None, 0)
    return role if count >= 0.5 * len(group.links) else None


def role_of_url(url: str, patterns: Patterns) -> Role | None:
    rules = {role: rule for role in ROLES if (rule := patterns.rule_for(url, role))}
    return min(rules, key=lambda role: (rules[role].regex.count("[^"), role == "index"), default=None)


def learn_link_groups(
    profile: Profile, page: Page, may_fetch: Callable[[Link], bool], boards_only: bool = False
) -> Learning[None]:
    """Extend the patterns until they explain the page's lists. With `boards_only`, stop at a list of boards."""
    if profile.edited:
        return
    patterns = profile.patterns
    explained: list[LinkGroup] = []
    trials = 0
    groups = page.groups[:GROUPS_CONSIDERED]
    groups.sort(key=lambda group: any(_is_category_of(group, other) for other in page.groups[:4]))
    for group in groups:
        if any(other.surrounds(group) for other in explained):
            continue
        if group.people > 0.5 and group is not page.groups[0]:
            continue
        role = role_of(group, patterns)
        if role is None and trials < TRIALS_A_PAGE and _deserves_trial(profile, page, group, explained):
            trials += 1
            role = yield from _trial(profile, page, group, may_fetch, leading=group is groups[0])
        if role and (is_listing(group) or not explained) and not (group.jumps and explained):
            explained.append(group)
            if any(not patterns.rule_for(link.url, role) for link in group.links) or _ids_collide(
                patterns, group, role
            ):
                patterns.learn(role, [link.url for link in group.links])
            if role == "index":
                patterns.note_boards(link.url for link in group.links)
            if boards_only and role == "index":
                return


def learn_from_breadcrumbs(profile: Profile, page: Page, is_excluded: Callable[[str, str], bool]) -> Learning[None]:
    """A thread's breadcrumbs lead to its board, also where the entry lists no boards or a sub-board was missed."""
    patterns = profile.patterns
    names = [address(crumb.url) for crumb in page.breadcrumbs]
    if profile.edited or address(profile.entry) not in names:
        return
    title = letters(page.document.heading)
    below = [
        crumb for crumb in page.breadcrumbs[names.index(address(profile.entry)) + 1 :] if letters(crumb.label) != title
    ]
    if patterns.pages["index"] and not any(patterns.rule_for(crumb.url, "index") for crumb in below[:-1]):
        return
    for crumb in below[-1:]:
        name = f"{skeleton(locator(crumb.url))} in the breadcrumbs"
        if name not in profile.ignored and not patterns.allows(crumb.url) and not is_excluded(crumb.label, crumb.url):
            target = yield crumb.url
            if target and target.groups and role_of(target.groups[0], patterns) == "thread":
                patterns.learn("index", [crumb.url])
            elif target:
                profile.ignored.append(name)


def is_listing(group: LinkGroup) -> bool:
    return not group.in_margin and max(group.dated, group.counted) >= 0.5


def _ids_collide(patterns: Patterns, group: LinkGroup, role: Role) -> bool:
    return len({patterns.key(link.url, role) for link in group.links}) < len({link.label for link in group.links})


def _deserves_trial(profile: Profile, page: Page, group: LinkGroup, explained: list[LinkGroup]) -> bool:
    """A site is full of lists, of members, statistics and search results, and some of them even lead to threads."""
    patterns = profile.patterns
    own = locator(page.url)
    texts = [locator(link.url) for link in group.links]
    is_this_page = all(text == own or _is_view_of(text, own) for text in texts)
    if is_this_page or _name_of(profile, group) in profile.ignored:
        return False
    if any(_heads(group, other) for other in explained if role_of(other, patterns) == "index"):
        return False
    has_list = explained or any(is_listing(it) and role_of(it, patterns) for it in page.groups[:4])
    if not has_list and not patterns.pages["thread"] and page.chances["index"] > 0.3:
        return group is page.groups[0] or (is_listing(group) and not group.jumps)
    if not is_listing(group) or group.jumps or any(map(FUNCTION_PAGE.search, texts)):
        return False
    lacks_a_role = not all(patterns.pages.values())
    return not has_list or lacks_a_role or len(texts) > 2 or _is_kin(texts[0], own, patterns)


def _is_view_of(text: str, own: str) -> bool:
    """The same page with more parameters, such as a sort order."""
    (path, _, query), (own_path, _, own_query) = text.partition("?"), own.partition("?")
    fields, own_fields = (set(re.split("[&;]", part)) - {""} for part in (query, own_query))
    return path == own_path and own_fields < fields and (bool(own_fields) or not re.search(r"\d", query))


def _heads(group: LinkGroup, other: LinkGroup) -> bool:
    """Whether the links are the headings of categories whose boards are right below them."""
    return all(any(row.holds(link.element) for link in other.links) for row in group.rows)


def _is_category_of(group: LinkGroup, other: LinkGroup) -> bool:
    """A category's page may have only a board or two, and so shows less well what it is than its boards do."""
    is_longer_list = len(other.links) > len(group.links) and is_listing(other) and other.people < 0.5
    return is_longer_list and _heads(group, other) and not group.surrounds(other)


def _is_kin(text: str, own: str, patterns: Patterns) -> bool:
    """Below this page, or in the folder of a known board or thread, as a deeper sub-board is."""
    entry = locator(patterns.entry).rpartition("/")[0] + "/"
    known = [own, *(example for rules in patterns.pages.values() for rule in rules for example in rule.examples)]
    folder = text.removeprefix(entry).partition("/")
    return bool(folder[2]) and any(it.removeprefix(entry).partition("/")[0] == folder[0] for it in known)


def _name_of(profile: Profile, group: LinkGroup) -> str:
    texts = [locator(link.url) for link in group.links]
    shape = skeleton(texts[0]) if len(texts) < 2 else generalise(texts, locator(profile.entry))
    return f"{shape} at {group.place[-40:]}"


def _trial(
    profile: Profile, page: Page, group: LinkGroup, may_fetch: Callable[[Link], bool], leading: bool
) -> Learning[Role | None]:
    votes = dict.fromkeys(KINDS, 0.0)
    patterns, voters = profile.patterns, 0
    tried = _voters(page, group, may_fetch)
    for link in tried:
        target = yield link.url
        if target is None or address(target.url) == address(page.url):
            continue
        voters += 1
        if (
            not (leading and group.counted)
            and not patterns.rule_for(link.url, "thread")
            and _is_known_thread(patterns, target, link.url)
        ):
            votes["other"] += DECISIVE_LEAD
        else:
            for kind, chance in _chances(profile, target, leading).items():
                # An empty board looks like no listing, so the page's main list gets the benefit of the doubt.
                votes[kind] += chance * (0.35 if kind == "other" and leading and is_listing(group) else 1)
        first, second, _ = sorted(votes, key=votes.__getitem__, reverse=True)
        if votes[first] - votes[second] >= (0.7 if first == "other" and not leading else DECISIVE_LEAD):
            break
    if not voters and (leading or not tried):
        return None  # the pages may only have failed this once
    winner = max(votes, key=votes.__getitem__) if voters else "other"
    if winner == "other":
        profile.ignored.append(_name_of(profile, group))
        return None
    return winner


def _voters(page: Page, group: LinkGroup, may_fetch: Callable[[Link], bool]) -> list[Link]:
    """The fullest boards and the longest threads show best what they are."""
    sizes = [
        max(row.threads or 0, row.posts or 0, row.replies or 0) or min(row.numbers, default=0)
        for row in read_row_counts(page.layout, group.rows)
    ]
    ranked = sorted(zip(sizes, group.links, strict=True), key=lambda pair: -min(pair[0], 3))
    return [link for _, link in ranked if may_fetch(link)][:MOST_VOTERS]


def lists_known_pages(page: Page, patterns: Patterns) -> bool:
    """Whether the page's main list is of the forum's boards or threads."""
    return any(is_listing(group) and group.people < 0.5 and role_of(group, patterns) for group in page.groups[:2])


def _chances(profile: Profile, page: Page, leading: bool) -> dict[Kind, float]:
    """What the forum has already shown outweighs the classifier."""
    chances = page.chances
    if profile.template and profile.template.locate(page.document):
        return {"thread": 1.0} if chances["thread"] > 0.05 else chances
    if (profile.template or chances["thread"] < 0.8) and lists_known_pages(page, profile.patterns):
        return {"index": 0.8} if chances["index"] > 0.05 else chances
    top = page.groups[0] if page.groups else None
    if leading and top and top.dated > 0.8 and len(top.links) > 3 and top.people < 0.5 and not top.in_margin:
        # Without counts, a board looks much like any other list, but the forum's main list has led here.
        chances = chances | {"index": chances["index"] + chances["other"], "other": 0.0}
    # A main list that leads to pages which the template does not fit means a new theme. A lesser list means a blog.
    doubt = 0.7 * chances["thread"] if profile.template and not leading else 0.0
    return {"index": chances["index"], "thread": chances["thread"] - doubt, "other": chances["other"] + doubt}


def _is_known_thread(patterns: Patterns, page: Page, asked: str) -> bool:
    """Whether the link to it was just another way to a thread that has a proper URL, as one to its last post is."""
    if patterns.rule_for(page.url, "thread") or patterns.is_flip(page.url, "thread"):
        return True
    title, canonical = letters(page.document.heading), page.document.canonical
    selves = [it.url for it in page.links if title and letters(it.label) == title]
    if address(page.url) == address(asked):
        selves = [url for url in selves if not _is_short_for(url, asked, patterns)]
    return page.kind == "thread" and any(url and patterns.rule_for(url, "thread") for url in (canonical, *selves))


def _is_short_for(known: str, asked: str, patterns: Patterns) -> bool:
    """A box of recent threads may link by id alone, and be met before the boards' own lists with their slugs."""
    short, full = locator(known), locator(asked)
    is_variant = full.startswith(short.rstrip("/")) or _is_view_of(full, short)
    return patterns.id_in(known, "thread") in re.findall(r"\d+", full) and len(full) > len(short) and not is_variant
