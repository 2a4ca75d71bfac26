"""Text with a Zipf-like vocabulary: a language's commonest words, then invented ones that look like it."""

import re
import unicodedata
from functools import cache
from itertools import accumulate, product
from random import Random

from tests.synthetic.languages import LANGUAGES

MARKER = "zebrafinch"
MARKER_SHARE = 0.03

_INVENTED_WORDS = 12_000
_DIGITS = 2048  # Two title words spell a thread's number, so that a slug alone finds its thread among millions.
_SHUFFLE = 1_234_567


def slugify(text: str) -> str:
    """Accents go, as in most engines; other scripts stay, to be percent-encoded."""
    letters = (plain if (plain := unicodedata.normalize("NFD", c)[0]).isascii() else c for c in text.lower())
    return "-".join(re.findall(r"[^\W_]+", "".join(letters))) or "untitled"


class Prose:
    def __init__(self, language: str) -> None:
        self.language = LANGUAGES[language]
        invented = ["".join(parts) for size in (2, 3) for parts in product(self.language.syllables, repeat=size)]
        Random(language).shuffle(invented)
        self._invented = list(dict.fromkeys(invented))[:_INVENTED_WORDS]
        self._words = self.language.common_words + self._invented
        self._weights = list(accumulate(1 / (rank + 2.7) for rank in range(len(self._words))))
        self._digit_of = {slugify(word): digit for digit, word in enumerate(self._invented[-_DIGITS:])}

    def words(self, rng: Random, fewest: int, most: int) -> list[str]:
        return rng.choices(self._words, cum_weights=self._weights, k=rng.randint(fewest, most))

    def join(self, words: list[str]) -> str:
        text = self.language.space.join(words).strip()
        return text[:1].upper() + text[1:]

    def phrase(self, rng: Random, fewest: int = 2, most: int = 5) -> str:
        return self.join(self.words(rng, fewest, most))

    def name(self, rng: Random) -> str:
        return rng.choice(self._invented).capitalize()

    def sentence(self, rng: Random, planted: str = "") -> str:
        words = self.words(rng, 5, 18)
        if len(words) > 10:
            words[rng.randint(3, 7)] += self.language.comma
        if planted:
            words.insert(rng.randint(1, len(words) - 1), self.set_off(planted))
        return self.join(words) + rng.choice(self.language.stops)

    def sentences(self, rng: Random, most: int = 4) -> str:
        return self.language.space.join(self.sentence(rng) for _ in range(rng.randint(1, most)))

    def set_off(self, word: str) -> str:
        """Scripts without spaces still put them around a Latin word."""
        return f" {word} " if word.isascii() and not self.language.space else word

    def title_words(self, rng: Random, number: int) -> list[str]:
        digits = divmod((number + 1) * _SHUFFLE % _DIGITS**2, _DIGITS)
        return self.words(rng, 1, 5) + [self._invented[digit - _DIGITS] for digit in digits]

    def number_in(self, slug: str) -> int | None:
        """The number that `title_words` was given, if this is the slug of such a title."""
        match [self._digit_of.get(word) for word in slug.split("-")[-2:]]:
            case [int(high), int(low)]:
                return (high * _DIGITS + low) * pow(_SHUFFLE, -1, _DIGITS**2) % _DIGITS**2 - 1
        return None


@cache
def prose_in(language: str) -> Prose:
    return Prose(language)
