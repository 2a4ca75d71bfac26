"""Narrowing posts by where, by whom and when they were written. Search and export share these."""

import math
import re
from calendar import monthrange
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Row, Select, and_, select

from ontoforum.errors import UserError
from ontoforum.store.index import concept_index
from ontoforum.store.schema import forums, mentions, posts, threads
from ontoforum.store.search.hierarchy import concepts_named
from ontoforum.store.sql import unindexed

_PERIOD = re.compile(r"(\d{4})(?:-(\d\d?)(?:-(\d\d?))?)?", re.ASCII)
_NAMES_LISTED = 20
_BY_THREAD = 3  # steps, as a thread's id is a long text


@dataclass(frozen=True, slots=True)
class Filters:
    """The limits of a search or an export, as the user typed them."""

    forum: str | None = None
    board: str | None = None
    author: str | None = None
    since: str | None = None  # a year, a month or a day; both ends are included
    until: str | None = None
    min_rank: float | None = None
    concept: str | None = None  # the IRI, the label or a synonym of a class that the crawl found in the post
    narrower: bool = False  # `concept` takes in the classes below it
    relevant: bool | None = None  # only the threads that are on the topic, or only those that are not
    thread: str | None = None  # its id
    board_key: str | None = None  # tells a forum's boards of one name apart
    undated: bool = False


class Criterion(NamedTuple):
    """The filters that one index answers, in three forms."""

    condition: ColumnElement[bool]  # on a row of `posts`
    check: ColumnElement[bool]  # the same, for so few rows that no list pays
    candidates: Select[int]  # the numbers of the posts that meet it, from an index
    steps: int = 1  # what its index takes for each of them, where the plainest takes 1
    checks_others: bool = False  # its candidates also meet the criteria of the forum and the thread


def conditions_of(connection: Connection, filters: Filters) -> list[ColumnElement[bool]]:
    """What a row of `posts` must meet. No other table has to be joined."""
    return [criterion.condition for criterion in criteria_of(connection, filters)]


def criteria_of(connection: Connection, filters: Filters) -> list[Criterion]:
    """Those of the date, the forum and author, the thread and the concept, as far as the filters name them."""
    for name in (filters.forum, filters.board, filters.author, filters.concept):
        if name is not None and name.encode(errors="ignore").decode() != name:
            raise UserError(f"The name {name!r} is not valid text. Set the terminal's encoding to UTF-8.")
    dates = _date_conditions(filters)
    forum_id = None if filters.forum is None else find_forum(connection, filters.forum).id
    origin = [] if forum_id is None else [posts.c.forum_id == forum_id]
    criteria = _thread_criteria(connection, filters, forum_id)
    if dates:
        criteria.insert(0, _date_criterion(dates, origin, criteria))
    if filters.author is not None:
        # The index of authors starts with the forum, so one is always named.
        in_forum = origin[0] if origin else posts.c.forum_id.in_(select(forums.c.id))
        origin = [in_forum, posts.c.author.in_(_author_spellings(connection, filters.author, in_forum))]
    if origin:
        criteria.insert(0, Criterion(and_(*origin), and_(*origin), select(posts.c.number).where(*origin)))
    if filters.concept is not None:
        holders = concept_index.holders(concept_numbers(connection, filters.concept, filters.narrower))
        is_holder = holders.where(mentions.c.post == posts.c.number).correlate(posts).exists()
        criteria.append(Criterion(posts.c.number.in_(holders), is_holder, holders))
    elif filters.narrower:
        raise UserError("narrower widens a concept to the classes below it. Name one with concept.")
    return criteria


def _date_criterion(
    dates: Sequence[ColumnElement[bool]], forum: Sequence[ColumnElement[bool]], of_threads: Sequence[Criterion]
) -> Criterion:
    """The index of dates also has each post's forum and thread, so the candidates meet those conditions too."""
    others = [*forum, *(it.candidates.whereclause for it in of_threads)]
    candidates = select(posts.c.number).where(*dates, *(unindexed(it) for it in others if it is not None))
    return Criterion(and_(*dates), and_(*dates), candidates, _BY_THREAD if of_threads else 1, checks_others=True)


def _thread_criteria(connection: Connection, filters: Filters, forum_id: str | None) -> list[Criterion]:
    places: list[ColumnElement[bool]] = []
    verdicts: list[ColumnElement[bool]] = []
    if filters.board is not None:
        places.append(threads.c.board.in_(_board_spellings(connection, filters.board, forum_id)))
    if filters.board_key is not None:
        places.append(threads.c.board_key == filters.board_key)
    if filters.thread is not None:
        places.append(threads.c.id == filters.thread)
    if filters.relevant is not None:
        if connection.scalar(select(threads.c.id).where(threads.c.score.is_not(None)).limit(1)) is None:
            raise UserError(
                "No thread was judged by a topic. Crawl with an ontology or keywords, or leave out relevant."
            )
        verdicts.append(threads.c.relevant == filters.relevant)
    if filters.min_rank is not None:
        if math.isnan(filters.min_rank):
            raise UserError("The minimum rank is not a number. Give one such as 0.5.")
        verdicts.append(threads.c.rank >= filters.min_rank)
    if not (places or verdicts):
        return []
    chosen = select(threads.c.id).where(*places, *verdicts)
    is_listed = posts.c.thread_id.in_(chosen.correlate(None))
    is_chosen = chosen.where(threads.c.id == posts.c.thread_id).correlate(posts).exists()
    in_forum = chosen if forum_id is None else chosen.where(unindexed(threads.c.forum_id == forum_id))
    candidates = select(posts.c.number).where(posts.c.thread_id.in_(in_forum.correlate(None)))
    # No index has the verdicts, so listing threads by them alone reads every thread.
    return [Criterion(is_listed if places else is_chosen, is_chosen, candidates, _BY_THREAD)]


