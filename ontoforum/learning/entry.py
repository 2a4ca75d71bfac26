"""Finding a forum's entry: of the pages above a seed, the one whose lists lead to the most boards and threads."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ontoforum.learning.blogs import BLOG_SIGNS, looks_like_blog, shows_discussion
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.evidence import Outcome
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.learning.links.lists import is_listing, is_on_threads_too, main_lists
from ontoforum.learning.links.page_flipping import is_further_page
from ontoforum.learning.profile import Profile
from ontoforum.pages.document import text_of
from ontoforum.pages.error_pages import links_without_scripts
from ontoforum.pages.layout.name_spans import leads_to_profile
from ontoforum.pages.links.row_counts import read_row_counts
from ontoforum.pages.page import Page
from ontoforum.pages.vocabulary import BOARD_LIST, FORUM, HOME
from ontoforum.urls.actions import is_action
from ontoforum.urls.normalize import SCRIPT, address, is_file, locator, origin_of, without_default_page, without_session

# "radforum" and "messageboard" name a forum, but "keyboard" does not.
FORUM_FOLDER = re.compile(r"/[^?]*?(?:forum|(?<![a-z])(?:message|bulletin)?board|community|discus)s?/", re.IGNORECASE)
FILLERS = frozenset(("list", "main", "message", "user", "visit", "notre", "unser", "zum", "nuestro", "liste", "список"))
FORUM_WORD = re.compile(rf"[^\W\d_]*?{FORUM.pattern}\w*", re.IGNORECASE)
MOST_PAGES = 10
MOST_TRIED = 5
FOLDERS_TRIED = 2
FEW_THREADS = 1  # a page that leads to no more ends no search
THREADS_IN_A_BOARD = 20  # taken for one that gives no count
LIKELY = 0.25  # the classifier's chance of a listing, from which a page is tried before any other is fetched


def fallback_entry(url: str) -> str:
    """The simple rule, for when no page shows the way.

    >>> fallback_entry("http://a.test/my-forum/t/4"), fallback_entry("http://a.test/t/4")
    ('http://a.test/my-forum/', 'http://a.test/')
    """
    folder = FORUM_FOLDER.match(url.removeprefix(origin_of(url)))
    return origin_of(url) + (folder[0] if folder else "/")


class Way(NamedTuple):
    """A link that may lead up to the entry."""

    promise: float
    url: str
    names_forum: bool
    leads_higher: bool  # even from a page that is a listing itself


class Candidate:
    """A page that may be the entry, with what is learned from it on that assumption."""

    def __init__(self, page: Page, asked: str, is_called_forum: bool) -> None:
        url = without_session(page.url).partition("#")[0]
        self.url = url if "/" in url.removeprefix(origin_of(url)) else url + "/"
        self.page = page
        self.names = {address(asked), address(url)}
        self.is_called_forum = is_called_forum or address(url).rstrip("/") == _forum_folder(url)
        self.learner: LinkLearner | None = None  # once it has been tried
        self.reach = 0  # about how many boards and threads it leads to
        self.boards: dict[str, str] = {}  # the URLs of those that it lists, by their addresses
        self.is_sure = False  # more than titles and words speak for its threads

    def begin_trial(self) -> LinkLearner:
        self.learner = LinkLearner(Profile(Patterns(self.url), name=self.page.document.heading or None))
        return self.learner

    def end_trial(self, learner: LinkLearner) -> None:
        """Work out its reach from the lists that have proved to be of boards or threads."""
        page, profile, samples = self.page, learner.profile, [it.page for it in learner.sampled_threads().values()]
        self.is_sure = any(it.role and it.count(Outcome.THREAD, Outcome.LISTING) for it in learner.table.groups())
        is_forum = not looks_like_blog(page, samples) and (self.is_sure or shows_discussion(page, samples))
        numbers = [it.number or 2 for it in page.pager if it.strength > 1 and not profile.patterns.role_of(it.url)]
        for role, group in main_lists(profile, page, by_counts=True) if is_forum else ():
            if role == "index":
                counts = [row.threads for row in read_row_counts(page.layout, group.rows)]
                self.reach += sum(1 + (THREADS_IN_A_BOARD if count is None else count) for count in counts)
                self.boards |= {address(it.url): it.url for it in group.links}
            else:
                self.reach += 1 if is_on_threads_too(group, profile) else len(group.links) * (max([2, *numbers]) - 1)

    @cached_property
    def trail(self) -> list[str]:
        return [address(crumb.url) for crumb in self.page.breadcrumbs if address(crumb.url) not in self.names]

    @cached_property
    def listed(self) -> set[str]:
        """The addresses in the page's lists, and not in its menus."""
        groups = [it for it in self.page.groups[:8] if not it.in_margin]
        lists = [it for it in groups if is_listing(it) or it is groups[0] or (it is groups[1] and len(it.links) > 1)]
        # A home page points to its forum, or to an old one too. More links of that kind are a list of boards.
        links = (
            link
            for group in lists
            for link in group.links
            if is_listing(group)
            or not _names_a_forum(link.label)
            or sum(_names_a_forum(it.label) for it in group.links) > 2
        )
        below = (address(it.url) for it in links if not _is_ancestor(address(it.url), address(self.url)))
        return set(below) - {*self.trail, *self.names}

    @cached_property
    def advertised(self) -> list[int]:
        """The numbers of threads in the rows of its main list, if most have one, as those of boards do."""
        rows = read_row_counts(self.page.layout, self.page.groups[0].rows) if self.page.groups else []
        counts = [row.threads for row in rows if row.threads is not None]
        return counts if 2 * len(counts) > len(rows) else []

    @property
    def promise(self) -> float:
        """How early it is tried. The threads that one person started look just like a small forum."""
        is_members = not self.is_called_forum and leads_to_profile(locator(self.url))
        score = 2 * self.page.chances["index"] + 1.5 * self.is_called_forum + min(1.5 * len(self.advertised), 3)
        first = [locator(it.url) for group in self.page.groups[:1] for it in group.links[:1]]
        score -= 4 * any(BLOG_SIGNS.search(it.removeprefix(locator(self.url).rstrip("/"))) for it in first)
        return score - 5 * is_members - 0.2 * len(self.trail) - 0.002 * len(self.url)

    @property
    def is_likely(self) -> bool:
        return self.promise > 0 and self.page.chances["index"] >= LIKELY / (1 + 1.5 * self.is_called_forum)

    def only_points_to(self, other: Candidate) -> bool:
        """Whether its one "board" is a forum of its own, as a home page's link to the forum is."""
        is_forum = other.is_called_forum or (bool(other.boards) and not self.names & set(other.trail))
        return is_forum and len(self.boards) == 1 and self.boards.keys() <= other.names

    def is_twin_of(self, other: Candidate) -> bool:
        return bool(self.listed) and self.listed - other.names == other.listed - self.names

    def continues(self, other: Candidate) -> bool:
        return is_further_page(self.url, "2", self.page, other.page)

    def is_above(self, other: Candidate) -> bool:
        """Whether it lists the other, a board above that, or the folder of a month in which the other is."""
        folder = address(other.url).rpartition("/")[0] + "/"
        is_month = not other.trail and _is_ancestor(address(self.url), folder)
        return not (other.names & set(self.trail) or self.is_twin_of(other)) and (
            not self.listed.isdisjoint({*other.names, *other.trail} - self.names)
            or (is_month and any(it.startswith(folder) for it in self.listed) and not other.boards)
        )


