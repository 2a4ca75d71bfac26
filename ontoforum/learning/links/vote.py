"""Learning which of a listing's link groups lead to boards and which to threads, by a vote among a few targets."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Generator
from difflib import SequenceMatcher
from typing import TypeVar

from ontoforum.learning.itf.generalise import generalise
from ontoforum.learning.itf.patterns import Patterns, Role
from ontoforum.learning.links.page_flipping import steps_from, tokens_of
from ontoforum.learning.links.roles import (
    FUNCTION_PAGE,
    GROUPS_CONSIDERED,
    TAGS,
    is_column_of,
    is_kin,
    is_listing,
    is_view_of,
    lists_known_pages,
    lists_threads,
    onward_groups,
    role_of,
)
from ontoforum.learning.links.trees import is_message
from ontoforum.learning.profile import Profile
from ontoforum.pages.classifier.model import KINDS, Kind
from ontoforum.pages.document import letters
from ontoforum.pages.layout.name_spans import leads_to_profile
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.links.row_counts import read_row_counts
from ontoforum.pages.links.titles import Link
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address, locator, shape_of, skeleton

T = TypeVar("T")
# A piece of learning yields each URL that it wants, and is sent the page, or None if there is none.
Learning = Generator[str, Page | None, T]
MayFetch = Callable[[Link], bool]

TRIALS_A_PAGE = 4
MOST_VOTERS = 5
DEEPEST = 2  # listings that do not look like one, between a page and its threads
PLACES_KEPT = 8
DECISIVE_LEAD = 1.2  # in summed chances, so at least two pages have to agree


def learn_link_groups(
    profile: Profile, page: Page, may_fetch: MayFetch, boards_only: bool = False, depth: int = 0
) -> Learning[None]:
    """Extend the patterns until they explain the page's lists. With `boards_only`, stop at a list of boards."""
    if profile.edited:
        return
    patterns = profile.patterns
    explained: list[tuple[Role, LinkGroup]] = []
    trials = 0
    groups = onward_groups(page, profile)[:GROUPS_CONSIDERED]
    groups.sort(key=lambda it: _sounds_like_no_list(it) or any(_is_category_of(it, other) for other in page.groups[:4]))
    has_list = any(is_listing(it) and role_of(it, patterns) for it in groups[:4])
    for group in groups:
        is_sibling = any(group.place == other.place for _, other in explained)
        if any(is_column_of(group, role, other) for role, other in explained):
            continue
        is_last_resort = not (explained or depth or patterns.pages["thread"]) and (not trials or is_listing(group))
        if group.people > 0.5 and not (
            is_last_resort or role_of(group, patterns) or (is_sibling and not _sounds_like_no_list(group))
        ):
            continue
        role, leading = role_of(group, patterns), not explained and (group is groups[0] or not patterns.pages["thread"])
        # A regex for boards may have grown wide enough to match threads, so a list in a new place has to prove itself.
        is_unproven = (
            role == "index" and leading and group.place not in profile.places["index"] and len(group.links) > 1
        )
        if is_unproven and not patterns.pages["thread"]:
            role = (yield from _trial(profile, page, group, may_fetch, leading, depth)) or role
            if role == "thread":
                patterns.narrow("index", [link.url for link in group.links])
        elif (
            role is None
            and trials < (1 if depth else TRIALS_A_PAGE)
            and _deserves_trial(profile, page, group, explained, has_list, group is groups[0])
        ):
            trials += 1
            role = yield from _trial(profile, page, group, may_fetch, leading, depth)
        if role and (is_listing(group) or is_sibling or not explained) and not (group.jumps and explained):
            learn_list(profile, group, role, is_main=not explained)
            explained.append((role, group))
            if (
                boards_only
                and role == "index"
                and not any(it.place == group.place and not role_of(it, patterns) for it in groups)
            ):
                return
    for role, group in explained[:1]:
        if role == "thread" and not patterns.pages["index"] and not depth:
            yield from _learn_boards_in_rows(profile, page, group, may_fetch)


def learn_list(profile: Profile, group: LinkGroup, role: Role, is_main: bool) -> None:
    """Take in that a group's links lead to boards, or to threads."""
    patterns, urls = profile.patterns, [link.url for link in group.links]
    if any(not patterns.rule_for(url, role) for url in urls) or _ids_collide(patterns, group, role):
        patterns.learn(role, urls)
    if role == "index":
        patterns.note_boards(urls)
    places = profile.places[role]
    if is_main and len(urls) > 1 and not (group.jumps or group.in_margin) and group.place not in places:
        places[:] = [*places[-PLACES_KEPT:], group.place]


