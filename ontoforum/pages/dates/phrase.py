"""A form of the grammar, laid over the tokens of a text."""

from ontoforum.pages.dates.grammar import Form
from ontoforum.pages.dates.lexicon import WORD, DateWord, Languages, Senses, runs_together
from ontoforum.pages.dates.tokens import Tokens

WORDS_IN_A_BYLINE = 4
LETTERS_IN_UNSPACED_WORD = 2


class NotADate(Exception):
    """The tokens have the form of a date, but their values or their neighbours rule it out."""


class Phrase:
    """Gives the parts of a matched form by name, and the text around them."""

    __slots__ = ("end", "first", "places", "start", "stop", "tokens", "units", "weak")

    def __init__(self, tokens: Tokens, first: int, form: Form) -> None:
        self.tokens = tokens
        self.places = form.places
        self.units = form.units
        self.first = first
        self.stop = first + form.length
        self.start = tokens.starts[first]
        self.end = tokens.ends[self.stop - 1]
        self.weak = False

    def has(self, *names: str) -> bool:
        """Whether the form has any of these parts."""
        return not self.places.keys().isdisjoint(names)

    def index(self, name: str) -> int:
        return self.first + self.places[name]

    def entry(self, name: str) -> DateWord:
        return self.tokens.entries[self.first + self.places[name]]

    def get(self, name: str) -> DateWord | None:
        return self.tokens.entries[self.first + self.places[name]] if name in self.places else None

    def number(self, name: str) -> int:
        return self.tokens.entries[self.first + self.places[name]].numbers[0]

    def written(self, name: str) -> str:
        return self.tokens.written(self.index(name))

    def touches_previous(self, name: str) -> bool:
        index = self.index(name)
        return self.tokens.ends[index - 1] == self.tokens.starts[index]

    def previous(self) -> DateWord | None:
        return self.tokens.entries[self.first - 1] if self.first else None

    def following(self) -> DateWord | None:
        return self.tokens.entries[self.stop] if self.stop < len(self.tokens.entries) else None

    def is_followed_by_word(self) -> bool:
        following = self.following()
        return following is not None and following.key[0].isalpha()

    def is_in_sentence(self) -> bool:
        """Whether there is more around the phrase than a label and a name."""
        words = WORD.findall(f"{self.tokens.text[: self.start]} {self.tokens.text[self.end :]}")
        length = sum(len(word) / LETTERS_IN_UNSPACED_WORD if runs_together(word) else 1 for word in words)
        return length > WORDS_IN_A_BYLINE or (length > 1 and self.tokens.text.endswith((".", "?", "!", "。")))

    def other_letters(self) -> int:
        """How many letters the text has outside the phrase."""
        return sum(map(str.isalpha, self.tokens.text[: self.start] + self.tokens.text[self.end :]))


def languages_of(senses: Senses) -> Languages:
    return frozenset().union(*senses.values())
