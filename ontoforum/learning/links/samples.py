"""Judging the pages that a forum's links led to, each by comparison with the others."""

from __future__ import annotations

from collections import defaultdict
from statistics import fmean
from typing import NamedTuple

from ontoforum.learning.links.evidence import Group, Lead, Outcome, Table, name_of
from ontoforum.learning.links.leads import ABOVE_THREADS, DUE, IN_ROWS
from ontoforum.learning.links.lists import Lists, main_lists, own_groups
from ontoforum.learning.links.page_flipping import is_further_page
from ontoforum.learning.links.sketch import Sketch
from ontoforum.learning.profile import Profile
from ontoforum.pages.links.groups import LinkGroup
from ontoforum.pages.page import Page
from ontoforum.urls.normalize import address

PAGES_KEPT = 24  # to be judged again as more is known; the outcomes of earlier ones stand
PLAINLY_THREAD, PLAINLY_NONE = 0.6, 0.35  # between these, what the page's own list leads to decides
HARDLY_PROSE = 0.1
ALIKE = 0.5  # of the frame of threads
THREADS = (Outcome.THREAD, Outcome.TEXT)


class Sample(NamedTuple):
    """A fetched page, the link that led to it, and the page that has the link."""

    lead: Lead
    sketch: Sketch
    origin: Sketch | None

    @property
    def outcome(self) -> Outcome | None:
        return self.lead.group.outcomes.get(name_of(self.lead.link.url))


