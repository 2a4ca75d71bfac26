"""Finding a forum's entry, the page above all its boards, from any page of its site."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from ontoforum.learning.blogs import BLOG_SIGNS
from ontoforum.learning.links.roles import is_listing
from ontoforum.learning.links.vote import Learning
from ontoforum.pages.document import text_of
from ontoforum.pages.error_pages import links_without_scripts
from ontoforum.pages.layout.name_spans import leads_to_profile
from ontoforum.pages.links.row_counts import read_row_counts
from ontoforum.pages.page import Page
from ontoforum.pages.vocabulary import BOARD_LIST, FORUM, HOME
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import (
    SCRIPT,
    address,
    host_of,
    is_file,
    locator,
    origin_of,
    without_default_page,
    without_session,
)

# "radforum" and "messageboard" name a forum, but "keyboard" does not.
FORUM_FOLDER = re.compile(r"/[^?]*?(?:forum|(?<![a-z])(?:message|bulletin)?board|community|discus)s?/", re.IGNORECASE)
FILLERS = frozenset(("list", "main", "message", "user", "visit", "notre", "unser", "zum", "nuestro", "liste", "список"))
FORUM_WORD = re.compile(rf"[^\W\d_]*?{FORUM.pattern}\w*", re.IGNORECASE)
MOST_PAGES = 10
FOLDERS_TRIED = 2
LISTING_CHANCE = 0.25


def fallback_entry(url: str) -> str:
    """The simple rule, for when no page shows the way.

    >>> fallback_entry("http://a.test/my-forum/t/4"), fallback_entry("http://a.test/t/4")
    ('http://a.test/my-forum/', 'http://a.test/')
    """
    folder = FORUM_FOLDER.match(url.removeprefix(origin_of(url)))
    return origin_of(url) + (folder[0] if folder else "/")


@dataclass(frozen=True, slots=True)
class Candidate:
    """A page that may be the entry."""

    url: str  # after redirects
    page: Page
    looks_like_listing: bool
    names: set[str]  # the addresses under which it is known
    trail: list[str]  # those of its breadcrumbs

    def is_above(self, other: Candidate) -> bool:
        """Whether the other's breadcrumbs lead here, or else this page links to that one and is not led to it."""
        links = {address(link.url) for link in self.page.links}
        return not other.names & set(self.trail) and bool(
            self.names & set(other.trail)
            or (other.names & links and not self.names & {address(link.url) for link in other.page.links})
        )


@dataclass
class _Visit:
    page: Page
    called_forum: bool
    names: set[str] = field(default_factory=set)  # the addresses under which it is known

    @cached_property
    def listed(self) -> set[str]:
        """The addresses in the page's lists."""
        groups = self.page.groups
        lists = [group for group in groups[:8] if is_listing(group) or (group is groups[0] and not group.in_margin)]
        inner = [link for link in self.page.links if any(group.row_of(link.element) for group in lists[:3])]
        rows = {address(link.url) for group in lists for link in group.links}
        signposted = {address(link.url) for link in self.page.links if _names_a_forum(link.label)}
        return (rows | {address(link.url) for link in inner}) - (signposted - rows if self.lists_boards else signposted)

    @property
    def lists_articles(self) -> bool:
        return any(
            BLOG_SIGNS.search(locator(link.url).removeprefix(locator(self.page.url).rstrip("/")))
            for group in self.page.groups[:1]
            for link in group.links[:1]
        )

    @property
    def belongs_to_a_member(self) -> bool:
        """The threads that one person started look just like a small forum."""
        return not self.called_forum and leads_to_profile(locator(self.page.url))

    @cached_property
    def trail(self) -> list[str]:
        return [address(crumb.url) for crumb in self.page.breadcrumbs if address(crumb.url) not in self.names]

    @cached_property
    def counted_boards(self) -> int:
        """How many rows of its main list advertise a number of threads, as boards do."""
        top = self.page.groups[0] if self.page.groups else None
        rows = read_row_counts(self.page.layout, top.rows[:10]) if top else []
        counted = sum(row.threads is not None for row in rows)
        return counted if counted > 0.5 * len(rows) else 0

    @property
    def lists_boards(self) -> bool:
        return self.counted_boards > 0

    @property
    def may_be_entry(self) -> bool:
        chances = self.page.chances
        return bool(self.page.groups) and chances["index"] >= (0.1 if self.called_forum else LISTING_CHANCE)

    def is_above(self, other: _Visit) -> bool:
        if other.names & set(self.trail):
            return False
        if (other.names | set(other.trail)) - self.names & self.listed:
            return bool(other.names & self.listed or self.names & set(other.trail) or not other.may_be_entry)
        return bool(self.names & set(other.trail)) and self.lists_boards and bool(other.listed & self.listed)


