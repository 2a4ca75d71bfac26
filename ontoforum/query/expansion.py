"""Widens a query by what an ontology knows of its keywords: their other names, and the concepts near them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ontoforum.ontology.lookup import ConceptFinder
from ontoforum.ontology.model import LOOSE_SYNONYM, OWN_TERM, Name, Ontology
from ontoforum.query.activation import BROADER, SAME, Activation, spread
from ontoforum.query.tree import And, Not, Or, Query, Term, wanted_terms
from ontoforum.text.frequency import FUNCTION_WORD, frequency, phrase_frequency
from ontoforum.text.inflections import other_forms
from ontoforum.text.spellings import spellings
from ontoforum.text.tokens import primary_language
from ontoforum.topics.weights import DOUBTFUL_SHARE, is_acronym

# These bound the cost of a search, however broad its classes and however long its query.
MOST_TERMS = 600
MOST_CONCEPTS_WEIGHED = 3000
MOST_KEYWORDS = 24
LONGEST_NAME = 5  # in keywords

SYNONYM_WEIGHT = 0.8
WEIGHT_STEPS = 10  # the index is asked once for each different weight
# The index ignores case, so it cannot tell the acronym ALL from "all". On the Zipf scale:
COMMONEST_ACRONYM, COMMONEST_WORD = 4.5, 5.6
IDENTIFIER = re.compile(r"\S*[:_/#]\S+")


class Reason(NamedTuple):
    """A concept that a keyword led to."""

    iri: str
    label: str
    keyword: str  # as it was written
    relation: str  # same, narrower, broader, or a link's name
    distance: int  # in links from the keyword's own concept
    weight: float


@dataclass(frozen=True, slots=True)
class Expansion:
    """A query widened by an ontology, with the weight of each term and the reasons for it."""

    original: Query
    query: Query  # what a post must meet
    weights: Mapping[Term, float]  # of every term that adds to the score; 1 for those that were typed
    reasons: Mapping[Term, Sequence[Reason]]
    unknown: Sequence[str]  # the keywords that name no concept, and so stand for themselves
    cut_short: Sequence[str]  # the keywords with more concepts than a search can take

    def warnings(self) -> list[str]:
        warnings = [
            f'"{keyword}" leads to more terms than a search takes, so the remote and rare ones are left out. '
            "Search for narrower classes to reach them."
            for keyword in self.cut_short
        ]
        if self.unknown and not self.reasons:
            warnings.append(
                "No keyword names a class, so this is a plain search. `ontoforum terms ONTOLOGY` lists the classes."
            )
        return warnings

    def reasons_for(self, terms: Iterable[Term]) -> list[Reason]:
        """The concepts that these terms name, each once, the weightiest first."""
        found = [reason for term in terms for reason in self.reasons.get(term, ())]
        strongest: dict[str, Reason] = {}
        for reason in sorted(found, key=lambda reason: (-reason.weight, reason.label)):
            strongest.setdefault(reason.iri, reason)
        return list(strongest.values())


def expand(query: Query, ontology: Ontology, languages: Iterable[str | None] = ()) -> Expansion:
    """Widen a query by the ontology's names in `languages`, by default any. A lexicon comes with a topic's ontology.

    Negated keywords and prefixes stay as they are. Broader concepts add to a hit's score, but make no post a hit.
    """
    return _Expander(query, ontology, languages).expansion()


class _Expander:
    def __init__(self, query: Query, ontology: Ontology, languages: Iterable[str | None]) -> None:
        self._query = query
        self._ontology = ontology
        self._languages = sorted({primary_language(language) for language in languages} - {""})
        self._finder = ConceptFinder(ontology)
        self._weights = dict.fromkeys(wanted_terms(query), 1.0)
        self._keywords = [term for term in self._weights if not term.label.endswith("*")][:MOST_KEYWORDS]
        self._reasons: dict[Term, list[Reason]] = {}
        self._known: set[Term] = set()
        self._cut_short: list[str] = []
        self._widenings: dict[tuple[Term, ...], list[Term]] = {}

    def expansion(self) -> Expansion:
        widened = self._widened(self._query)
        unknown = [term.label for term in self._keywords if term not in self._known]
        return Expansion(self._query, widened, self._weights, self._reasons, unknown, self._cut_short)

    def _widened(self, query: Query) -> Query:
        match query:
            case Term():
                return _any([query, *self._alternatives((query,))])
            case Not():
                return query
            case Or(parts):
                return _any(map(self._widened, parts))
            case And(parts):
                required = tuple(self._required(parts))
                return And(required) if len(required) > 1 else required[0]

    def _required(self, parts: Sequence[Query]) -> Iterator[Query]:
        """Keywords in a row may name one concept, as in: chest pain."""
        while parts:
            for length in range(min(LONGEST_NAME, len(parts)), 1, -1):
                run = tuple(part for part in parts[:length] if isinstance(part, Term))
                if len(run) == length and (alternatives := self._alternatives(run)):
                    yield _any([And(run), *alternatives])
                    break
            else:
                length = 1
                yield self._widened(parts[0])
            parts = parts[length:]

    def _alternatives(self, run: tuple[Term, ...]) -> list[Term]:
        if run not in self._widenings:
            self._widenings[run] = self._widen(run) if set(run) <= set(self._keywords) else []
        return self._widenings[run]

    def _widen(self, run: tuple[Term, ...]) -> list[Term]:
        keyword = " ".join(term.label for term in run)
        typed = tuple(word for term in run for word in term.words)
        if self._commonness(typed, "") >= FUNCTION_WORD:
            return []
        origins = self._finder.find(keyword) if IDENTIFIER.fullmatch(keyword) else self._finder.named(keyword)
        if not origins:
            return []
        self._known.update(run)
        room = MOST_TERMS * len(run) // len(self._keywords)
        taken: dict[Term, bool] = {}  # whether the term makes a post a hit
        for activation, term, weight in self._terms_near(origins, typed):
            if len(taken) >= room and term not in taken:
                self._cut_short.append(keyword)
                break
            taken[term] = taken.get(term, False) or activation.relation != BROADER
            weight = max(round(weight * WEIGHT_STEPS), 1) / WEIGHT_STEPS
            self._weights[term] = max(weight, self._weights.get(term, 0))
            iri, relation, distance, _ = activation
            reason = Reason(iri, self._ontology.label(iri), keyword, relation, distance, weight)
            self._reasons.setdefault(term, []).append(reason)
        return [term for term, admits in taken.items() if admits]

    def _terms_near(self, origins: list[str], typed: tuple[str, ...]) -> Iterator[tuple[Activation, Term, float]]:
        """The keyword's own concepts first, and then the terms that are both near and likely to be written."""
        candidates = []
        for activation in islice(spread(self._ontology, origins), MOST_CONCEPTS_WEIGHED):
            for name in self._names(activation.iri):
                for spelling, is_ambiguous in spellings(name.text).items():
                    if term := Term.of(spelling):
                        zipf = self._commonness(term.words, name.language)
                        if name.kind == OWN_TERM or term.words == typed or not _is_misleading(spelling, zipf):
                            share = DOUBTFUL_SHARE if is_ambiguous or name.kind == LOOSE_SYNONYM else 1
                            worth = activation.strength * share * max(zipf + 1, 1 / len(term.words))
                            candidates.append((activation.relation != SAME, -worth, activation, name, term, share))
        candidates.sort(key=lambda candidate: candidate[:2])
        for _, _, activation, name, term, share in candidates:
            forms = self._forms(term, name.language)
            is_typed = activation.relation == SAME and any(form.words == typed for form in forms)
            weight = 1 if is_typed else activation.strength * share * SYNONYM_WEIGHT
            yield from ((activation, form, weight) for form in forms)

    def _names(self, iri: str) -> Sequence[Name]:
        """Those in the posts' languages. Failing that, loan words are the best there is."""
        names = self._ontology[iri].names
        if not self._languages:
            return names
        for wanted in (("", *self._languages), ("en",)):
            if fitting := [name for name in names if primary_language(name.language) in wanted]:
                return fitting
        return names

    def _forms(self, term: Term, language: str) -> list[Term]:
        start, space, last = term.label.lower().rpartition(" ")
        others = [start + space + form for each in self._spoken(language) for form in other_forms(last, each)]
        return list(dict.fromkeys(filter(None, [term, *map(Term.of, others)])))

    def _commonness(self, words: Sequence[str], language: str) -> float:
        return max(phrase_frequency([frequency(word, each) for word in words]) for each in self._spoken(language))

    def _spoken(self, language: str) -> list[str]:
        return [own] if (own := primary_language(language)) else self._languages or ["en"]


def _is_misleading(spelling: str, zipf: float) -> bool:
    if spelling.isascii() and (len(spelling) <= 2 or not any(map(str.isalpha, spelling))):
        return True
    return zipf >= (COMMONEST_ACRONYM if is_acronym(spelling) else COMMONEST_WORD) and spelling.isascii()


def _any(parts: Iterable[Query]) -> Query:
    flat = tuple(dict.fromkeys(each for part in parts for each in (part.parts if isinstance(part, Or) else [part])))
    return Or(flat) if len(flat) > 1 else flat[0]
