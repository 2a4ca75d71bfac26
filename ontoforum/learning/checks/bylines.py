"""Checks on the posts' authors and dates, against each other and against the rows that list their threads."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date, timedelta
from itertools import compress, islice, pairwise

from ontoforum.learning.checks.rows import DAY, days_of
from ontoforum.learning.checks.samples import LIKELY_NAME, POSSIBLE_NAME, Reading, Sample, Site, form_of
from ontoforum.learning.checks.tally import Tallies, each_post, pages
from ontoforum.pages.attribution import STARTS_WITH_BY
from ontoforum.pages.document import letters, text_of
from ontoforum.pages.layout.name_spans import CLEAR_NAME, leads_to_profile
from ontoforum.pages.outline import Element
from ontoforum.pages.posts.extract import PostParts
from ontoforum.pages.vocabulary import GUESTS

EVERY_PAGE = 0.8  # of the threads

Column = list[tuple[Sample, Element, str]]  # the authors that stand in one place, each with its element


def _lacking(site: Site, reading: Reading, name: str) -> Tallies:
    """The posts that have no such part of their own. One element cannot serve two of them."""
    for sample, parts in pages(site, reading):
        own = {(part.node_of(name) or part.body).mem_id for part in parts if part.has(name)}
        yield sample, len(parts) - len(own), len(parts)


def missing_authors(site: Site, reading: Reading) -> Tallies:
    return _lacking(site, reading, "author")


def missing_bylines(site: Site, reading: Reading) -> Tallies:
    """Where posts have bylines, a text with none is something else, such as a signature or a notice."""
    shown = [bool(part.author or part.when) for parts in reading for part in parts]
    return each_post(site, reading, lambda _, part: any(shown) and not (part.author or part.when))


def listed_authors(site: Site, reading: Reading) -> Tallies:
    """Whoever a row names, as the starter or the last to write, has written one of the thread's posts."""
    for sample, parts in pages(site, reading):
        names = sample.listed_names if sample.is_whole else set()
        yield sample, len(names - {letters(part.author or "") for part in parts}), len(names)


def constant_authors(site: Site, reading: Reading) -> Tallies:
    """The same name throughout is a label or a menu. So are unmarked words that nearly every page has."""

    def is_constant(column: Column) -> bool:
        labels = sum(
            form_of(name) not in GUESTS
            and any(site.is_frame(form_of(it), EVERY_PAGE) for it in (name, text_of(mark.node)))
            for _, mark, name in column
        )
        members = (
            leads_to_profile(it.link.get("href")) if it.link else _is_marked(at, it, name, CLEAR_NAME)
            for at, it, name in column
        )
        if labels > 0.7 * len(column) and not any(members):
            return True
        threads = {sample.thread for sample, *_ in column}
        return len({name for *_, name in column}) == 1 and len(threads) > max(EVERY_PAGE * site.threads, 2)

    columns = _columns(site, reading)
    return _failing(site, reading, _apart(list(filter(is_constant, _unlisted(columns))), columns))


def unlikely_authors(site: Site, reading: Reading) -> Tallies:
    """Nothing shows that the text is a name: no link, no markup, no "by", nor that it stands where names do."""
    columns = _columns(site, reading)
    unlikely = [*_strays(site, columns), *_unmarked(columns, POSSIBLE_NAME)]
    return _failing(site, reading, (column for column in columns if column in unlikely))


def without_strays(site: Site, reading: Reading) -> Reading:
    """The reading without the authors that are a menu, or that cannot stand beside its others. None is better."""
    marks = {mark.node.mem_id for column in _strays(site, _columns(site, reading)) for _, mark, _ in column}

    def is_stray(part: PostParts) -> bool:
        return part.author_node is not None and part.author_node.mem_id in marks

    return [[replace(it, author=None, author_node=None) if is_stray(it) else it for it in parts] for parts in reading]


def _strays(site: Site, columns: list[Column]) -> list[Column]:
    """Where most authors are plainly names, a link has to be as plain. A guest's name has none to show."""
    doubtful = _unmarked(columns, LIKELY_NAME)
    is_plain = 2 * sum(map(len, doubtful)) < sum(map(len, columns))
    links = [it for it in doubtful if it[0][1].link] if is_plain else []
    menus = [it for it in _unlisted(columns) if site.is_menu(it[0][1])]
    return [it for it in columns if it in links or it in menus]


