"""A watch's filters. They are those of search, and are stored together with its rule."""

from collections.abc import Collection
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, select

from ontoforum.errors import UserError
from ontoforum.query.percolation import Rule
from ontoforum.store.schema import posts
from ontoforum.store.search.filters import Filters, conditions_of, find_forum
from ontoforum.store.sql import batches

Stored = Rule | dict[str, Any]  # a rule alone, or under "query" beside its "filters"


def checked(connection: Connection, filters: Filters) -> dict[str, Any]:
    """The filters that are set, with the forum as its id. One that a search would refuse is refused."""
    conditions_of(connection, filters)
    unset = asdict(Filters())
    given = {name: value for name, value in asdict(filters).items() if value is not unset[name]}
    return given | ({"forum": find_forum(connection, filters.forum).id} if filters.forum else {})


def stored(rule: Rule, filters: dict[str, Any]) -> Stored:
    return {"query": rule, "filters": filters} if filters else rule


def rule_in(value: Stored) -> Rule:
    rule: Rule = value["query"] if isinstance(value, dict) else value
    return rule


def filters_in(value: Stored) -> dict[str, Any]:
    return dict(value["filters"]) if isinstance(value, dict) else {}


def in_words(filters: dict[str, Any]) -> str:
    """
    >>> in_words({"board": "Flu", "narrower": True, "relevant": False})
    'board Flu, narrower, not relevant'
    """
    names = {name: name.replace("_", " ") for name in filters}
    return ", ".join(
        "not " * (not it) + names[name] if isinstance(it, bool) else f"{names[name]} {it}".strip()
        for name, it in filters.items()
    )


def passing(connection: Connection, filters: dict[str, Any], numbers: Collection[int]) -> set[int]:
    """Those of the posts that pass the filters."""
    try:
        conditions = conditions_of(connection, Filters(**filters))
    except UserError:  # the store no longer has that forum, board, author or concept, so nor has any of these posts
        return set()
    chosen = select(posts.c.number).where(*conditions)
    return {
        it for batch in batches(list(numbers)) for it in connection.scalars(chosen.where(posts.c.number.in_(batch)))
    }
