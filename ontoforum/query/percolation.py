"""Search turned round: which of many queries one post meets.

Each query is filed under cues, which are pairs of its rarest words. A post that meets the query holds both words of
some cue, so only the queries that are filed under a post's own words have to be tried on it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import product
from typing import Any, NamedTuple

from ontoforum.query.tokens import spaced_words
from ontoforum.query.tree import And, Not, Or, Query, Term

ALWAYS = ""  # the key that every post has
LONGEST_KEY = 40  # an index cannot hold words of any length
LONGEST_PREFIX = 5  # each length in use costs a look-up for every word of a post
MOST_COMBINED = 16  # cues that may come of multiplying out (a OR b) (c OR d)

# A query as JSON: "a phrase", "a prefix*", ["AND", ...], ["OR", ...] or ["NOT", one]. No word holds a space or a *.
Rule = str | list[Any]
Commonness = Callable[[str], float]  # of a word, on the Zipf scale


class Cue(NamedTuple):
    """Two keys that a post must both have for a query to be tried on it."""

    key: str  # a word, or its start and a *
    second: str


def rule_of(query: Query) -> Rule:
    match query:
        case Term(words, prefix):
            return " ".join(words) + "*" * prefix
        case Not(part):
            return ["NOT", rule_of(part)]
        case And(parts) | Or(parts):
            return ["AND" if isinstance(query, And) else "OR", *map(rule_of, parts)]


def query_of(rule: Rule) -> Query:
    if isinstance(rule, str):
        return Term(tuple(rule.removesuffix("*").split()), rule.endswith("*"), rule)
    parts = tuple(map(query_of, rule[1:]))
    return Not(parts[0]) if rule[0] == "NOT" else And(parts) if rule[0] == "AND" else Or(parts)


def cues_of(query: Query, commonness: Commonness) -> set[Cue]:
    """The cues to file a query under: the two rarest words of each way to meet it.

    >>> cues_of(And((Term.of("the"), Term.of("fever"), Not(Term.of("hay")))), lambda word: -len(word))
    {Cue(key='fever', second='the')}
    """

    def zipf(key: str) -> float:
        if key.endswith("*"):
            return max(commonness(key[:-1]), 9 - len(key))  # it stands for more words the shorter it is
        return commonness(key) if key else 9

    ranked = (sorted(keys, key=lambda key: (zipf(key), key)) for keys in _ways(query, False, zipf))
    return {Cue(*[*keys, ALWAYS, ALWAYS][:2]) for keys in ranked}


def prefix_lengths(cues: Iterable[Cue]) -> set[int]:
    return {len(key) - 1 for cue in cues for key in cue if key.endswith("*")}


class Candidate:
    """A post, cut into words as the keyword index cuts it."""

    def __init__(self, title: str, text: str) -> None:
        self._spaced = f" {' '.join(spaced_words(title).split())} \n {' '.join(spaced_words(text).split())} "
        self._words = set(self._spaced.split())

    def keys(self, lengths: Iterable[int]) -> set[str]:
        """The keys under which a query that it meets may be filed. `lengths` are those of the prefixes in use."""
        keys = {ALWAYS, *(word[:LONGEST_KEY] for word in self._words)}
        for length in lengths:
            keys.update([word[:length] + "*" for word in self._words if len(word) >= length])
        return keys

    def meets(self, rule: Rule) -> bool:
        if isinstance(rule, str):
            if rule.endswith("*"):
                return f" {rule[:-1]}" in self._spaced
            return f" {rule} " in self._spaced if " " in rule else rule in self._words
        met = map(self.meets, rule[1:])
        return all(met) if rule[0] == "AND" else any(met) if rule[0] == "OR" else not any(met)


def _ways(query: Query, negated: bool, zipf: Commonness) -> list[frozenset[str]]:
    """Sets of keys. A post that meets the query has all the keys of at least one."""
    match query:
        case Term():
            return [frozenset(() if negated else _keys(query))]
        case Not(part):
            return _ways(part, not negated, zipf)
        case And(parts) | Or(parts):
            each = [_ways(part, negated, zipf) for part in parts]
            if isinstance(query, Or) != negated:  # De Morgan
                return [way for ways in each for way in ways]
            each.sort(key=lambda ways: sum(10 ** min(map(zipf, way or [ALWAYS])) for way in ways))
            combined = each[0]
            for ways in each[1:]:
                if len(ways) == 1 or len(combined) * len(ways) <= MOST_COMBINED:
                    combined = [one | other for one, other in product(combined, ways)]
            return combined


def _keys(term: Term) -> Iterator[str]:
    *leading, last = term.words
    yield from (word[:LONGEST_KEY] for word in leading)
    yield last[:LONGEST_PREFIX] + "*" if term.prefix else last[:LONGEST_KEY]
