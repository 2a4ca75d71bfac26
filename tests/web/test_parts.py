import re
import threading
from unittest.mock import Mock

import pytest

from ontoforum.crawling.report import ADVICE
from ontoforum.web import charts
from ontoforum.web.background import Background
from ontoforum.web.launching.advice import advice_for
from ontoforum.web.launching.attempts import Attempt
from ontoforum.web.paging import Paging
from ontoforum.web.wording import web_link


def test_slow_work_is_done_once_a_state_and_the_last_result_serves_meanwhile():
    background, gate, states = Background(), threading.Semaphore(0), []

    def ask(state):
        return background.result("sum", state, lambda: gate.acquire() and (states.append(state) or state * 10), False)

    for state, meanwhile in ((1, None), (2, 10)):
        assert ask(state) == ask(state) == (meanwhile, False)
        gate.release()
        background.wait()
        assert ask(state) == (state * 10, True)
    assert states == [1, 2]


def test_a_page_does_not_wait_for_work_that_has_outlasted_its_patience(monkeypatch):
    background, gate = Background(), threading.Event()
    monkeypatch.setattr("ontoforum.web.background.time", clock := Mock(**{"monotonic.return_value": 0}))
    background.result("sum", 1, lambda: gate.wait(20))
    clock.monotonic.return_value = 60
    assert background.result("sum", 1, bool, patience=60) == (None, False)
    gate.set()


@pytest.mark.parametrize(
    ("months", "periods"),
    [
        (["", "2023-11", "2024-01"], ["2023-11", "2023-12", "2024-01"]),
        (["2023", "2024-05"], ["2023", "2024"]),
        (["2010-01", "2017-01"], [str(year) for year in range(2010, 2018)]),
        ([""], []),
    ],
)
def test_a_time_axis_has_no_gaps_and_loses_no_dated_post(months, periods):
    counts = dict.fromkeys(months, 1)
    assert charts.periods_of(counts) == periods
    assert not periods or len(charts.over_time(counts, periods).bars) == len(list(filter(None, months)))


def test_the_harvest_line_is_cumulative():
    chart = charts.harvest_rate([(4, 4), (4, 0)])
    assert ([bar.height for bar in chart.bars], chart.line) == ([100, 0], "25.00,0.00 75.00,50.00")


def test_a_pager_offers_the_ends_and_the_neighbours():
    assert Paging(10, 20).nearby(401) == [1, None, 8, 9, 10, 11, 12, None, 21]


@pytest.mark.parametrize("url", ["javascript:alert(1)//http://a.test/", "data:text/html,x", " http://a.test/", None])
def test_only_web_addresses_become_links(url):
    assert web_link(url) == "#"


@pytest.mark.parametrize("outcome", ADVICE)
@pytest.mark.parametrize("command", ["crawl", "import"])
def test_advice_names_no_command_flag_or_setting(command, outcome):
    attempt = Attempt(command, "http://forum.test/", {}, "", outcome, report={"detail": "It broke."})
    text = advice_for(attempt, may_name_files=True).text
    assert text
    assert not re.search(r"'ontoforum |'scrapy |--\w|[A-Z]{4,}_[A-Z]|\w=\w|command", text)
