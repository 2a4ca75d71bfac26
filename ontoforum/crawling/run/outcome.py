"""Naming how a crawl came out, from the pages that it gave up on and from its coverage."""

from __future__ import annotations

from collections import Counter

from ontoforum.coverage.verdict import Verdict
from ontoforum.crawling.engine.fetcher import LearningFetcher
from ontoforum.crawling.report import FINISHED, Report
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.failures import CAUSES
from ontoforum.crawling.run.targets import Targets
from ontoforum.store.content import post_queries
from ontoforum.urls.states import Problem, State, Trait
from ontoforum.urls.targets import ENTRY

# Why a crawl may have found no thread, the most telling cause first.
WALLS = {
    Problem.LOGIN_WALL: "login_wall",
    Problem.NEEDS_SCRIPT: "needs_script",
    Problem.CHALLENGE: "blocked",
    Problem.FORBIDDEN: "blocked",
    Problem.ERROR_PAGE: "unavailable",
}


def outcome_of(
    run: Run, targets: Targets, fetcher: LearningFetcher, report: Report, is_forbidden: bool, is_preview: bool
) -> str:
    """The outcome of a crawl that ran to its end. `is_forbidden` says that robots.txt has refused an update."""
    if missing := targets.scope.missing(targets.scope.wanted):
        report.detail = " or ".join(map(repr, missing))
        return "no_such_board"
    if missing := targets.scope.missing(targets.scope.unwanted):
        run.note(f"No board {' or '.join(map(repr, missing))} was met, so that excluded nothing.")
    with run.store.reading() as connection:
        has_threads = post_queries.has_threads(connection, run.forum_id)
        # Earlier runs of this round may have given up on pages too.
        failures = post_queries.failures(connection, run.forum_id, run.round)
    is_from_cache = run.options.refresh == "cache"
    entry = None if is_from_cache else targets.boards[ENTRY]
    if is_forbidden:
        return "robots_txt"
    if entry and entry.state is State.FAILED and entry.problem in CAUSES:
        return CAUSES[entry.problem]
    if gated := targets.find(state=State.FAILED, reason=Problem.GATE):
        boards = {targets.board_name(it.key if it.kind == "index" else it.board) for it in gated}
        report.detail = ", ".join(map(repr, sorted(filter(None, boards))[:5]))
        return "gate"
    if failures[Problem.LOGIN_LOST]:
        return "login_lost"
    chose_none = any(report.counts[f"dropped/{it}"] for it in Problem.having(Trait.BY_OPTIONS | Trait.HARMLESS))
    if not (has_threads or is_preview or chose_none):
        met = {result.problem for result in fetcher.problems}
        causes = [end for problem, end in WALLS.items() if problem in met or failures[problem]]
        return causes[0] if causes else "robots_txt" if report.counts["dropped/robots_txt"] else "no_threads"
    return FINISHED if is_from_cache else _by_result(run, report, failures)


def _by_result(run: Run, report: Report, failures: Counter[str]) -> str:
    if walled := failures[Problem.LOGIN_WALL]:
        run.note(f"{walled:,} pages are for members only. To sign in, see ONTOFORUM_COOKIES.")
    if failed := failures.total() - walled - failures[Problem.NOT_FOUND] - failures[Problem.NOT_A_PAGE]:
        report.detail = f"{failed:,} page{'s' * (failed > 1)}"
        return "pages_failed"
    if report.coverage and report.coverage["verdict"] is Verdict.INCOMPLETE:
        report.detail = "; ".join(report.coverage["reasons"][:2])
        return "incomplete"
    return FINISHED