def _learn_boards_in_rows(profile: Profile, page: Page, threads: LinkGroup, may_fetch: MayFetch) -> Learning[None]:
    """Where one list has all threads, each row may name its board: one link a row, and the same few again and again."""
    columns: defaultdict[tuple[str, str], list[Link]] = defaultdict(list)
    people = {link.url for group in page.groups if group.people > 0.5 for link in group.links}
    for link in page.links:
        if threads.row_of(link.element) and link.url not in people and not profile.patterns.allows(link.url):
            columns[link.place, skeleton(locator(link.url))].append(link)
    for column in columns.values():
        rows, urls = {threads.row_of(link.element) for link in column}, {link.url for link in column}
        name = f"{shape_of(column[0].url)} in rows"
        is_one_a_row = len(column) == len(rows) >= 0.8 * len(threads.rows) and len(urls) < len(rows)
        if is_one_a_row and name not in profile.ignored and not TAGS.search(column[0].url):
            for link in [link for link in column if may_fetch(link)][:1]:
                target = yield link.url
                if target and lists_threads(target, profile):
                    profile.patterns.learn("index", urls)
                    return
                profile.ignored.append(name)


def _ids_collide(patterns: Patterns, group: LinkGroup, role: Role) -> bool:
    return len({patterns.key(link.url, role) for link in group.links}) < len({link.label for link in group.links})


def _sounds_like_no_list(group: LinkGroup) -> bool:
    text = locator(group.links[0].url)
    return bool(TAGS.search(text)) or leads_to_profile(text.rstrip("/").rpartition("/")[0] or text)


def _deserves_trial(
    profile: Profile,
    page: Page,
    group: LinkGroup,
    explained: list[tuple[Role, LinkGroup]],
    has_list: bool,
    is_top: bool,
) -> bool:
    """Whether to try a group now. Those that are not stay among the unexplained links, which probes may take up."""
    patterns = profile.patterns
    texts = [locator(link.url) for link in group.links]
    if (
        _name_of(profile, group) in profile.ignored
        or f"{generalise(texts, locator(profile.entry))} as boards" in profile.ignored
    ):
        return False
    if any(_heads(group, other) for role, other in explained if role == "index" and other.place != group.place):
        return False
    if any(other.place == group.place for _, other in explained) and not group.jumps:
        return True
    has_list = has_list or bool(explained)
    if not has_list and (is_top or not patterns.pages["thread"]):
        is_first_lead = not any(patterns.pages.values()) and any(map(str.isdigit, texts[0]))
        is_likely = is_listing(group) or len(texts) > 1 or is_top or is_first_lead
        return is_likely and not group.in_margin and not group.jumps
    if not is_listing(group) or group.jumps or any(map(FUNCTION_PAGE.search, texts)) or TAGS.search(texts[0]):
        return False
    lacks_a_role = not all(patterns.pages.values())
    return not has_list or lacks_a_role or len(texts) > 2 or is_kin(texts[0], locator(page.url), patterns)


def _heads(group: LinkGroup, other: LinkGroup) -> bool:
    """Whether the links are the headings of categories whose boards are right below them."""
    return all(any(row.holds(link.element) for link in other.links) for row in group.rows)


def _is_category_of(group: LinkGroup, other: LinkGroup) -> bool:
    """A category's page may have only a board or two, and so shows less well what it is than its boards do."""
    is_longer_list = len(other.links) > len(group.links) and is_listing(other) and other.people < 0.5
    return is_longer_list and _heads(group, other) and not group.surrounds(other)


def _name_of(profile: Profile, group: LinkGroup) -> str:
    texts = [locator(link.url) for link in group.links]
    shape = skeleton(texts[0]) if len(texts) < 2 else generalise(texts, locator(profile.entry))
    return f"{shape} at {group.place[-40:]}"


def _trial(
    profile: Profile, page: Page, group: LinkGroup, may_fetch: MayFetch, leading: bool, depth: int
) -> Learning[Role | None]:
    """Fetch a few of the group's targets, and let what they are decide what the group is."""
    votes = dict.fromkeys(KINDS, 0.0)
    patterns, voters = profile.patterns, 0
    tried = _voters(page, group, may_fetch)
    for link in tried:
        target = yield link.url
        if target is None or address(target.url) == address(page.url) or _is_copy_of_entry(target, profile):
            continue
        if _is_further_page(link, target, page):
            profile.ignored.append(_name_of(profile, group))
            return None
        voters += 1
        if (
            leading
            and depth < DEEPEST
            and not patterns.pages["thread"]
            and max(target.chances["thread"], target.chances["index"]) < 0.5
        ):
            # A page that leads to threads is a listing, whatever it looks like.
            yield from learn_link_groups(profile, target, may_fetch, depth=depth + 1)
        if (
            not (leading and group.counted)
            and not patterns.rule_for(link.url, "thread")
            and is_known_thread(patterns, target, link.url)
        ):
            votes["other"] += DECISIVE_LEAD
        elif is_message(target, link, page):
            votes["thread"] += 1.0
        elif (
            all(patterns.pages.values())
            and not is_listing(group)
            and target.kind == "index"
            and not lists_known_pages(target, profile)
        ):
            votes["other"] += DECISIVE_LEAD  # it lists something else, such as articles or members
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


