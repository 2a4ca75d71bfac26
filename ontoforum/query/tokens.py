"""Cuts text into the words that search compares: one rule for posts and queries, whatever holds the index.

Case and accents are folded away. Scripts that do not space their words are cut into overlapping pairs of
characters, one starting at each character, so the last of a run stands alone: 中文字 gives 中文, 文字 and 字.

A post leaves the index by being cut again, so any change to the outcome needs a migration that rebuilds the index.
"""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from operator import add
from typing import NamedTuple

_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Myanmar, Khmer
    "\u1100-\u11ff\uac00-\ud7ff"  # Korean, which has spaces but glues particles to its words
    "\u3005-\u3007\u3040-\u30ff\u3100-\u312f\u31f0-\u31ff"  # kana, bopomofo
    "\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Han
)
_LETTER = f"[^ '+#{_UNSPACED}]"
# In folded text, which holds only word characters, spaces and the three signs.
_WORD = re.compile(
    f"(?P<unspaced>[{_UNSPACED}]+)"
    rf"|[a-z](?:\+\+|#|\+(?!{_LETTER}))"  # c++, c#, b+; but "HIV+" must still be found by hiv
    f"|{_LETTER}+(?:(?<=n)'t(?!{_LETTER}))?"  # "can't" is not can, whereas "doctor's" and "l'eau" are two words
)
_UNSPACED_CHARACTER = re.compile(f"[{_UNSPACED}]")
# Marks that writers add or omit at will. Others, such as the vowels of Devanagari, make a different word.
_OPTIONAL_MARK = re.compile(
    "[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f"  # accents
    "\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7\u0610-\u061a\u0640\u064b-\u065f\u0670"  # Hebrew, Arabic
    "\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\U000e0100-\U000e01ef]"  # soft hyphen, joiners, variation selectors
)
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i"})
_APOSTROPHES = "'’‘ʼ´`＇"
_SIGNS = "+#＋＃"
_HALF_WIDTH_KANA = re.compile("[\uff66-\uff9f]+")
_LONGEST_CACHED_PIECE = 24


class LocatedWord(NamedTuple):
    """A folded word, and where it stands in the text."""

    word: str
    start: int
    end: int


def words_of(text: str) -> list[str]:
    """The words that search compares.

    >>> words_of("Don’t use C++ on café Wi-Fi")
    ['dont', 'use', 'c++', 'on', 'cafe', 'wi', 'fi']
    """
    return spaced_words(text).split()


def spaced_words(text: str) -> str:
    """The words of the text with spaces between them. Every crawled post passes here, so plain words go quickly."""
    pieces = composed(text).encode(errors="replace").translate(_ASCII_FOLDING).decode().split()
    return " ".join(
        [
            piece
            if piece.isascii() and piece.isalnum()
            else (_cut_cached if len(piece) <= _LONGEST_CACHED_PIECE else _cut)(piece)
            for piece in pieces
        ]
    )


def located_words(text: str) -> Iterator[LocatedWord]:
    """The same words, each with its place in the text, which must be `composed`.

    The place of a pair is that of its first character.
    """
    foldings = [_FOLDING[ord(character)] for character in text]
    origins = [index for index, folding in enumerate(foldings) for _ in folding]
    for found in _WORD.finditer("".join(foldings)):
        if found["unspaced"]:
            for index, pair in enumerate(_pairs(found[0]), found.start()):
                yield LocatedWord(pair, origins[index], origins[index] + 1)
        else:
            end = origins[found.end() - 1] + 1
            while end < len(text) and not foldings[end]:  # a mark stays with its letter
                end += 1
            yield LocatedWord(found[0].replace("'", ""), origins[found.start()], end)


def composed(text: str) -> str:
    """The text with each letter in one character where Unicode allows, so that characters can be folded singly."""
    if text.isascii():
        return text
    text = _HALF_WIDTH_KANA.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text)
    return unicodedata.normalize("NFC", text)


def is_ngram(word: str) -> bool:
    """Whether the word is a pair, or a last character, of a script without spaces."""
    return _UNSPACED_CHARACTER.match(word) is not None


def rules_for_scripts() -> dict[str, object]:
    """The patterns and tables above, for JavaScript that has to cut the same words."""
    digits = {it: str(unicodedata.decimal(it)) for it in map(chr, range(0x80, 0x2000)) if it.isdecimal()}
    return {
        "word": _WORD.pattern.replace("(?P<", "(?<"),
        "ngram": _UNSPACED_CHARACTER.pattern,
        "optionalMark": _OPTIONAL_MARK.pattern,
        "plain": {chr(code): plain for code, plain in _PLAIN_LETTERS.items()} | digits,
        "apostrophes": _APOSTROPHES,
        "signs": _SIGNS,
    }


def _cut(piece: str) -> str:
    return " ".join(
        " ".join(_pairs(found[0])) if found["unspaced"] else found[0].replace("'", "")
        for found in _WORD.finditer(piece.translate(_FOLDING))
    )


def _pairs(run: str) -> list[str]:
    return [*map(add, run, run[1:]), run[-1]]


def _fold_character(character: str) -> str:
    if character in _APOSTROPHES:
        return "'"
    if character in _SIGNS:
        return unicodedata.normalize("NFKC", character)
    if not _is_word_character(character):  # asked before decomposing, or ™ would join its word as "tm"
        return "" if _OPTIONAL_MARK.match(character) else " "
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    plain = unicodedata.normalize("NFC", _OPTIONAL_MARK.sub("", decomposed)).translate(_PLAIN_LETTERS)
    return "".join(str(unicodedata.decimal(part, part)) if _is_word_character(part) else " " for part in plain)


def _is_word_character(character: str) -> bool:
    # The upper planes of Han count whether assigned or not, so that a newer Python cuts the same words.
    return unicodedata.category(character)[0] in "LMN" or "\U00020000" <= character <= "\U0003ffff"


class _Folding(dict[int, str]):
    """A table for `str.translate` that fills as characters are met, since all of Unicode would take seconds."""

    def __missing__(self, code: int) -> str:
        self[code] = _fold_character(chr(code))
        return self[code]


_FOLDING = _Folding()
_ASCII_FOLDING = bytes(ord(_FOLDING[code]) if code < 128 else code for code in range(256))
_cut_cached = lru_cache(maxsize=32_768)(_cut)
