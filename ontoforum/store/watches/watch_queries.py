"""The standing queries, and the index by which a post finds those that it meets."""

from __future__ import annotations

import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from sqlalchemy import (
    ARRAY,
    JSON,
    Column,
    ColumnElement,
    Connection,
    Row,
    Select,
    Text,
    any_,
    bindparam,
    delete,
    func,
    select,
)

from ontoforum.errors import UserError
from ontoforum.query.percolation import Candidate, Cue, Rule, prefix_lengths
from ontoforum.store.schema import cues, matches, prefixes, watches
from ontoforum.store.sql import batches, timestamp, upsert
from ontoforum.store.watches.watch_filters import rule_in, stored

LONGEST_NAME = 200
NAME = re.compile(f"[^\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]{{1,{LONGEST_NAME}}}")


_ANY = select(watches.c.number).limit(1)
_PREFIXES = select(prefixes.c.length)
_RULES = select(watches.c.number, watches.c.rule, watches.c.webhook).where(
    watches.c.number.in_(bindparam("numbers", expanding=True))
)


@dataclass(frozen=True, slots=True)
class Watch:
    """A standing query as it is saved: as typed, as a rule, and with the cues that it is filed under."""

    name: str
    query: str
    rule: Rule
    cues: set[Cue]
    sources: Sequence[str] = ()
    webhook: str | None = None
    pseudonymize: bool = False
    filters: dict[str, Any] = field(default_factory=dict)


def save(connection: Connection, given: Sequence[Watch], *, replace: bool = False) -> tuple[int, int]:
    """Store watches, and return how many were added and how many changed. A changed watch keeps its matches."""
    added = changed = 0
    for batch in batches(given):
        named = select(watches).where(watches.c.name.in_([watch.name for watch in batch]))
        held = {row.name: row for row in connection.execute(named)}
        fresh = [watch for watch in batch if watch.name not in held or _differs(watch, held[watch.name])]
        stale = [held[watch.name] for watch in fresh if watch.name in held]
        if stale and not replace:
            raise UserError(f"Another watch is already called {stale[0].name!r}. Choose a new name, or add --replace.")
        if stale:
            connection.execute(delete(cues).where(cues.c.watch.in_([row.number for row in stale])))
            silenced = [held[watch.name].number for watch in fresh if watch.name in held and not watch.webhook]
            connection.execute(matches.update().where(matches.c.watch.in_(silenced)).values(due_at=None))
        if fresh:
            _write(connection, fresh)
        added, changed = added + len(fresh) - len(stale), changed + len(stale)
    return added, changed


def remove(connection: Connection, numbers: Sequence[int]) -> None:
    for batch in batches(numbers):
        for column in (matches.c.watch, cues.c.watch, watches.c.number):
            connection.execute(delete(column.table).where(column.in_(batch)))
    if not any_exist(connection):
        connection.execute(delete(prefixes))


def find(connection: Connection, name: str) -> Row[Any]:
    watch = connection.execute(select(watches).where(watches.c.name == name)).first() if NAME.fullmatch(name) else None
    if watch is None:
        raise UserError(f"No watch is called {name!r}. 'ontoforum watch list' shows the names.")
    return watch


def count(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(watches)).scalar_one()


def any_exist(connection: Connection) -> bool:
    return bool(connection.execute(_ANY).all())


def met_by(connection: Connection, posts: Sequence[Candidate]) -> list[list[Row[Any]]]:
    """For each post, the `number`, `rule` and `webhook` of the watches whose query it meets."""
    lengths = connection.scalars(_PREFIXES).all()
    cued = _cued(connection.dialect.name)
    hopeful = [set(connection.scalars(cued, {"keys": list(post.keys(lengths))}).all()) for post in posts]
    tried = {
        row.number: row
        for batch in batches(list(set().union(*hopeful)))
        for row in connection.execute(_RULES, {"numbers": batch}).all()
    }
    return [
        [tried[number] for number in sorted(numbers & tried.keys()) if post.meets(rule_in(tried[number].rule))]
        for post, numbers in zip(posts, hopeful, strict=True)
    ]


@cache
def _cued(dialect: str) -> Select[Any]:
    """The keys go as one value, since a long page has more words than a statement may have parameters."""

    def is_among_keys(column: Column[str]) -> ColumnElement[bool]:
        if dialect == "sqlite":
            return column.in_(select(func.json_each(bindparam("keys", type_=JSON)).table_valued("value").c.value))
        return column == any_(bindparam("keys", type_=ARRAY(Text)))

    return select(cues.c.watch).where(is_among_keys(cues.c.key), is_among_keys(cues.c.second))


def _settings(watch: Watch) -> dict[str, Any]:
    named = {name: getattr(watch, name) for name in ("query", "webhook", "pseudonymize")}
    return named | {"rule": stored(watch.rule, watch.filters), "sources": list(watch.sources)}


def _differs(watch: Watch, held: Row[Any]) -> bool:
    return any(getattr(held, name) != value for name, value in _settings(watch).items())


def _write(connection: Connection, given: Sequence[Watch]) -> None:
    now = timestamp()
    rows = [_settings(watch) | {"name": watch.name, "id": secrets.token_hex(8), "created_at": now} for watch in given]
    connection.execute(upsert(connection, watches, ("name",), tuple(_settings(given[0]))), rows)
    named = select(watches.c.name, watches.c.number).where(watches.c.name.in_([watch.name for watch in given]))
    numbers = {row.name: row.number for row in connection.execute(named)}
    filed = [cue._asdict() | {"watch": numbers[watch.name]} for watch in given for cue in watch.cues]
    connection.execute(cues.insert(), filed)
    if lengths := prefix_lengths(cue for watch in given for cue in watch.cues):
        connection.execute(upsert(connection, prefixes, ("length",)), [{"length": each} for each in sorted(lengths)])
