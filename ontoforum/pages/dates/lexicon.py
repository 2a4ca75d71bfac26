"""What each word, number and mark can mean in a date.

The words are in words.json, which scripts/make_date_words.py derives from the Unicode CLDR.
"""

import json
import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

# Named by what it is not, because \w leaves out the vowel signs of Thai and Indic scripts.
LETTER = r"[^\s\d!-/:-@\[-`{-\xbf،؛।\u200b-\u2027→▪●、。「」【】（），：｜]"
WORD = re.compile(f"{LETTER}+")
# Digits joined by marks stay together, so that no date is ever found inside an IP address or a version.
NUMBER = r"\d+(?:[:：]\d+)+(?:\.\d+)?|\d+(?:[\u200e\u200f]?[-/.]\d+(?!\d|[:：]\d)|,\d{3}(?!\d))*"
TOKEN = re.compile(rf"({NUMBER}|{LETTER}+|[^\s\u200b-\u200f])")
DIGIT = re.compile(r"\d")

MARKS = {
    "DOT": ".",
    "COMMA": ",،，、",
    "DASH": "-–—",
    "SLASH": "/",
    "BAR": "|·•@;:",
    "APOSTROPHE": "'’‘`",
    "OPEN": "(（[",
    "CLOSE": ")）]",
    "SIGN": "+-−",
}
# Keyed by the number with every digit replaced by 0.
NUMBER_ROLES = {
    "0": "SMALL COUNT",
    "00": "SMALL TWO_DIGITS COUNT",
    "000": "COUNT",
    "0,000": "COUNT",
    "0000": "FOUR_DIGITS",
    **dict.fromkeys(("0:00", "00:00", "0:00:00", "00:00:00"), "CLOCK"),
    **{"00:00:00." + "0" * places: "CLOCK" for places in range(1, 10)},
    **{f"{a}{mark}{b}": "PAIR" for a in ("0", "00") for b in ("0", "00") for mark in "-/."},
    **dict.fromkeys(("0000-00", "0000/00", "00/0000", "0/0000", "00.0000"), "MONTH_AND_YEAR"),
    **{
        mark.join(parts): "TRIPLE"
        for mark in "-/."
        for a in ("0", "00")
        for b in ("0", "00")
        for parts in ((a, b, "00"), (a, b, "0000"), ("0000", a, b))
    },
    **dict.fromkeys(("0.00", "00.00"), "PAIR DOTTED_CLOCK"),
    **dict.fromkeys(("0.00.00", "00.00.00"), "TRIPLE DOTTED_CLOCK"),
}

Languages = frozenset[str]
Senses = dict[str, Languages]  # a value, such as a month's number, and the languages in which the word has it


class DateWord(NamedTuple):
    """A token, with the roles and meanings that it can have in a date."""

    key: str
    roles: frozenset[str]
    senses: dict[str, Senses]
    numbers: tuple[int, ...] = ()
    joins_or_splits: bool = False


class Table(NamedTuple):
    """The date words and habits of all languages, as loaded from the data file."""

    words: dict[str, str]
    beginnings: frozenset[str]  # of the entries that have several tokens
    cues: dict[str, frozenset[str]]  # words without which a text cannot hold a date of some sort
    habits: dict[str, list[str]]  # for each language, how it writes dates in numbers, such as "dmy."


@cache
def table() -> Table:
    data = json.loads(files("ontoforum.pages.dates").joinpath("words.json").read_bytes())
    words: dict[str, str] = data["words"]
    phrases = [key.split() for key in words if " " in key]
    beginnings = frozenset(" ".join(phrase[:length]) for phrase in phrases for length in range(1, len(phrase)))
    cues = {name: frozenset(listed.split()) for name, listed in data["cues"].items()}
    return Table(words, beginnings, cues, data["habits"])


def fold_date_text(text: str) -> str:
    """Lower case, with one spelling for the letters that keyboards give in two ways."""
    text = text.lower()
    if text.isascii():
        return text
    return text.replace("i\u0307", "i").replace("ي", "ی").replace("ك", "ک").replace("’", "'")


def runs_together(word: str) -> bool:
    """Whether the word is in a script that runs words together: Thai, Chinese, Japanese or Korean."""
    return any("\u0e00" <= letter <= "\u0e7f" or "\u3040" <= letter <= "\ud7af" for letter in (word[0], word[-1]))


@lru_cache(maxsize=8192)
def look_up(token: str) -> DateWord:
    if token[0].isdecimal():
        plain = token.replace("\u200e", "").replace("\u200f", "").replace("：", ":")
        roles = _roles(NUMBER_ROLES.get(DIGIT.sub("0", plain), ""))
        numbers = tuple(map(int, re.split("[-/.:]", plain.replace(",", "")))) if roles else ()
        return DateWord(plain, roles, {}, numbers)
    key = fold_date_text(token)
    words, beginnings, _, _ = table()
    senses: dict[str, Senses] = {}
    for sense in words.get(key, "").split():
        role, value, languages = sense.split(":")
        senses.setdefault(role, {})[value] = frozenset(languages.split(","))
    marks = [role for role, signs in MARKS.items() if key in signs] if len(key) == 1 else []
    is_run = not senses and len(key) > 1 and runs_together(key)
    return DateWord(key, _roles(" ".join([*senses, *marks])), senses, (), is_run or key in beginnings)


@cache
def _roles(names: str) -> frozenset[str]:
    """One object for equal sets, so that the grammar's cache compares them by identity."""
    return frozenset(names.split())
