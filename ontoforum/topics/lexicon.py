"""The user's own terms: a CSV file that adds words to a topic, and takes misleading ones out."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import quote

from ontoforum.errors import UserError
from ontoforum.ontology.lookup import ConceptFinder
from ontoforum.ontology.model import LABEL, OWN_TERM, Name, Ontology, texts_in
from ontoforum.ontology.readers.names import clean
from ontoforum.text.tokens import primary_language
from ontoforum.textfiles import Row, read_rows

OWN_TERMS = "urn:ontoforum:term:"
COLUMNS = {
    **dict.fromkeys(("term", "terms"), "term"),
    **dict.fromkeys(("language", "lang"), "language"),
    **dict.fromkeys(("iri", "uri"), "iri"),
    **dict.fromkeys(("exclude", "excluded"), "exclude"),
}
# A spreadsheet writes its truth values in its user's language.
YES = {"1", "1.0", "x", "y", "yes", "t", "true", "exclude", "✓", "✔", "ja", "wahr", "waar", "oui", "vrai", "si", "sí"}
YES |= {"sì", "sim", "verdadero", "verdadeiro", "vero", "tak", "prawda", "да", "истина", "是", "はい"}
NO = {"0", "0.0", "n", "no", "f", "false", "nein", "falsch", "nee", "onwaar", "non", "faux", "não", "falso", "nie"}
NO |= {"fałsz", "нет", "ложь", "否", "いいえ"}
NOT_GIVEN = {"", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nan", "\\n"}
LANGUAGE_TAG = re.compile(r"[a-z]{2,3}(?:-[a-z0-9]{1,8})*")


class Exclusion(NamedTuple):
    """A term that is not to count as a mention of a concept."""

    term: str
    language: str
    iri: str  # "" for every concept


class LexiconRow(NamedTuple):
    """One line of a lexicon: a term to add or to exclude."""

    line: int
    term: str
    language: str
    iri: str
    is_excluded: bool


@dataclass(frozen=True, slots=True)
class Amended:
    """An ontology with a lexicon's terms added, and what else the lexicon gave."""

    ontology: Ontology
    own_concepts: list[str]
    exclusions: list[Exclusion]
    warnings: list[str]


def iri_for_term(term: str) -> str:
    return OWN_TERMS + quote(term.casefold(), safe="")


def own_names(term: str, language: str, is_label: bool) -> list[Name]:
    return [Name(kind, language, term) for kind in ((LABEL, OWN_TERM) if is_label else (OWN_TERM,))]


def read_lexicon(path: str) -> list[LexiconRow]:
    header, rows = _split_header(path, read_rows(path, "lexicon"))
    columns = _columns(path, header)
    lexicon = []
    for line, cells in rows:
        if cells == header:
            continue  # Joined files repeat their header.
        row = {column: clean(cell) for column, cell in zip(columns, cells, strict=False)}
        given = {column: cell for column, cell in row.items() if cell.lower() not in NOT_GIVEN}
        term, flag = row.get("term", ""), given.get("exclude", "no").lower()
        language = given.get("language", "").lower().replace("_", "-")
        problem = None
        if len(cells) > len(columns):
            problem = "there are more cells than columns. Name every column, and quote a term that has a comma."
        elif not any(map(str.isalnum, term)):
            problem = "there is no term. Fill it in, or delete the row."
        elif language and not LANGUAGE_TAG.fullmatch(language):
            problem = f'"{given["language"]}" is not a language code. Write one such as en, de or pt-BR, or nothing.'
        elif flag not in YES | NO:
            problem = f'exclude is "{given["exclude"]}". Write yes or no, and give each excluded term its own row.'
        if problem:
            raise UserError(f"In line {line} of the lexicon {path}, {problem}")
        lexicon.append(LexiconRow(line, term, language, given.get("iri", ""), flag in YES))
    if not lexicon:
        raise UserError(f"The lexicon {path} has no terms. Put one in each row, under the heading `term`.")
    return lexicon


def _split_header(path: str, rows: list[Row]) -> tuple[list[str], list[Row]]:
    """The header is the row that names most columns, `term` among them. What is above it is a title."""
    named = [{COLUMNS.get(_heading(cell)) for cell in cells} - {None} for _, cells in rows[:20]]
    if headers := [index for index, columns in enumerate(named) if "term" in columns]:
        index = max(headers, key=lambda index: len(named[index]))
        return rows[index][1], rows[index + 1 :]
    if all(len(cells) == 1 for _, cells in rows):
        return ["term"], rows
    raise UserError(
        f"The lexicon {path} has no column headed `term`. "
        "Begin it with a row of headings: term and, if you like, language, iri and exclude."
    )


def _heading(cell: str) -> str:
    return re.sub(r"\(.*\)|\W", "", cell).lower()


def _columns(path: str, header: list[str]) -> list[str]:
    """Other columns are the user's notes. A slip in `exclude`, though, would silently add what it should remove."""
    columns = [COLUMNS.get(_heading(cell), "") for cell in header]
    missing = [column for column in ("language", "exclude") if column not in columns]
    for cell, column in zip(header, columns, strict=True):
        if column and columns.count(column) > 1:
            raise UserError(f"The lexicon {path} has two columns headed `{column}`. Rename one of them.")
        if not column and (near := difflib.get_close_matches(_heading(cell), missing, 1, 0.72)):
            raise UserError(f'The lexicon {path} has a column "{cell}". Head it `{near[0]}`, or something unlike that.')
    return columns


def amend(ontology: Ontology, rows: Sequence[LexiconRow], path: str) -> Amended:
    """Add each term to the concept that its row names, or make it a concept of its own."""
    finder = ConceptFinder(ontology)
    found = {reference: finder.find(reference) for reference in {row.iri for row in rows if row.iri}}
    names: dict[str, list[Name]] = {}
    exclusions, warnings = set(), []
    for row in rows:
        targets = found.get(row.iri) or [row.iri.strip("<>")]
        if row.iri and ontology and not found[row.iri]:
            warnings.append(
                f"Line {row.line} of the lexicon {path} names {row.iri}, which is not in the ontology, "
                "so it counts as a class of your own. Check it against `ontoforum terms`."
            )
        for target in targets:
            if row.is_excluded:
                exclusions.add(Exclusion(row.term, row.language, target))
                continue
            iri = target or iri_for_term(row.term)
            own = names.setdefault(iri, list(ontology[iri].names) if iri in ontology else [])
            own += own_names(row.term, row.language, is_label=not own)
    own_concepts = [iri for iri in names if iri not in ontology]
    return Amended(ontology.with_names(names), own_concepts, sorted(exclusions), warnings)


def without_excluded(ontology: Ontology, exclusions: Sequence[Exclusion]) -> Ontology:
    by_term: dict[str, list[Exclusion]] = {}
    for exclusion in exclusions:
        by_term.setdefault(exclusion.term.lower(), []).append(exclusion)
    if not by_term:
        return ontology

    def is_excluded(iri: str, name: Name) -> bool:
        return any(
            exclusion.iri in ("", iri) and primary_language(exclusion.language) in ("", primary_language(name.language))
            for exclusion in by_term.get(name.text.lower(), ())
        )

    affected = [
        iri for iri, packed in ontology.packed_names.items() if not by_term.keys().isdisjoint(texts_in(packed.lower()))
    ]
    return ontology.with_names(
        {iri: [name for name in ontology[iri].names if not is_excluded(iri, name)] for iri in affected}
    )