class Entries:
    """The pages that have been visited in search of the entry, and the ways on from them."""

    def __init__(self, same_site: Callable[[str], bool]) -> None:
        self.candidates: list[Candidate] = []
        self._same_site = same_site
        self._ways: dict[Candidate, list[Way]] = {}
        self._asked: set[str] = set()

    @property
    def best(self) -> Candidate | None:
        """The entry, by the candidates that have been tried."""
        proven = [it for it in self.candidates if it.reach]
        proven = [it for it in proven if not any(map(it.only_points_to, proven))] or proven

        def rank(it: Candidate) -> tuple[bool, bool, int, bool, int]:
            # A folder may show what one of its scripts does. The script then names the entry, whichever was met first.
            is_script = SCRIPT.fullmatch(address(it.url).rpartition("/")[2]) is not None
            is_below = any((other.boards and other.is_above(it)) or it.continues(other) for other in proven)
            return it.is_sure, not is_below, it.reach, is_script, -len(address(it.url))

        return max(proven, key=rank, default=None)

    def visit(self, way: Way, page: Page | None) -> None:
        """Take in the page that a way led to."""
        self._asked.add(locator(way.url))
        if page is None:
            return
        met = Candidate(page, way.url, way.names_forum)
        for known in self.candidates:
            if known.names & met.names and known.listed == met.listed:
                known.names |= met.names
                known.is_called_forum |= way.names_forum
                return
        self.candidates.append(met)
        self._ways[met] = sorted(_ways_up(met, self._same_site), reverse=True)

    def next_step(self) -> Way | Candidate | None:
        """The page to fetch or to try next: above the likeliest, then that itself, and while none holds, all others."""
        best, untried = self.best, [it for it in self.candidates if it.learner is None and it.page.groups]
        best = best if best and best.reach > FEW_THREADS else None
        untried.sort(key=lambda it: 4 * any(one.is_above(it) for one in self.candidates if one.is_likely) - it.promise)
        # A thread's sidebar may count the boards' threads. An entry may look like a thread, but has no id.
        untried.sort(key=lambda it: it.page.kind == "thread" and any(map(str.isdigit, locator(it.url))))
        likely = [it for it in untried if (_may_reach_further(it, best) if best else it.is_likely)]
        ways = [way for it in [*likely, *filter(None, [best])][:1] for way in self._ways[it] if way.leads_higher]
        ways += [Way(0, url, False, False) for url in best.boards.values()] if best and len(best.boards) == 1 else []
        if not (likely or best):
            ways = sorted((way for some in self._ways.values() for way in some), reverse=True)
        trials = (likely if best else likely or untried)[: MOST_TRIED - len(self.candidates) + len(untried)]
        return next(filter(self._is_new, ways), None) or next(iter(trials), None)

    def _is_new(self, way: Way) -> bool:
        """/forum/ and /forum/index.php are nearly always one page. If one is no listing, the other is still asked."""
        is_known = any(address(way.url) in it.names and (it.reach or it.is_likely) for it in self.candidates)
        return len(self._asked) <= MOST_PAGES and locator(way.url) not in self._asked and not is_known


