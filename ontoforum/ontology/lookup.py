"""Find concepts by what a user calls them."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from urllib.parse import unquote

from ontoforum.errors import UserError
from ontoforum.ontology.model import Ontology, local_name, texts_in
from ontoforum.text.tokens import BREAK, fold, primary_language, stemmer_for, tokenize, without_accents
from ontoforum.text.variants import spellings

SUGGESTIONS = 5


class ConceptFinder:
    """Resolves keywords to an ontology's concepts, and advises on those that name none."""

    def __init__(self, ontology: Ontology) -> None:
        self.ontology = ontology
        self._stemmer_for = cache(stemmer_for)

    def select(self, keywords: Sequence[str]) -> list[str]:
        """The concepts that the keywords name, and all below them."""
        named = []
        for keyword in keywords:
            if not (found := self.find(keyword)):
                raise UserError(f'The keyword "{keyword}" selects no class. {self.advice(keyword)}')
            named += found
        return self.ontology.below(named)

    def find(self, keyword: str) -> list[str]:
        """The concepts with this IRI or short form of one; or else with this name; or else with a form of it."""
        iri = keyword.removeprefix("<").removesuffix(">")
        if iri in self.ontology:
            return [iri]
        candidates = self._candidates(keyword)
        return (
            self._named(candidates, keyword, _singular)
            or self._identified(iri)
            or self._named(candidates, keyword, self._stems)
        )

    def named(self, keyword: str) -> list[str]:
        """The concepts with this name or a form of it, for a word that may be meant as no concept at all."""
        candidates = self._candidates(keyword)
        return self._named(candidates, keyword, _singular) or self._named(candidates, keyword, self._stems)

    def advice(self, keyword: str) -> str:
        terms = {_searchable(term): term for names in self.ontology.packed_names.values() for term in texts_in(names)}
        wanted = _searchable(keyword)
        close = difflib.get_close_matches(wanted, terms, SUGGESTIONS, 0.8)
        containing = sorted((term for term in terms if wanted in term), key=len)
        near = [*close[:2], *containing, *close[2:]] or difflib.get_close_matches(wanted, terms, SUGGESTIONS, 0.6)
        if not near:
            return "`ontoforum terms ONTOLOGY` lists the classes, and a lexicon can add terms of your own."
        quoted = [f'"{terms[term]}"' for term in dict.fromkeys(near)]
        return f"Did you mean {', '.join(quoted[:SUGGESTIONS])}?"

    def _candidates(self, keyword: str) -> list[str]:
        """Unpacking every concept would be slow, and an inflection leaves the start of a word alone."""
        words = sorted(_plain_words(keyword).split(), key=len, reverse=True)
        candidates = list(self._searchable) if words else []
        for word in words[:1] + [word for word in words[1:] if len(word) > 5]:
            clue = word[: max(3, len(word) - 4)]
            candidates = [iri for iri in candidates if clue in self._searchable[iri]]
            if len(clue) < 3 and clue.isascii():  # So short a word is inside most names.
                whole = re.compile(rf"(?<![a-z]){re.escape(clue)}(?:e?s)?(?![a-z])")
                candidates = [iri for iri in candidates if whole.search(self._searchable[iri])]
        return candidates

    def _named(self, candidates: list[str], keyword: str, reduce: Callable[[str, str], str]) -> list[str]:
        wanted = cache(lambda language: reduce(keyword, language))
        return [
            iri
            for iri in candidates
            if any(
                reduce(spelling, name.language) == wanted(name.language)
                for name in self.ontology[iri].names
                for spelling in {name.text, *spellings(name.text)}
            )
        ]

    def _identified(self, short_form: str) -> list[str]:
        """`DOID:8659`, `DOID_8659`, `#hatchback`, `uat/498` or `dbo:Automobile`."""
        short_form = unquote(short_form).lstrip("#:").lower()
        if "://" in short_form:
            endings = ["//" + short_form.partition("://")[2]]
        else:
            endings = [start + short_form.replace(":", joint) for start in "/#" for joint in ":_/#"]
        iris = {iri: unquote(iri).lower() for iri in self.ontology}
        found = [iri for iri, plain in iris.items() if plain.endswith(tuple(endings))]
        name = short_form.partition(":")[2]
        if not found and name.isidentifier():
            return [iri for iri, plain in iris.items() if local_name(plain) == name]
        return found

    def _stems(self, text: str, language: str) -> str:
        stems = self._stemmer_for(primary_language(language) or "en")
        return " ".join(stems[token] for token in tokenize(text) if stems[token] != BREAK)

    @cached_property
    def _searchable(self) -> dict[str, str]:
        return {iri: _searchable(names) for iri, names in self.ontology.packed_names.items()}


def _searchable(text: str) -> str:
    return text.lower() if text.isascii() else without_accents(unicodedata.normalize("NFKC", text).casefold())


def _singular(text: str, _language: str) -> str:
    return _plain_words(text).removesuffix("s")


def _plain_words(text: str) -> str:
    return " ".join(without_accents(fold(token)) for token in tokenize(text) if token[0].isalnum())
