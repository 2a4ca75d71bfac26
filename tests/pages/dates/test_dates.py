from datetime import UTC, datetime, timedelta, timezone

import pytest

from ontoforum.pages.dates import find_dates, parse_machine_date, settle_order

NOW = datetime(2025, 6, 4, 12, 0, tzinfo=UTC)  # a Wednesday


def only(text):
    (found,) = find_dates(text)
    assert text[found.start : found.end] == found.text
    return found


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("Thu Feb 13, 2020 6:07 pm", "2020-02-13T18:07"),
        ("05-29-2025, 05:02 PM", "2025-05-29T17:02"),
        ("May 29, 2025, 12:02 AM", "2025-05-29T00:02"),
        ("May 29, 2025 05:02PM", "2025-05-29T17:02"),
        ("May 29, 2025 at 5:02 p.m.", "2025-05-29T17:02"),
        ("Fri, Mar 23 '18, 12:02 PM", "2018-03-23T12:02"),
        ("January 9th, 2016, 2:30 am", "2016-01-09T02:30"),
        ("10th of April 2016", "2016-04-10"),
        ("14-Oct-2014", "2014-10-14"),
        ("06:02 Nov 6, 2013", "2013-11-06T06:02"),
        ("Thu Feb 13 18:07:00 UTC 2020", "2020-02-13T18:07:00+00:00"),
        ("2020-04-29T19:57:00-05:00", "2020-04-29T19:57:00-05:00"),
        ("2020-04-29 19:57 (GMT+5:30)", "2020-04-29T19:57+05:30"),
        ("29 Apr 2020 19:57 CEST", "2020-04-29T19:57+02:00"),
        ("29 Apr 2020 19:57 IST", "2020-04-29T19:57"),
        ("October 2019", "2019-10"),
        ("Dec '88", "1988-12"),
        ("29 mai 2025 19:02", "2025-05-29T19:02"),
        ("5 Juil 2018 11:20", "2018-07-05T11:20"),
        ("Mar 6 Mar 2018 22:06", "2018-03-06T22:06"),
        ("1er aout 2015 à 19h57", "2015-08-01T19:57"),
        ("5. Januar 2019 um 03:32 Uhr", "2019-01-05T03:32"),
        ("12:05 am 5. Mai 2020", "2020-05-05T12:05"),
        ("5 de mayo de 2020 a las 10:05", "2020-05-05T10:05"),
        ("29. huhtikuuta 2020 klo 19.57", "2020-04-29T19:57"),
        ("29 апреля 2020 г. в 19:57", "2020-04-29T19:57"),
        ("29 ΑΠΡΙΛΙΟΥ 2020", "2020-04-29"),
        ("29 NİSAN 2020", "2020-04-29"),
        ("2020. ápr. 29. 19:57", "2020-04-29T19:57"),
        ("29 Tháng mười hai 2020", "2020-12-29"),
        ("ngày 29 tháng 4 năm 2020", "2020-04-29"),
        ("2020年4月29日 下午7:57", "2020-04-29T19:57"),
        ("週三 4月 29, 2020 7:57 pm", "2020-04-29T19:57"),
        ("wt kwie 28, 2020 7:57 pm", "2020-04-28T19:57"),
        ("2020年4月29日19时57分", "2020-04-29T19:57"),
        ("2007/11/17(土) 22:32:58", "2007-11-17T22:32:58"),
        ("29 เมษายน พ.ศ. 2563 เวลา 19.57 น", "2020-04-29T19:57"),
        ("29 ก.พ. 63 10:05", "2020-02-29T10:05"),
        ("٢٩ نيسان ٢٠٢٠", "2020-04-29"),
        ("۱۰ اردیبهشت ۱۳۹۹", "2020-04-29"),
        ("۳۰ اسفند ۱۴۰۳", "2025-03-20"),
        ("1394/11/27, 10:28", "2016-02-16T10:28"),
    ],
)
def test_a_full_date_needs_no_context(phrase, expected):
    found = only(f"by salt_owl » {phrase} (edited)")
    assert (found.text.rstrip("."), found.resolve(None)) == (phrase.rstrip("."), expected)
    assert (found.has_time, found.has_day) == ("T" in expected, len(expected) >= 10)
    assert not found.relative
    assert not found.weak


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("just now", "2025-06-04T12:00+00:00"),
        ("an hour ago", "2025-06-04T11:00+00:00"),
        ("about 5 days ago", "2025-05-30"),
        ("1d ago", "2025-06-03"),
        ("3 day(s) ago", "2025-06-01"),
        ("3 weeks ago", "2025-05"),
        ("2 years ago", "2023"),
        ("2 years, 3 months ago", "2023-03"),
        ("2 Wochen 14 Stunden her", "2025-05-20T22:00+00:00"),
        ("vor 3 Tagen", "2025-06-01"),
        ("vor einer Stunde", "2025-06-04T11:00+00:00"),
        ("2 Tage ago", "2025-06-02"),
        ("il y a un an", "2024"),
        ("час назад", "2025-06-04T11:00+00:00"),
        ("3 napja", "2025-06-01"),
        ("منذ ساعتين", "2025-06-04T10:00+00:00"),
        ("3天前", "2025-06-01"),
        ("3시간전", "2025-06-04T09:00+00:00"),
        ("Вчера", "2025-06-03"),
        ("Yesterday 10:05", "2025-06-03T10:05"),
        ("Aujourd’hui à 10:05", "2025-06-04T10:05"),
        ("昨天 10:05", "2025-06-03T10:05"),
        ("Monday at 3 PM", "2025-06-02T15:00"),
        ("Wednesday at 3 PM", "2025-05-28T15:00"),
        ("8 February at 5:50PM", "2025-02-08T17:50"),
        ("8 December at 5:50PM", "2024-12-08T17:50"),
        ("Feb 29, 10:05", "2024-02-29T10:05"),
    ],
)
def test_a_relative_date_is_counted_from_the_fetch(phrase, expected):
    found = only(f"Posted {phrase} by salt_owl")
    assert (found.text, found.resolve(NOW), found.relative, found.weak) == (phrase, expected, True, False)
    assert found.resolve(None) is None


