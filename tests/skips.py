"""CI installs every server, so a test that skips there has found a hole in the set-up.

The corpora are not part of the project and may be absent, but only all together.
"""

import pytest

from tests.corpora import NO_CORPORA


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail the tests that skip, unless for lack of all corpora")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    return _judged((yield), item.config)


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    return _judged((yield), collector.config)


def _judged(report, config):
    if report.skipped and not hasattr(report, "wasxfail") and config.getoption("--no-skips"):
        reason = report.longrepr[-1].removeprefix("Skipped: ")
        if reason != NO_CORPORA:
            report.outcome, report.longrepr = "failed", f"would skip: {reason}"
    return report