def _unmarked(columns: list[Column], least: float) -> list[Column]:
    unmarked = [it for it in _unlisted(columns) if 2 * sum(_is_marked(*post, least) for post in it) < len(it)]
    return _apart(unmarked, columns)


def _apart(some: list[Column], columns: list[Column]) -> list[Column]:
    """Those of some columns that open no box which another does. A guest's name stands where the members' do."""
    boxes = {box for column in columns if column not in some for box in _boxes_opened(column)}
    return [column for column in some if boxes.isdisjoint(_boxes_opened(column))]


def _columns(site: Site, reading: Reading) -> list[Column]:
    columns: defaultdict[str, Column] = defaultdict(list)
    for sample, parts in pages(site, reading):
        for part in parts:
            if part.author and part.author_node is not None:
                mark = sample.element(part.author_node)
                columns[mark.steps].append((sample, mark, part.author))
    return list(columns.values())


def _unlisted(columns: Iterable[Column]) -> Iterator[Column]:
    """Those of which no row names an author, which would prove them."""
    return (it for it in columns if not any(letters(name) in sample.row.names for sample, _, name in it))


def _failing(site: Site, reading: Reading, columns: Iterable[Column]) -> Tallies:
    failing = Counter(sample for column in columns for sample, *_ in column)
    return ((sample, failing[sample], len(parts)) for sample, parts in pages(site, reading))


def _boxes_opened(column: Column) -> set[str]:
    mark = column[0][1]
    return {box.steps for box in islice(mark.lineage(), 3) if box.first == mark.first and box.last - box.first < 4}


def _is_marked(sample: Sample, mark: Element, name: str, least: float) -> bool:
    follows_by = not mark.link and STARTS_WITH_BY.match(text_of(mark.node)) is not None
    return follows_by or sample.name_score(mark, name) > least


def missing_dates(site: Site, reading: Reading) -> Tallies:
    return _lacking(site, reading, "date") if site.shows_dates else iter(())


def listed_dates(site: Site, reading: Reading) -> Tallies:
    """A row's date is that of one of the thread's posts, give or take the day by which time zones differ."""
    for sample, parts in pages(site, reading):
        own = {day for it in parts if it.when for day in days_of(it.when, sample.page.document, site.order)}
        is_judged = sample.is_whole and bool(sample.row.days) and bool(own or not any(it.when for it in parts))
        near = {str(date.fromisoformat(day) + timedelta(step)) for day in own for step in (-1, 0, 1)}
        yield sample, int(is_judged and near.isdisjoint(sample.row.days)), int(is_judged)


def repeated_dates(site: Site, reading: Reading) -> Tallies:
    """A page's own date is the same day in most threads. A thread's is the same minute on several authors' posts."""
    threads: defaultdict[str | None, set[str]] = defaultdict(set)
    for sample, parts in pages(site, reading):
        for part in parts:
            if part.when and not part.when.is_relative and len(moment := site.moment(sample, part) or "") >= DAY:
                threads[moment[:DAY]].add(sample.thread)
    listed = Counter(day for sample in site.samples for day in sample.row.days)
    everywhere = {
        day for day, having in threads.items() if len(having) > max(0.8 * site.threads, 3) > listed[day or ""] * 2
    }
    for sample, parts in pages(site, reading):
        shown = [site.moment(sample, part) or "" for part in parts]
        timed = [part.when and part.when.has_time and not part.when.is_relative for part in parts]
        authors = Counter(
            it
            for it, _ in {
                (it, part.author) for it, part in zip(compress(shown, timed), compress(parts, timed), strict=True)
            }
        )
        yield sample, sum(it[:DAY] in everywhere or (bool(it) and authors[it] > 1) for it in shown), len(parts)


def order_of_dates(site: Site, reading: Reading) -> Tallies:
    """Posts of one kind follow each other in time, forwards or backwards."""
    steps: dict[Sample, Counter[bool]] = {}
    for sample, parts in pages(site, reading):
        columns = defaultdict(list)
        for part in parts:
            if moment := site.moment(sample, part):
                body = sample.element(part.body)
                columns[body.steps, body.depth].append(moment)
        pairs = (pair for column in columns.values() for pair in pairwise(column))
        steps[sample] = Counter(one < other for one, other in pairs if one[: len(other)] != other[: len(one)])
    rises = sum(it[True] - it[False] for it in steps.values()) >= 0
    for sample, parts in pages(site, reading):
        yield sample, steps[sample][not rises], max(len(parts) - 1, 0)