def find_forum(connection: Connection, name: str) -> Row[Any]:
    """The row of `forums` that is meant by an id, an entry URL, a name, or a part that only one forum has."""
    known = connection.execute(select(forums).order_by(forums.c.entry)).all()
    if not known:
        raise UserError("The store holds no forum yet. Run 'ontoforum crawl URL' first.")
    wanted = _bare(name)
    candidates = (
        [forum for forum in known if name in (forum.id, forum.entry)]
        or [forum for forum in known if wanted in (_bare(forum.entry), _bare(forum.name or forum.entry))]
        or [forum for forum in known if wanted in _bare(forum.entry) or wanted in _bare(forum.name or "")]
        or [forum for forum in known if forum.id.startswith(wanted)]
    )
    if len(candidates) == 1:
        return candidates[0]
    problem = f"Several forums match {name!r}" if candidates else f"No forum matches {name!r}"
    listed = _listed([f"{forum.entry} (id {forum.id})" for forum in candidates or known])
    raise UserError(f"{problem}. Name one of: {listed}.")


def _bare(name: str) -> str:
    return re.sub(r"^https?://", "", name.strip().casefold()).rstrip("/")


def _listed(names: list[str]) -> str:
    shown = ", ".join(names[:_NAMES_LISTED])
    shown = "".join(character for character in shown if character.isprintable())  # the names come from forums
    return shown + (f" and {len(names) - _NAMES_LISTED} more" if len(names) > _NAMES_LISTED else "")


def _board_spellings(connection: Connection, name: str, forum_id: str | None) -> list[str]:
    statement = select(threads.c.board).distinct().where(threads.c.board.is_not(None))
    if forum_id is not None:
        statement = statement.where(threads.c.forum_id == forum_id)
    boards: list[str] = sorted(connection.scalars(statement))
    if spellings := _same_names(name, boards):
        return spellings
    advice = f"Name one of: {_listed(boards)}." if boards else "No thread has a known board, so leave this filter out."
    raise UserError(f"No board is called {name!r}. {advice}")


def _author_spellings(connection: Connection, name: str, in_forum: ColumnElement[bool]) -> list[str]:
    """The name as given if someone has it, since Bob and bob can be two people. Failing that, in any case."""
    named = select(posts.c.author).where(in_forum, posts.c.author.is_not(None))
    if connection.scalar(named.where(posts.c.author == name).limit(1)):
        return [name]
    authors: list[str] = list(connection.scalars(named.distinct()))
    if spellings := _same_names(name, authors):
        return spellings
    similar = get_close_matches(name, authors)
    advice = f"Similar names: {_listed(similar)}." if similar else "Give the whole name, as the forum shows it."
    raise UserError(f"No author is called {name!r}. {advice}")


def concept_numbers(connection: Connection, name: str, narrower: bool) -> list[int]:
    known, iris = concept_index.known(connection), concepts_named(connection, name, narrower)
    numbers = [number for number, iri, _ in known if iri in iris]
    if numbers or (iris and narrower):
        return numbers
    if not known:
        raise UserError("No post holds a concept. Crawl with an ontology or keywords, or leave this filter out.")
    labels = sorted({label for _, _, label in known})
    advice = _listed(get_close_matches(name, labels) or labels)
    raise UserError(f"No post holds the concept {name!r}. Give an IRI, a label or a synonym, such as: {advice}.")


def _same_names(name: str, names: list[str]) -> list[str]:
    wanted = name.strip().casefold()
    return [other for other in names if other.casefold() == wanted]


def _date_conditions(filters: Filters) -> list[ColumnElement[bool]]:
    """Dates compare as text. A post known only by its year or month counts if all of that lies within the range."""
    since = None if filters.since is None else _period(filters.since)
    until = None if filters.until is None else _period(filters.until)
    if since and until and since[: len(until)] > until:
        raise UserError(f"No date is since {since} and until {until}. Swap the two.")
    conditions: list[ColumnElement[bool]] = [posts.c.date.is_(None)] if filters.undated else []
    if since:
        conditions.append(posts.c.date >= re.sub(r"(-01)+$", "", since))  # "2020" is since 2020-01-01
    if until:
        until = _widest_ending_with(until)
        conditions.append(posts.c.date < f"{until}~")  # sorts after every date within the period
        conditions.extend(posts.c.date != until[:length] for length in (4, 7) if length < len(until))
    return conditions


def _period(text: str) -> str:
    """A year, month or day in ISO 8601."""
    if found := _PERIOD.fullmatch(text.strip()):
        year, month, day = found.groups()
        with suppress(ValueError):
            first_day = date(int(year), int(month or 1), int(day or 1))
            return first_day.isoformat()[: 10 if day else 7 if month else 4]
    raise UserError(f"{text!r} is not a date. Write a year, a month or a day: 2024, 2024-03 or 2024-03-31.")


def _widest_ending_with(period: str) -> str:
    """The month or year that ends when this period does, if there is one."""
    year, *rest = map(int, period.split("-"))
    if len(rest) == 2 and rest[1] == monthrange(year, rest[0])[1]:
        period = period[:7]
    return period[:4] if period[4:] == "-12" else period
