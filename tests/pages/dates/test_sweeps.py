import json
import lzma
import random
from datetime import UTC, datetime, timedelta

import pytest
from babel import Locale
from babel.dates import format_date, format_time, format_timedelta, get_datetime_format
from hypothesis import given, settings
from hypothesis import strategies as st

from ontoforum.pages.dates import find_dates, parse_machine_date, settle_order
from ontoforum.pages.dates.grammar import RULES
from ontoforum.pages.dates.lexicon import MARKS, NUMBER_ROLES, table
from scripts.make_date_words import LOCALES, TABLE, build_table
from tests.corpora import corpus

NOW = datetime(2025, 6, 4, 12, 0, tzinfo=UTC)
PIECES = [
    *("0", "1", "05", "12", "29", "31", "63", "999", "0000", "1399", "2020", "2563", "۱۲", "²", "9,999"),
    *("10:05", "23:59:59", "1.2", "10/12", "05.06.07", "2020-02-29", "2020-13", "İ", "\u200f", "\ud800"),
    *".,-/+()'@",
    *("May", "mar", "listopad", "دی", "Mon", "年", "月", "日", "時", "pm", "at", "UTC", "today", "now", "tháng"),
    *("years", "h", "m", "an", "hour", "ago", "vor", "for", "siden", "napja", "г", "下午"),
]


@pytest.mark.parametrize("name", LOCALES.split())
def test_dates_that_babel_writes_are_read_back(name):
    locale, chance = Locale.parse(name), random.Random(name)
    order = "".join(dict.fromkeys(letter for letter in locale.date_formats["short"].pattern.lower() if letter in "dmy"))
    for month in range(1, 13):
        day = datetime(chance.randint(2001, 2024), month, chance.randint(1, 28), tzinfo=UTC)
        moment = day + timedelta(minutes=chance.randrange(1440))
        for width in ("short", "medium", "long", "full"):
            date, time = format_date(moment, width, locale), format_time(moment, "short", locale=locale)
            both = get_datetime_format(width, locale).replace("'", "").format(time, date)
            for text, length in ((date, 10), (both, 16)):
                resolved = [found.resolve(NOW, order, name) for found in find_dates(" ".join(text.split()))]
                assert resolved == [moment.isoformat()[:length]], text


@pytest.mark.parametrize("name", LOCALES.split())
def test_times_ago_that_babel_writes_are_read_back(name):
    for count in (1, 2, 3, 5, 11, 21):
        for unit, delta, expected in (
            ("minute", timedelta(minutes=count), (NOW - timedelta(minutes=count)).isoformat(timespec="minutes")),
            ("hour", timedelta(hours=count), (NOW - timedelta(hours=count)).isoformat(timespec="minutes")),
            ("day", timedelta(count), (NOW - timedelta(count)).isoformat()[:10]),
            ("week", timedelta(7 * count), (NOW - timedelta(7 * count)).isoformat()[:7]),
            ("month", timedelta(30 * count), (NOW - timedelta(30 * count - 10)).isoformat()[:7]),
            ("year", timedelta(365 * count), str(NOW.year - count)),
        ):
            text = " ".join(format_timedelta(-delta, unit, threshold=999, add_direction=True, locale=name).split())
            assert [(found.resolve(NOW, None, name), found.weak) for found in find_dates(text)] == [(expected, False)]


def test_the_word_table_is_up_to_date():
    committed, fresh = json.loads(TABLE.read_bytes()), build_table()
    if committed["source"] != fresh["source"]:
        pytest.skip("the installed Babel has another release of the CLDR")
    assert committed == fresh


def test_the_grammar_names_only_rules_and_roles_that_exist():
    roles = {sense.partition(":")[0] for senses in table().words.values() for sense in senses.split()}
    known = {*RULES, *MARKS, *roles, *" ".join(NUMBER_ROLES.values()).split()}
    used = {step.rstrip("?").partition("=")[0] for forms in RULES.values() for step in " ".join(forms).split()}
    assert used <= known


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.text(max_size=60) | st.builds(str.join, st.sampled_from(["", " "]), st.lists(st.sampled_from(PIECES))))
def test_any_text_gives_ordered_phrases_and_valid_dates(text):
    dates = find_dates(text)
    position = 0
    for found in dates:
        assert position <= found.start < found.end
        assert text[found.start : found.end] == found.text
        position = found.end
    order = settle_order(dates, None, NOW)
    for iso in filter(None, [parse_machine_date(text), *(found.resolve(NOW, order) for found in dates)]):
        assert datetime.fromisoformat(iso + "-01-01"[len(iso) - 4 :]).year < 2100


def test_the_dates_of_real_posts_are_found_whole():
    with lzma.open(corpus("pages/threads.jsonl.xz"), "rt", encoding="utf-8") as lines:
        labels = [
            " ".join(post["date"].split()) for line in lines for post in json.loads(line)["posts"] if post["date"]
        ]
    whole = [dates[0] for label in labels if (dates := find_dates(label)) and dates[0].text == label]
    # The rest have more than a date in them, or only part of one.
    assert len(whole) >= 0.95 * len(labels)
    assert all(found.resolve(NOW, "dmy") for found in whole)