def find_entries(seed: Page, same_site: Callable[[str], bool]) -> Learning[list[Candidate]]:
    """The pages that may be the entry, the likeliest first."""
    visits = [_Visit(seed, _is_named_forum(seed.url), _names(seed, seed.url))]
    leads: dict[str, tuple[float, str, bool]] = {}
    tried = set(visits[0].names)
    _add_leads(leads, visits[0], same_site)
    for _ in range(MOST_PAGES):
        best = [it for it in _ranked(visits)[:1] if it.page.kind != "thread"]  # its stripped-down view may pass as both
        wanted = _ways_up(best[0], same_site) if best else leads.keys()
        open_leads = [leads[name] for name in wanted if name in leads and name not in tried]
        if not open_leads:
            break
        _, url, called_forum = max(open_leads)
        tried.add(address(url))
        # /forum/ and /forum/index.php are nearly always one page, and the shorter is its name.
        page = yield without_default_page(url)
        if without_default_page(url) != url and (page is None or page.chances["index"] < LISTING_CHANCE):
            page = (yield url) or page
        if page is None:
            continue
        names = _names(page, url)
        if earlier := next((visit for visit in visits if visit.names & names or _are_twins(visit.page, page)), None):
            if _is_script_in(address(page.url), address(earlier.page.url)):
                earlier.page = page
            earlier.names |= names
            earlier.called_forum |= called_forum
        else:
            visits.append(_Visit(page, called_forum or _is_named_forum(page.url), names))
            _add_leads(leads, visits[-1], same_site)
        tried |= names
    # Whatever a page scores, what it leads to will tell. A thread only mentions other threads.
    doubtful = [
        it
        for it in visits
        if not it.may_be_entry
        and it.page.groups
        and (it.page.chances["thread"] < 0.5 or it.called_forum or it.names & set(visits[0].trail))
    ]
    doubtful.sort(key=lambda visit: -_merit(visit, visits))
    ranked = [*_ranked(visits), *doubtful]
    return [
        Candidate(
            _settled_url(it.page),
            it.page,
            it.may_be_entry and not (it.lists_articles or it.belongs_to_a_member),
            it.names,
            it.trail,
        )
        for it in sorted(ranked, key=lambda it: it is not ranked[0] and it is not visits[0])
    ]


def main_links(page: Page) -> set[str]:
    return {address(link.url) for group in page.groups[:1] for link in group.links}


def _are_twins(one: Page, other: Page) -> bool:
    """A folder may show what one of its scripts does. The script then names the entry, whichever was met first."""
    folder, script = sorted((address(one.url), address(other.url)), key=len)
    return _is_script_in(script, folder) and bool(one.groups) and main_links(one) == main_links(other)


def _is_script_in(name: str, folder: str) -> bool:
    return folder.endswith("/") and SCRIPT.fullmatch(name.removeprefix(folder)) is not None


def _names(page: Page, url: str) -> set[str]:
    canonical = page.document.canonical
    own = (
        [canonical]
        if canonical and locator(without_default_page(canonical)) == locator(without_default_page(page.url))
        else []
    )
    return {address(name) for name in (page.url, url, *own)}


def _settled_url(page: Page) -> str:
    """The URL after redirects, which settle the protocol and the host's spelling."""
    url = without_session(page.url).partition("#")[0]
    return url if "/" in url.removeprefix(origin_of(url)) else url + "/"


def _is_named_forum(url: str) -> bool:
    return address(url).rstrip("/") == address(fallback_entry(url.rstrip("/") + "/")).rstrip("/") and bool(
        FORUM.search(address(url))
    )


def _ranked(visits: list[_Visit]) -> list[_Visit]:
    return sorted((visit for visit in visits if visit.may_be_entry), key=lambda visit: -_merit(visit, visits))


def _merit(visit: _Visit, visits: list[_Visit]) -> float:
    others = [other for other in visits if other is not visit]
    score = (
        2 * visit.page.chances["index"]
        + 1.5 * visit.called_forum
        + (3 if visit.counted_boards > 1 else visit.counted_boards)
    )
    score += 2 * any(_outranks(visit, other) for other in others)
    score -= 4 * any(_outranks(other, visit) for other in others if other.may_be_entry)
    score -= 2 * visit.lists_articles + 5 * visit.belongs_to_a_member
    return score - 0.2 * len(visit.trail) - 0.002 * len(visit.page.url)


def _outranks(visit: _Visit, other: _Visit) -> bool:
    """A portal or a page of recent threads may stand above the list of boards, and still show only a little."""
    return visit.is_above(other) and (
        other.counted_boards < 2
        or visit.counted_boards > 1
        or bool(other.names & {address(it.url) for it in visit.page.groups[0].links} if visit.page.groups else ())
    )


