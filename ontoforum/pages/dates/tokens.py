"""Cut a text into the lexicon's entries."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from ontoforum.pages.dates.lexicon import DIGIT, TOKEN, WORD, DateWord, fold_date_text, look_up, runs_together, table

JOINED_NUMBERS = re.compile(r"\d[\u200e\u200f]?(?:[-/:：]|\. ?)\d")
LONGEST_UNSPACED_WORD = 16
LONGEST_UNSPACED_LABEL = 24


class Tokens(NamedTuple):
    """A text as the lexicon's entries, with where each starts and ends."""

    text: str
    entries: list[DateWord]
    starts: list[int]
    ends: list[int]

    def written(self, index: int) -> str:
        return self.text[self.starts[index] : self.ends[index]]


def may_hold_date(text: str) -> bool:
    """A quick test that spares most texts the tokeniser."""
    cues = table().cues
    has_digit = DIGIT.search(text) is not None
    if has_digit and JOINED_NUMBERS.search(text):
        return True
    words = WORD.findall(fold_date_text(text))
    if not text.isascii() and words and max(words) >= "\u0e00" and (has_digit or len(text) <= LONGEST_UNSPACED_LABEL):
        words = [piece for word in words for piece in (_pieces(word) if runs_together(word) else (word,))]
    if not cues["alone"].isdisjoint(words):
        return True
    if has_digit and not cues["with_number"].isdisjoint(words):
        return True
    return not cues["ago"].isdisjoint(words) and not cues["unit"].isdisjoint(words)


def tokenise(text: str) -> Tokens:
    gaps_and_tokens = TOKEN.split(text)
    offsets = list(accumulate(map(len, gaps_and_tokens)))
    tokens = Tokens(text, list(map(look_up, gaps_and_tokens[1::2])), offsets[:-1:2], offsets[1::2])
    for index in reversed([index for index, entry in enumerate(tokens.entries) if entry.joins_or_splits]):
        if not tokens.entries[index].roles and runs_together(tokens.entries[index].key):
            _split_run(tokens, index)
    index = 0
    while index < len(tokens.entries) - 1:
        if tokens.entries[index].joins_or_splits:
            _join_phrase(tokens, index)
        index += 1
    return tokens


def _split_run(tokens: Tokens, index: int) -> None:
    pieces = _pieces(tokens.written(index))
    offsets = list(accumulate(map(len, pieces), initial=tokens.starts[index]))
    tokens.entries[index : index + 1] = map(look_up, pieces)
    tokens.starts[index : index + 1] = offsets[:-1]
    tokens.ends[index : index + 1] = offsets[1:]


@lru_cache(maxsize=2048)
def _pieces(run: str) -> tuple[str, ...]:
    """The known words at either end of a run of letters, and the rest as one. Dates never lie in the middle."""
    words, beginnings, _, _ = table()
    if run in words or run in beginnings:
        return (run,)
    head: list[str] = []
    tail: list[str] = []
    lengths = range(min(len(run), LONGEST_UNSPACED_WORD), 0, -1)
    while word := next((run[:length] for length in lengths if run[:length] in words), ""):
        head.append(word)
        run = run[len(word) :]
    while word := next((run[-length:] for length in lengths if run[-length:] in words), ""):
        tail.append(word)
        run = run[: -len(word)]
    return (*head, *([run] if run else []), *reversed(tail))


def _join_phrase(tokens: Tokens, first: int) -> None:
    """Make one token of the longest entry that starts here, such as "il y a" or "p.m"."""
    words, beginnings, _, _ = table()
    key, phrase, last = tokens.entries[first].key, "", first
    for index in range(first + 1, len(tokens.entries)):
        key = f"{key} {tokens.entries[index].key}"
        if key in words:
            phrase, last = key, index
        if key not in beginnings:
            break
    if phrase:
        tokens.entries[first : last + 1] = [look_up(phrase)]
        del tokens.starts[first + 1 : last + 1], tokens.ends[first:last]