def _may_reach_further(candidate: Candidate, best: Candidate) -> bool:
    """Whether a page is worth requests, when another is known to lead to boards or threads."""
    if candidate.page.kind == "thread" and not candidate.names & set(best.trail):
        return False  # its menus and sidebars may well lead to boards
    if (len(best.boards) == 1 and best.boards.keys() <= candidate.names) or candidate.is_twin_of(best):
        return True
    if (best.boards and best.is_above(candidate)) or candidate.continues(best):
        return False
    is_rival = candidate.is_likely and not best.boards
    return is_rival or candidate.is_above(best) or sum(candidate.advertised) + len(candidate.advertised) > best.reach


def _ways_up(start: Candidate, same_site: Callable[[str], bool]) -> Iterator[Way]:
    """Its breadcrumbs, the links that name a forum or a home, those for browsers without scripts, and its folders."""
    page, own = start.page, address(start.url)
    fallback, root = fallback_entry(page.url), address(origin_of(page.url))
    crumbs = [(it.url, it.label) for it in page.breadcrumbs]
    plain = links_without_scripts(page.document)
    guesses = [*_folders_above(page.url), fallback, origin_of(page.url) + "/"]
    links = [*crumbs, *_signposts(page), *((url, "forum") for url in plain), *((url, "") for url in guesses)]
    # A list of boards that calls itself the forum is the top, but for a category, which may be called "Discussion".
    is_called_forum = start.is_called_forum or any(address(url) == own and _names_a_forum(it) for url, it in links)
    is_top = len(start.advertised) > 1 and is_called_forum and not re.search(r"\d", locator(start.url))
    for url, label in links:
        name, names_forum = address(url), _names_a_forum(label)
        is_list, is_ancestor = BOARD_LIST.fullmatch(label) is not None, _is_ancestor(name, own)
        promise = 2.0 * names_forum + bool(FORUM.search(label)) + 0.7 * bool(HOME.search(label)) + is_list + is_ancestor
        promise += 3.0 * (url in plain) + (name == address(fallback) != root)
        promise += bool(FORUM.search(name.rstrip("/").rpartition("/")[2]))
        promise += max(2.5 - 0.8 * start.trail.index(name), 1) if name in start.trail else 0
        if promise < 1 or not same_site(url) or is_action(url) or is_file(url):
            continue
        if is_top:
            is_script = names_forum and SCRIPT.fullmatch(name.removeprefix(own)) is not None
            leads_higher = is_script or (name in start.trail and (name != root or len(start.trail) > 1))
        elif label:
            leads_higher = names_forum or name in start.trail[:2] or (is_ancestor and name != root)
            leads_higher |= is_list and len(start.advertised) < 2
        else:
            leads_higher = name in start.trail[:2] or (not start.trail and (url == fallback or not start.advertised))
        promise -= 0.01 * len(locator(url)) + 0.5 * ("?" in name) + 1.0 * (not label and name not in start.trail)
        yield Way(promise, url, names_forum, leads_higher and name not in start.listed)


def _signposts(page: Page) -> Iterator[tuple[str, str]]:
    """The page's links with short labels, those in its head and on its logo included."""
    for node in page.document.tree.css('a[href], link[rel="index"], link[rel="home"], link[rel="up"]')[:600]:
        attributes = node.attributes
        href = attributes.get("href") or "#"
        image = node.css_first("img[alt]")
        label = text_of(node) or attributes.get("title") or (image is not None and image.attributes["alt"]) or "home"
        url = None if href.startswith("#") else page.document.absolute(href)
        if url and len(label) < 60:
            yield without_session(url).partition("#")[0], label


def _forum_folder(url: str) -> str | None:
    """The address of the folder, or the host, that is named like a forum."""
    folder = address(fallback_entry(url.rstrip("/") + "/")).rstrip("/")
    return folder if FORUM.search(folder) else None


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
