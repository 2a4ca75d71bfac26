"""Write ontoforum/pages/dates/words.json from the Unicode CLDR, as Babel ships it, and forum_date_words.toml."""

import json
import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from babel import Locale
from babel.core import get_cldr_version

from ontoforum.pages.dates.elapsed import UNITS
from ontoforum.pages.dates.lexicon import TOKEN, WORD, fold_date_text, runs_together

TABLE = Path(__file__).parents[1] / "ontoforum/pages/dates/words.json"
FORUM_WORDS = Path(__file__).with_name("forum_date_words.toml")
LOCALES = (
    "ar bg bn bs ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv mk ms nb nl pl pt pt_PT ro ru sk sl "
    "sr sr_Latn sv th tr uk vi zh zh_Hant"
)
ENGLISH_REGIONS = "en_AU en_GB en_IE en_IN en_NZ en_US"
BESIDE_NUMBERS = ("MONTH", "MONTH_PREFIX", "MONTH_SUFFIX", "UNIT", "UNIT_AGO", "DAY_PART", "HOUR_MARK")
PLURALS = ("one", "two", "few", "many", "other")
DAY_PARTS = {"am": "am", "morning": "am", "pm": "pm", "afternoon": "pm", "evening": "pm", "night": "night"}
# The CLDR files these under the afternoon, though they begin before twelve.
NOON_WORDS = {"中午", "昼", "ظهرًا", "ظهر", "צהריים", "בצהריים", "μεσημ.", "το μεσημέρι", "দুপুর", "दोपहर"}
# One Arabic pattern for the past begins with "within".
FUTURE_IN_THE_PAST = "خلال"
LISTS: dict[str, tuple[str, Sequence[int | str]]] = {
    "MONTH_LISTS": ("MONTH", range(1, 13)),
    "SOLAR_MONTH_LISTS": ("MONTH", [f"s{month}" for month in range(1, 13)]),
    "WEEKDAY_LISTS": ("WEEKDAY", range(7)),
    "DAY_WORD_LISTS": ("DAY_WORD", range(3)),
    "NUMERAL_LISTS": ("NUMERAL", range(1, 13)),
    "UNIT_AGO_LISTS": ("UNIT_AGO", UNITS),
}

Sense = tuple[str, str, str]  # word, role, value


def key_of(word: str) -> str:
    return " ".join(TOKEN.findall(fold_date_text(word))).strip(" .")