def test_a_cached_page_keeps_the_time_of_its_fetch():
    found = only("1 hour ago")
    assert found.resolve(NOW - timedelta(days=1)) == "2025-06-03T11:00+00:00"
    assert found.resolve(NOW.astimezone(timezone(timedelta(hours=9)))) == "2025-06-04T11:00+00:00"


def test_a_forum_ahead_of_our_clock_is_not_a_year_behind():
    assert only("Jun 5, 01:00").resolve(NOW) == "2025-06-05T01:00"
    assert only("Jun 5, 13:00").resolve(NOW) == "2024-06-05T13:00"


@pytest.mark.parametrize(
    "text",
    ["3h", "2d", "10:05", "May 5", "3rd March", "10/12", "3 weeks", "now", "hier", "I was at the coast yesterday."],
)
def test_what_could_be_something_else_is_weak(text):
    assert only(text).weak


@pytest.mark.parametrize(
    "text",
    [
        *("", "12", "1234", "2019", "May", "Monday", "Posts: 1,234", "© 2002-2020", "user2020", "18k", "3D"),
        *("v1.10.20", "Version 10.11.12", "SMF 2.0.15", "3.11.12", "192.168.1.1", "10.12.20.1", "127.0.0.1:8000"),
        *("$10.05", "10.05 €", "12.50", "3-1", "10-12", "2:1", "4/5", "4.5/5", "3 out of 5", "+1-406-640-4453"),
        *("iPhone 11 Pro", "Today's posts", "Hier klicken", "C'est ma vie", "Edited 1 time in total", "Join now"),
        *("in 3 days", "3 months later", "1.5 hour ago", "1,5 Stunden her", "many years ago", "UTC-07:00"),
        *("31.02.2020", "13/13/2020", "25:61", "0000-00-00", "https://example.org/2020/04/29/title"),
    ],
)
def test_other_numbers_and_words_are_no_dates(text):
    assert find_dates(text) == ()


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ("Joined Mar 2012, last seen May 5, 2020", ["Mar 2012", "May 5, 2020"]),
        ("by Sam 5 May 2020", ["5 May 2020"]),
        ("by Jan 5 May 2020", ["5 May 2020"]),
        ("Replies: 12 May 15, 2020", ["May 15, 2020"]),
        ("29.04.2020 10:05 de Juan", ["29.04.2020 10:05"]),
        ("29.04.2020 10:05 +1", ["29.04.2020 10:05"]),
        ("May 5, 2020 10:05 pm.", ["May 5, 2020 10:05 pm"]),
        ("发表于2020-4-29 19:57只看该作者", ["2020-4-29 19:57"]),
    ],
)
def test_a_phrase_leaves_its_neighbours_alone(text, phrases):
    assert [found.text for found in find_dates(text)] == phrases