def _ways_up(visit: _Visit, same_site: Callable[[str], bool]) -> set[str]:
    """Where a listing suggests that something is still above it."""
    own = address(visit.page.url)
    signposts = _signposts(visit.page, same_site)
    selves = {label for url, label in signposts if address(url) in visit.names and _names_a_forum(label)}
    if visit.counted_boards > 1 and (selves or visit.called_forum) and len(visit.trail) <= 1:
        is_category = any(map(str.isdigit, locator(visit.page.url)))  # it may well be called "Discussion"
        above = {name for name in visit.trail if is_category or not _is_root(name) or (_is_root(own) and name != own)}
        scripts = {address(url) for url, label in signposts if _names_a_forum(label)}
        return above | ({name for name in scripts if _is_script_in(name, own)} - visit.listed)
    ways = set(visit.trail[:2])
    for url, label in signposts:
        name = address(url)
        if (
            name not in visit.listed and (_names_a_forum(label) or (_is_ancestor(name, own) and not _is_root(name)))
        ) or (name not in visit.listed and visit.counted_boards < 2 and BOARD_LIST.fullmatch(label)):
            ways.add(name)
    if not visit.trail:
        ways.add(address(fallback_entry(visit.page.url)))
        ways.update(map(address, [] if visit.lists_boards else _folders_above(visit.page.url)))
    return ways


def _add_leads(leads: dict[str, tuple[float, str, bool]], visit: _Visit, same_site: Callable[[str], bool]) -> None:
    page = visit.page
    own = address(page.url)
    fallback = fallback_entry(page.url)
    crumbs = [crumb for crumb in page.breadcrumbs if same_site(crumb.url)]
    places = {address(crumb.url): place for place, crumb in enumerate(crumbs)}
    labelled = [*((crumb.url, crumb.label) for crumb in crumbs), *_signposts(page, same_site)]
    plain_versions = [url for url in links_without_scripts(page.document) if same_site(url)]
    for url, label in [
        *labelled,
        *((url, "forum") for url in plain_versions),
        *((folder, "") for folder in _folders_above(page.url)),
        (fallback, ""),
        (origin_of(page.url) + "/", ""),
    ]:
        name = address(url)
        called_forum = _names_a_forum(label)
        score = 2.0 * called_forum + 1.0 * bool(FORUM.search(label)) + 0.7 * bool(HOME.search(label))
        score += 1.0 * bool(BOARD_LIST.fullmatch(label)) + 3.0 * (url in plain_versions)
        score += 1.0 * _is_ancestor(name, own) + 1.0 * (name == address(fallback) and not _is_root(name))
        score += 1.0 * bool(FORUM.search(name.rstrip("/").rpartition("/")[2]))
        score += 2.5 - 0.8 * places[name] if name in places else 0
        if score >= 1 and not is_action(url) and not is_file(url):
            score -= 0.01 * len(locator(url)) + 0.5 * ("?" in name) + 1.0 * (not label and name not in places)
            known = leads.get(name, (0.0, url, False))
            leads[name] = (max(score, known[0]), known[1], called_forum or known[2])


def _signposts(page: Page, same_site: Callable[[str], bool]) -> list[tuple[str, str]]:
    """The page's links with short labels, those in its head and on its logo included."""
    found = []
    for node in page.document.tree.css('a[href], link[rel="index"], link[rel="home"], link[rel="up"]')[:600]:
        attributes = node.attributes
        href = attributes.get("href") or "#"
        image = node.css_first("img[alt]")
        label = text_of(node) or attributes.get("title") or (image is not None and image.attributes["alt"]) or "home"
        url = None if href.startswith("#") else page.document.absolute(href)
        if url and len(label) < 60 and same_site(url):
            found.append((without_session(url).partition("#")[0], label))
    return found


def _names_a_forum(label: str) -> bool:
    """ "Forums", "Board index" and "our forum" do; "General discussion" and "Forum rules" do not."""
    others = re.findall(r"\w{4,}", FORUM_WORD.sub(" ", label))
    rest = [word for word in others if not HOME.search(word) and word.lower() not in FILLERS]
    return len(label.split()) <= 4 and bool(FORUM.search(label)) and not rest


def _is_ancestor(name: str, other: str) -> bool:
    return name != other and "?" not in name and other.startswith(name if name.endswith("/") else name + "/")


def _folders_above(url: str) -> list[str]:
    """The nearest first, without the site's root. An archive's pages may have no link to the folders that list them."""
    parts = without_default_page(url).partition("?")[0].removeprefix(origin_of(url)).strip("/").split("/")
    return [f"{origin_of(url)}/{'/'.join(parts[:depth])}/" for depth in range(len(parts) - 1, 0, -1)][:FOLDERS_TRIED]


def _is_root(name: str) -> bool:
    return name.rstrip("/") == host_of(f"http://{name}")