class Samples:
    """The latest pages that were fetched to learn from."""

    def __init__(self, profile: Profile, table: Table) -> None:
        self._profile, self._table = profile, table
        self.kept: list[Sample] = []
        self.threads: list[Sketch] = []  # that the crawl has read

    def of(self, lead: Lead, page: Page, origin: Page | None) -> Sample:
        known = (it.origin for it in self.kept if it.origin and it.origin.page is origin)
        return Sample(lead, Sketch(page), next(known, Sketch(origin)) if origin else None)

    def keep(self, sample: Sample) -> None:
        self.kept = [*self.kept[1 - PAGES_KEPT :], sample]

    def judge(self, sample: Sample) -> Outcome:
        """A thread has its link's title and words that no other page has. A listing's rows lead to either kind."""
        (group, link), sketch, page = sample.lead, sample.sketch, sample.sketch.page
        lists = main_lists(self._profile, page)
        if self._repeats_origin(sample, lists):
            return Outcome.COPY
        (rows, share), likeness = self.own_content(sample), self._likeness(sample)
        # The classifier has one vote, and none where it knows the page for neither.
        votes = [
            share,
            page.chances["thread"] + page.chances["other"] * share,
            *[likeness or 0] * (likeness is not None),
        ]
        votes += [0.0 for role, it in lists if it is rows and it.place in self._profile.places[role]]
        vote, is_titled, is_trusted = fmean(votes), sketch.bears(link.label), self._is_trusted(sample, likeness)
        is_alike, is_classed = (likeness or 0) >= ALIKE, page.chances["thread"] > 0.5
        may_be_thread = (is_titled or is_classed) and (is_trusted or is_alike)
        if vote <= PLAINLY_THREAD and self._is_listing(sample, lists, rows, vote, is_trusted):
            # A switch of style or order leads to a listing too, but to none that is called so.
            is_row = (group.is_main and len(group.urls) > 1) or group.place in (IN_ROWS, ABOVE_THREADS)
            return Outcome.LISTING if is_titled or is_row or link.promise < DUE else Outcome.OTHER
        if not may_be_thread or max(share, page.chances["thread"]) <= 0.5:
            return Outcome.EMPTY if rows is None and is_titled else Outcome.OTHER
        if self._is_alias(sample):
            return Outcome.COPY
        return Outcome.THREAD if vote > PLAINLY_THREAD and (is_classed or is_alike) else Outcome.TEXT

    def own_content(self, sample: Sample) -> tuple[LinkGroup | None, float]:
        """The best list that only this page has, and how far its own prose outweighs that."""
        sketch = sample.sketch
        peers = (it.sketch for it in self.kept if it.lead.group is sample.lead.group)
        others = [it for it in (sample.origin, *peers) if it and not sketch.is_twin_of(it)]
        rows = sketch.own_list(own_groups(sketch.page, self._profile), sample.lead.group.shape, others)
        return rows, sketch.prose_share(rows, others)

    def list_to_try(self, sample: Sample) -> LinkGroup | None:
        """The list that will show whether a page of no plain kind is a listing."""
        (group, link), pages = sample.lead, self._profile.patterns.pages
        if sample.outcome not in (Outcome.TEXT, Outcome.OTHER) or group.via:
            return None
        rows, share = self.own_content(sample)
        is_first = not pages["index"] and (not pages["thread"] or (group.is_main and share < PLAINLY_THREAD))
        is_drawn_as_board = rows is not None and rows.place in self._profile.places["thread"]
        is_likely = sample.sketch.page.chances["index"] > 0.5 or (share < HARDLY_PROSE and link.promise >= DUE)
        return rows if is_first or is_drawn_as_board or (is_likely and sample.sketch.bears(link.label)) else None

    def _repeats_origin(self, sample: Sample, lists: Lists) -> bool:
        """Whether it is the page that links to it: under another address, in another order, or a page further on."""
        (group, link), sketch, origin = sample
        threads = {it.url for role, rows in lists[:1] if role == "thread" for it in rows.links}
        return origin is not None and (
            sketch.is_twin_of(origin)
            or is_further_page(link.url, link.label, sketch.page, origin.page)
            or (not group.is_main and group.place != IN_ROWS and origin.has_rows(threads))
        )

    def _is_trusted(self, sample: Sample, likeness: float | None) -> bool:
        """Whether it may be a thread or a listing though its frame is new.

        Those in a page's main list may, since a forum can have a new theme. So may the dated pages in its other rows
        whose breadcrumbs lead to the entry, as announcements do.
        """
        (group, link), page = sample.lead, sample.sketch.page
        if group.is_main:
            return likeness is None or len(group.urls) > 2
        leads_back = any(address(it.url) == address(self._profile.entry) for it in page.breadcrumbs)
        is_unrivalled = likeness is None and page.chances["thread"] > 0.5
        return is_unrivalled or (
            link.promise >= DUE and len(group.urls) > 1 and leads_back and bool(page.layout.bylines)
        )

    def _is_listing(self, sample: Sample, lists: Lists, rows: LinkGroup | None, vote: float, is_trusted: bool) -> bool:
        """A thread may list its like, or boards. An untried list counts if the classifier agrees, until it is tried."""
        below = self._table.get("boards", rows.shape, rows.place) if rows else None
        roles = [(role, it.shape) for role, it in lists] + ([(below.role, below.shape)] if below and below.role else [])
        if any(vote < PLAINLY_NONE or (role == "thread" and it != sample.lead.group.shape) for role, it in roles):
            return True
        is_untried = rows is not None and (below is None or below.is_open() or not below.count(Outcome.OTHER))
        is_early = (is_trusted and sample.lead.group.is_main) or not self._profile.patterns.pages["thread"]
        return is_untried and is_early and sample.sketch.page.chances["index"] > 0.5 > vote

    def _likeness(self, sample: Sample) -> float | None:
        """How much its frame is that of the threads in some other list, if any are known."""
        others = [it for it in self.kept if it.sketch is not sample.sketch]
        threads: defaultdict[Group | None, list[Sketch]] = defaultdict(list, {None: self.threads})
        for it in others:
            group = it.lead.group
            if it.outcome in THREADS and group.is_main and group.role == "thread" and group is not sample.lead.group:
                threads[group].append(it.sketch)
        listings = [it.sketch for it in others if it.outcome is Outcome.LISTING]
        listings += [it.origin for it in (*others[-3:], sample) if it.origin and it.lead.link.source != ABOVE_THREADS]
        shares = (sample.sketch.likeness(some, listings) for some in threads.values() if some)
        return max((it for it in shares if it is not None), default=None)

    def _is_alias(self, sample: Sample) -> bool:
        """Whether a lesser list's link is only another way to a thread, as one to its last post is."""
        (group, link), patterns = sample.lead, self._profile.patterns
        if group.place in (ABOVE_THREADS, IN_ROWS) or (group.is_main and (group.is_list or len(group.urls) > 2)):
            return not group.is_main
        own = patterns.rule_for(link.url, "thread")
        return any(
            patterns.rule_for(url, "thread") not in (None, own) or (own is None and patterns.is_flip(url, "thread"))
            for url in sample.sketch.names
        )
