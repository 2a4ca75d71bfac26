"""The language of a forum's posts, from their script and their most common words.

py3langid gave the same answer on 40 of 40 real thread pages, but takes 0.9 s of CPU and 120 MB to load, where this
takes 2 ms and a crawl of 300 pages about 4 s. pycld2 is as quick, but has no wheels for Python 3.14 or ARM Linux.
"""

import json
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from functools import cache
from importlib import resources

# The commonest short words, by script and language. Arabic uses the Persian forms of yeh and kaf.
FUNCTION_WORDS: dict[str, dict[str, str]] = json.loads(
    resources.files("ontoforum.pages").joinpath("function_words.json").read_bytes()
)
SAMPLE_CHARACTERS = 6_000
# Each script by the code point at which its block begins. Scripts of one language go by that language's subtag.
BLOCKS = {
    0x0000: "latin",
    0x0370: "el",
    0x0400: "cyrillic",
    0x0530: "hy",
    0x0590: "he",
    0x0600: "arabic",
    0x0780: "other",
    0x0900: "devanagari",
    0x0980: "bn",
    0x0A00: "pa",
    0x0A80: "gu",
    0x0B00: "or",
    0x0B80: "ta",
    0x0C00: "te",
    0x0C80: "kn",
    0x0D00: "ml",
    0x0D80: "si",
    0x0E00: "th",
    0x0E80: "lo",
    0x0F00: "other",
    0x1000: "my",
    0x10A0: "ka",
    0x1100: "other",
    0x1200: "am",
    0x1380: "other",
    0x1780: "km",
    0x1800: "other",
    0x1E00: "latin",
    0x1F00: "el",
    0x2000: "other",
    0x3040: "ja",
    0x3100: "other",
    0x4E00: "zh",
    0xA000: "other",
    0xAC00: "ko",
    0xD7B0: "other",
}
BLOCK_STARTS = list(BLOCKS)
# A page that declares one of these is believed, as the script alone cannot tell it from the commoner language.
SHARING_A_SCRIPT = {"he": ("yi",), "bn": ("as",), "am": ("ti",), "zh": ("yue",)}
SISTERS = ({"hr", "bs", "sr"}, {"id", "ms"}, {"nb", "nn"})
WIDESPREAD = ("en", "ru")
RENAMED = {"no": "nb", "iw": "he", "in": "id", "fil": "tl"}
NOT_LANGUAGES = frozenset({"und", "mul", "zxx", "mis"})
NOT_PROSE = re.compile(r"(?:https?://|www\.)\S+")
PUNCTUATION = re.compile(r"[!-@\[-`{-\xbf’‘“”„…–—،؟।]")
# Product names and code are in Latin letters in every language, so other scripts count for more.
OTHER_SCRIPT_WEIGHT = 2
SYLLABLE_WEIGHT = 5
FEWEST_LETTERS = 24
KANA_SHARE = 0.1
FEWEST_FUNCTION_WORDS = 4
LEAST_COVERAGE = 0.1
CLEAR_LEAD = 1.25


def detect_language(text: str, declared: str | None) -> str | None:
    """The primary subtag of the text's language. Where the text is short or unclear, that of `declared`, if any."""
    fallback = _primary_subtag(declared)
    text = NOT_PROSE.sub(" ", text[:SAMPLE_CHARACTERS]).replace("İ", "i").lower()
    script = _main_script(text)
    if script is None or fallback in SHARING_A_SCRIPT.get(script, ()):
        return fallback
    if script not in FUNCTION_WORDS:
        return script
    words = PUNCTUATION.sub(" ", text.replace("ي", "ی").replace("ك", "ک")).split()
    if script != "latin":
        words = [word for word in words if not word.isascii()]
    return _by_function_words(Counter(words), script, fallback) or fallback


def _primary_subtag(declared: str | None) -> str | None:
    match = re.match(r"\s*([a-z]{2,3})(?:[-_,;\s]|$)", (declared or "").lower())
    return RENAMED.get(match[1], match[1]) if match and match[1] not in NOT_LANGUAGES else None


def _main_script(text: str) -> str | None:
    letters: Counter[str] = Counter()
    for letter, count in Counter(text).items():
        if letter.isalpha():
            script = BLOCKS[BLOCK_STARTS[bisect_right(BLOCK_STARTS, ord(letter)) - 1]]
            weight = (
                1 if script == "latin" else SYLLABLE_WEIGHT if script in ("zh", "ja", "ko") else OTHER_SCRIPT_WEIGHT
            )
            letters[script] += count * weight
    # Japanese is written in Chinese characters as well as its own.
    if letters["ja"] > KANA_SHARE * letters["zh"]:
        letters["ja"] += letters.pop("zh", 0)
    script = max(letters, key=letters.__getitem__, default="other")
    return script if script != "other" and letters[script] >= FEWEST_LETTERS else None


def _by_function_words(words: Counter[str], script: str, declared: str | None) -> str | None:
    scores: defaultdict[str, float] = defaultdict(float)
    hits: defaultdict[str, list[int]] = defaultdict(list)
    users = _users_of_words(script)
    for word in sorted(words.keys() & users.keys()):
        for language in users[word]:
            # Many different words say more than one word repeated, and a shared word says less.
            scores[language] += (words[word] / len(users[word])) ** 0.5
            hits[language].append(words[word])
    if not scores:
        return None
    best = max(scores, key=scores.__getitem__)
    if len(hits[best]) < FEWEST_FUNCTION_WORDS or sum(hits[best]) < LEAST_COVERAGE * words.total():
        return None
    if any(best in sisters and declared in sisters for sisters in SISTERS):
        return declared
    # A language without a word list passes for its nearest neighbour, as Asturian does for Spanish.
    if declared and best not in WIDESPREAD and not _is_known(declared):
        return declared
    is_close = declared is not None and scores[declared] * CLEAR_LEAD >= scores[best]
    return declared if is_close else best


def _is_known(language: str) -> bool:
    return language in BLOCKS.values() or any(language in lists for lists in FUNCTION_WORDS.values())


@cache
def _users_of_words(script: str) -> dict[str, list[str]]:
    users = defaultdict(list)
    for language, words in FUNCTION_WORDS[script].items():
        for word in set(words.split()):
            users[word].append(language)
    return dict(users)