@pytest.mark.parametrize(
    ("text", "order", "language", "expected"),
    [
        ("2/7/19 lúc 10:05", None, "vi", None),
        ("2/7/19 lúc 10:05", "dmy", None, "2019-07-02T10:05"),
        ("2/7/19 lúc 10:05", "mdy", None, "2019-02-07T10:05"),
        ("13/05/2020", "mdy", None, "2020-05-13"),
        ("05/05/2020", None, None, "2020-05-05"),
        ("Thu 05/06/2025", None, None, "2025-06-05"),
        ("29/4/63", "dmy", "th", "2020-04-29"),
        ("99/2/10", "ymd", "fa", "2020-04-29"),
        ("5 listopada 2020", None, None, None),
        ("5 listopada 2020", None, "pl-PL", "2020-11-05"),
        ("5 listopada 2020", None, "hr", "2020-10-05"),
    ],
)
def test_an_ambiguous_date_waits_for_the_order_or_the_language(text, order, language, expected):
    assert only(text).resolve(NOW, order, language) == expected


@pytest.mark.parametrize(
    ("text", "orders"),
    [
        ("05/06/2020", {"dmy", "mdy"}),
        ("13/06/2020", {"dmy"}),
        ("10/11/12", {"dmy", "mdy", "ymd"}),
        ("05/05/2020", set()),
        ("2020-05-06", set()),
        ("5 June 2020", set()),
    ],
)
def test_orders(text, orders):
    assert only(text).orders == orders


@pytest.mark.parametrize(
    ("texts", "language", "expected"),
    [
        pytest.param(["05/06/2020", "05/13/2020"], "fr", "mdy", id="evidence-beats-language"),
        pytest.param(["Thu 05/06/2025"], "en", "dmy", id="weekday"),
        pytest.param(["12/01/2025"], "en", "dmy", id="not-in-the-future"),
        pytest.param(["05/06/2020"], "en", None, id="english-slashes"),
        pytest.param(["05-06-2020"], "en", None, id="english-dashes"),
        pytest.param(["05/06/2020"], "en-GB", "dmy", id="british"),
        pytest.param(["05/06/2020"], None, None, id="no-language"),
        pytest.param(["05/06/2020"], "fr", "dmy", id="french"),
        pytest.param(["05-06-2020"], "de", None, id="foreign-separator"),
        pytest.param(["05.06.2020"], None, "dmy", id="dots"),
        pytest.param(["13/05/19"], "en", "dmy", id="short-year"),
        pytest.param(["13/05/19"], "ja", "ymd", id="japanese"),
        pytest.param(["13/05/19", "20/05/19"], None, "dmy", id="close-together"),
        pytest.param(["13/05/2020", "05/13/2020"], "en", None, id="conflict"),
        pytest.param([f"{day}/05/2020" for day in range(13, 20)] + ["05/13/2020"], "en", "dmy", id="one-stray"),
        pytest.param(["20/10"], "en", None, id="weak"),
        pytest.param(["5 June 2020"], "de", None, id="nothing-to-settle"),
    ],
)
def test_settle_order(texts, language, expected):
    assert settle_order(map(only, texts), language, NOW) == expected


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("2020-04", "2020-04"),
        (" 2020-04-29 ", "2020-04-29"),
        ("2020-04-29 19:57", "2020-04-29T19:57"),
        ("2020-04-29T19:57:03.123Z", "2020-04-29T19:57:03+00:00"),
        ("2020-04-29T19:57:03+0200", "2020-04-29T19:57:03+02:00"),
        ("2020-04-29 19:57:03 -0700", "2020-04-29T19:57:03-07:00"),
        ("2020-04-29 19:57:03 UTC", "2020-04-29T19:57:03+00:00"),
        ("20200429T195703Z", "2020-04-29T19:57:03+00:00"),
        ("Wed, 29 Apr 2020 19:57:03 -0500", "2020-04-29T19:57:03-05:00"),
        ("Wed Apr 29 2020 19:57:03 GMT+0200 (Central European Summer Time)", "2020-04-29T19:57:03+02:00"),
        ("1588190223", "2020-04-29T19:57:03+00:00"),
        ("1588190223123", "2020-04-29T19:57:03+00:00"),
        *[(junk, None) for junk in ("", "0", "2020", "123456789", "9999999999", "2020-13-01", "PT5M", "2 hours ago")],
        *[(unset, None) for unset in ("0001-01-01T00:00:00", "1970-01-01T00:00:00Z", "05/06/2020 10:05")],
    ],
)
def test_parse_machine_date(value, expected):
    assert parse_machine_date(value) == expected