def _is_further_page(link: Link, target: Page, page: Page) -> bool:
    """Whether a link counts on from this listing's URL, to a listing with the same heading and not its own name."""
    own, name = (letters(it.document.heading or it.document.window_title) for it in (page, target))
    words = re.sub(r"\d", "", letters(link.label))
    is_counted_on = tokens_of(page.url) <= tokens_of(link.url) and (steps_from(page.url, link.url) or 0) > 0
    is_alike = bool(own) and name.startswith(own) and target.kind == page.kind
    is_named = bool(words) and words in letters(target.document.window_title) + name
    return is_counted_on and is_alike and not is_named and any(map(str.isdigit, link.label))


def _is_copy_of_entry(page: Page, profile: Profile) -> bool:
    """Whether it has all the entry's lists and no other, as after a switch of style or language."""
    lists = [(it.place, {link.url for link in it.links}) for it in page.groups if len(it.links) > 1]
    return bool(lists) and lists == [it for it in profile.entry_lists if len(it[1]) > 1]


def _voters(page: Page, group: LinkGroup, may_fetch: MayFetch) -> list[Link]:
    """The fullest boards and the longest threads show best what they are."""
    sizes = [
        max(row.threads or 0, row.posts or 0, row.replies or 0) or min(row.numbers, default=0)
        for row in read_row_counts(page.layout, group.rows)
    ]
    ranked = sorted(zip(sizes, group.links, strict=True), key=lambda pair: -min(pair[0], 3))
    return [link for _, link in ranked if may_fetch(link)][:MOST_VOTERS]


def _chances(profile: Profile, page: Page, leading: bool) -> dict[Kind, float]:
    """What the forum has already shown outweighs the classifier."""
    chances = page.chances
    if profile.template and profile.template.locate(page.document):
        return {"thread": 1.0} if chances["thread"] > 0.05 else chances
    if (profile.template or chances["thread"] < 0.8) and lists_known_pages(page, profile):
        return {"index": 0.8} if chances["index"] > 0.05 or (leading and chances["thread"] < 0.5) else chances
    top = page.groups[0] if page.groups else None
    if leading and top and top.dated > 0.8 and len(top.links) > 3 and top.people < 0.5 and not top.in_margin:
        # Without counts, a board looks much like any other list, but the forum's main list has led here.
        chances = chances | {"index": chances["index"] + chances["other"], "other": 0.0}
    # A main list that leads to pages which the template does not fit means a new theme. A lesser list means a blog.
    doubt = 0.7 * chances["thread"] if profile.template and not leading else 0.0
    return {"index": chances["index"], "thread": chances["thread"] - doubt, "other": chances["other"] + doubt}


def is_known_thread(patterns: Patterns, page: Page, asked: str) -> bool:
    """Whether the link to it was just another way to a thread that has a proper URL, as one to its last post is."""
    if patterns.rule_for(page.url, "thread") or patterns.is_flip(page.url, "thread"):
        return True
    title, canonical = letters(page.document.heading), page.document.canonical
    selves = [it.url for it in page.links if title and letters(it.label) == title]
    if address(page.url) == address(asked):
        selves = [url for url in selves if not _is_short_for(url, asked, title, patterns)]
    return page.kind == "thread" and any(url and patterns.rule_for(url, "thread") for url in (canonical, *selves))


def _is_short_for(known: str, asked: str, title: str, patterns: Patterns) -> bool:
    """A box of recent threads may link by id alone, and be met before the boards' own lists with their slugs."""
    short, full = locator(known), locator(asked)
    added = letters(full.removeprefix(short.rstrip("/")))
    is_slug = len(added) > 8 and SequenceMatcher(None, added, title).quick_ratio() > 0.7
    is_variant = (full.startswith(short.rstrip("/")) and not is_slug) or is_view_of(full, short)
    return patterns.id_in(known, "thread") in re.findall(r"\d+", full) and len(full) > len(short) and not is_variant
