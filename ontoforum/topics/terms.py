"""A topic's terms in one language, keyed by their stems."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ontoforum.ontology.model import LABEL, LOOSE_SYNONYM, OWN_TERM, Concept
from ontoforum.text.tokens import (
    ACCENTS_OPTIONAL,
    BREAK,
    fold,
    primary_language,
    stemmer_for,
    tokenize,
    without_accents,
)
from ontoforum.text.variants import spellings
from ontoforum.topics.languages import Coverage
from ontoforum.topics.lexicon import Exclusion

CHOSEN, SURE, DOUBTFUL, EXCLUDED = "!", "+", "?", "-"
STANDINGS = {OWN_TERM: CHOSEN, LOOSE_SYNONYM: DOUBTFUL}
EVERY_CONCEPT = -1


class TermEntry(NamedTuple):
    """One spelling of a term, and the concept that it names."""

    concept: int  # its place in the topic
    standing: str
    foreign_language: str
    spelling: str


@dataclass(frozen=True, slots=True)
class TermTable:
    """Terms by stem. `packed` maps stems, joined by spaces, to entries; the start of a longer phrase has none."""

    language: str
    packed: dict[str, str]

    def entries(self, key: str) -> list[TermEntry]:
        fields = self.packed.get(key, "").split("\t")
        return [TermEntry(int(fields[at]), *fields[at + 1 : at + 4]) for at in range(0, len(fields) - 1, 4)]

    def to_json(self) -> list[str]:
        """The table as its language and two long strings, which load three times as fast as an object would."""
        return [self.language, "\n".join(self.packed), "\n".join(self.packed.values())]

    @classmethod
    def from_json(cls, value: list[str]) -> TermTable:
        language, keys, entries = value
        return cls(language, dict(zip(keys.split("\n"), entries.split("\n"), strict=True)))


def build_term_table(
    concepts: Sequence[Concept], exclusions: Sequence[Exclusion], coverage: Coverage, every_language: bool
) -> TermTable:
    language = coverage.language
    stem = stemmer_for(language).__getitem__
    packed: dict[str, str] = {}
    for entry in _entries(concepts, exclusions, coverage, every_language):
        is_plain = entry.spelling.isascii() and entry.spelling.replace(" ", "").isalpha()
        stems = list(map(stem, entry.spelling.split() if is_plain else tokenize(entry.spelling)))
        line = f"{entry.concept}\t{entry.standing}\t{entry.foreign_language}\t{entry.spelling}\t"
        keys = [stems]
        if BREAK in stems:
            keys = [[part for part in stems if part != BREAK], " ".join(stems).strip(BREAK + " ").split()]
        elif len(stems) == 1 and language != "en":
            # A stemmer may cut the base form shorter than the others: Swedish "motor" to "mot", "motorer" to "motor".
            keys.append([fold(entry.spelling)])
        for parts in keys:
            key = " ".join(parts)
            if key and not (known := packed.get(key, "")).endswith(line):
                packed[key] = known + line
            for length in range(2, len(parts)):
                packed.setdefault(" ".join(parts[:length]), "")
    return TermTable(language, packed)


def _entries(
    concepts: Sequence[Concept], exclusions: Sequence[Exclusion], coverage: Coverage, every_language: bool
) -> Iterator[TermEntry]:
    language = coverage.language
    is_all_capitals = _is_written_in_capitals(concepts)
    places = {}
    for place, concept in enumerate(concepts):
        places[concept.iri] = place
        tags = [primary_language(name.language) for name in concept.names]
        # Where the topic hardly speaks the forum's language, names and loan words are the best there is.
        borrowed = coverage.main_language if coverage.is_poor and language not in tags else ""
        for tag, name in zip(tags, concept.names, strict=True):
            if tag not in ("", language, borrowed) and not every_language:
                continue
            if name.kind == LABEL and (OWN_TERM, name.language, name.text) in concept.names:
                continue  # As the user's own term, it weighs more.
            for spelling, is_ambiguous in spellings(name.text.lower() if is_all_capitals else name.text).items():
                standing = DOUBTFUL if is_ambiguous else STANDINGS.get(name.kind, SURE)
                foreign_language = "" if tag == language else tag
                yield TermEntry(place, standing, foreign_language, spelling)
                if not spelling.isascii() and language in ACCENTS_OPTIONAL:
                    yield TermEntry(place, standing, foreign_language, without_accents(spelling))
    for term, tag, iri in exclusions:
        if (every_language or primary_language(tag) in ("", language)) and (not iri or iri in places):
            yield TermEntry(places.get(iri, EVERY_CONCEPT), EXCLUDED, "", term)


def _is_written_in_capitals(concepts: Sequence[Concept]) -> bool:
    """Some vocabularies write "FEVER" and "CHEST PAIN", which are then no acronyms."""
    terms = [name.text for concept in concepts[:: len(concepts) // 200 + 1] for name in concept.names]
    long_terms = [term for term in terms if len(term) > 6]
    return sum(map(str.isupper, long_terms)) > max(1, 0.8 * len(long_terms))