def without_accents(word: str) -> str:
    if not re.fullmatch("[a-zà-žșțͰ-Ͽ -]+", word.lower()):
        return word
    letters = unicodedata.normalize("NFD", word.replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def names(role: str, value: str, word: str, is_full: bool) -> Iterator[Sense]:
    for spelling in {word, without_accents(word)}:
        yield spelling, role, value
        if is_full:
            yield spelling, "FULL_NAME", ""


def calendar_names(locale: Locale) -> Iterator[Sense]:
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in locale.months[context][width].items():
                name = re.sub("^(de |d’)", "", name)
                if not re.search(r"\d", name):
                    yield from names("MONTH", str(number), name, width == "wide")
                if locale.language == "he":
                    yield from names("MONTH", str(number), f"ב{name}", width == "wide")
            for number, name in locale.days[context][width].items():
                if len(name) > 1 and not re.search(r"\d", name):
                    yield from names("WEEKDAY", str(number), name, width == "wide")


def day_parts(locale: Locale) -> Iterator[Sense]:
    for width in ("wide", "abbreviated"):
        for period, name in locale.day_periods["format"][width].items():
            part = "noon" if name in NOON_WORDS else DAY_PARTS.get(period.rstrip("12"))
            # In Latin script most are ordinary words too, such as the Hungarian "de".
            if part and not re.search("[a-zà-ž]", name.lower()):
                yield name, "DAY_PART_BEFORE" if locale.language in ("zh", "ja", "ko") else "DAY_PART", part
                if locale.language in ("hi", "bn"):
                    yield name, "DAY_PART_BEFORE", part


def relative_patterns(locale: Locale, direction: str) -> Iterator[tuple[str, str, str]]:
    fields = locale._data["date_fields"]  # Babel formats with these patterns, but has no public way to list them.
    for unit in UNITS:
        for width in ("", "-short", "-narrow"):
            for plural, pattern in fields.get(unit + width, {}).get(direction, {}).items():
                if not re.search(r"[-+−]\s?\{0\}", pattern) and not pattern.startswith(FUTURE_IN_THE_PAST):
                    yield unit, plural, " ".join(pattern.replace("\u200f", "").replace("({0})", "").split())


def common_ending(locale: Locale, direction: str) -> str:
    """What follows the unit in every long pattern, such as "ago"."""
    fields = locale._data["date_fields"]
    tails = [fields[unit][direction]["other"].partition("{0}")[2].strip() for unit in UNITS]
    if runs_together(tails[0]) and " " not in tails[0]:
        endings = [tails[3][start:] for start in range(1, len(tails[3]))]
        return next((ending for ending in endings if all(tail.endswith(ending) for tail in tails[3:5])), "")
    endings = [tails[0][space.start() :] for space in re.finditer(r"\s", tails[0])]
    return next((ending.strip() for ending in endings if all(tail.endswith(ending) for tail in tails)), "")


def elapsed_words(locale: Locale) -> Iterator[Sense]:
    after = common_ending(locale, "past")
    patterns = list(relative_patterns(locale, "past"))
    befores = {pattern.partition("{0}")[0].strip() for _, _, pattern in patterns if "{0}" in pattern} - {""}
    yield from ((before, "AGO_OPENER" if after else "AGO_BEFORE", "") for before in befores)
    if after:
        yield from names("AGO_AFTER", "", after, False)
    endings = [after, *read_forum_words()["AGO_AFTER"].get(locale.language, "").split("|")]
    plurals = {pattern for _, plural, pattern in patterns if plural != "one"}
    for unit, plural, pattern in patterns:
        if "{0}" not in pattern:
            yield pattern.partition(" ")[2], "COUNTED_UNIT", f"{2 if plural == 'two' else 1}/{unit}"
            continue
        name = re.sub(f"({'|'.join(endings)})$", "", pattern.partition("{0}")[2]).strip()
        yield from names("UNIT", unit, name, False)
        # Russian and others leave out the one: "час назад".
        if plural == "one" and pattern not in plurals and len(name) > 2 and not name.endswith("."):
            yield name, "COUNTED_UNIT", f"1/{unit}"
    for unit in UNITS:
        for plural, pattern in locale._data["unit_patterns"][f"duration-{unit}"].get("long", {}).items():
            if plural in PLURALS and pattern.startswith("{0}"):
                yield pattern[3:].strip(), "UNIT", unit
    for _, _, pattern in relative_patterns(locale, "future"):
        if "{0}" in pattern:
            yield pattern.partition("{0}")[0].strip(), "NOT_AGO_BEFORE", ""
    yield common_ending(locale, "future"), "NOT_AGO_AFTER", ""


def read_forum_words() -> dict[str, Any]:
    return tomllib.loads(FORUM_WORDS.read_text(encoding="utf-8"))


def forum_words() -> Iterator[tuple[str, Sense]]:
    tables = read_forum_words()
    for offset, zones in tables.pop("ZONES").items():
        yield from (("en", (zone, "ZONE", offset)) for zone in zones.split("|"))
    for name, (role, values) in LISTS.items():
        for language, lists in tables.pop(name).items():
            for value, variants in (pair for listed in lists for pair in zip(values, listed.split("|"), strict=False)):
                for word in variants.split("/"):
                    is_full = role in ("MONTH", "WEEKDAY") and len(word) > 5
                    yield from ((language, sense) for sense in names(role, str(value), word, is_full))
    for role, content in tables.items():
        has_values = all(isinstance(inner, dict) for inner in content.values())
        for value, by_language in content.items() if has_values else [("", content)]:
            for language, listed in by_language.items():
                yield from ((language, (word, role, value)) for word in listed.split("|"))


def all_senses() -> Iterator[tuple[str, Sense]]:
    for locale in map(Locale.parse, LOCALES.split()):
        for source in (calendar_names, day_parts, elapsed_words):
            yield from ((locale.language, sense) for sense in source(locale))
    yield from forum_words()


def habits_of(locale: Locale) -> set[str]:
    """The order and the separator of the locale's all-numeric formats, such as "dmy."."""
    patterns = [locale.date_formats[width].pattern for width in ("short", "medium")]
    patterns.append(locale.datetime_skeletons["yMd"].pattern)
    return {
        "".join(dict.fromkeys(re.findall("[dmy]", pattern.lower()))) + separator[0]
        for pattern in patterns
        if "MMM" not in pattern and (separator := re.search("[-/.]", pattern))
    }


def cues_for(words: dict[str, dict[tuple[str, str], set[str]]], *roles: str) -> str:
    """The longest word of each entry that has one of these roles."""
    keys = [key for key, senses in words.items() if any(role in roles for role, _ in senses)]
    return " ".join(sorted({max(reversed(WORD.findall(key)), key=len) for key in keys}))


def build_table() -> dict[str, Any]:
    words: dict[str, dict[tuple[str, str], set[str]]] = defaultdict(lambda: defaultdict(set))
    for language, (word, role, value) in all_senses():
        if (key := key_of(word)) and (WORD.search(key) or role == "ORDINAL"):
            words[key][role, value].add(language)
    habits: dict[str, set[str]] = defaultdict(set)
    for locale in map(Locale.parse, LOCALES.split()):
        habits[locale.language] |= habits_of(locale)
    habits["en"] = {"dmy/", "mdy/"}
    for name in ENGLISH_REGIONS.split():
        habits[name.lower().replace("_", "-")] = habits_of(Locale.parse(name))
    return {
        "source": f"Made by scripts/make_date_words.py from the Unicode CLDR {get_cldr_version()}. "
        "Copyright Unicode, Inc.; used under the Unicode License v3 (https://www.unicode.org/license.txt).",
        "habits": {language: sorted(found) for language, found in sorted(habits.items())},
        "cues": {
            "alone": cues_for(words, "DAY_WORD", "NOW"),
            "with_number": cues_for(words, *BESIDE_NUMBERS),
            "ago": cues_for(words, "AGO_BEFORE", "AGO_AFTER"),
            "unit": cues_for(words, "UNIT", "COUNTED_UNIT"),
        },
        "words": {
            key: " ".join(f"{role}:{value}:{','.join(sorted(used))}" for (role, value), used in sorted(senses.items()))
            for key, senses in sorted(words.items())
        },
    }


if __name__ == "__main__":
    TABLE.write_text(json.dumps(build_table(), ensure_ascii=False, indent=0) + "\n", encoding="utf-8")
