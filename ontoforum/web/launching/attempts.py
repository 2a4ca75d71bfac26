"""One view of a launch or a run, whoever started it and whether or not that server is still there."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Row

from ontoforum.store.reports import browse
from ontoforum.web.launcher import Process
from ontoforum.web.launching.form import fields_of, is_import
from ontoforum.web.site import connection, site

RUNNING, STOPPING, KILLED = "running", "stopping", "killed"


@dataclass(slots=True)
class Attempt:
    """A crawl, a preview or an import: what was asked for, and how far it has got."""

    command: str
    url: str
    fields: dict[str, str]
    started_at: str
    state: str  # an outcome, or one of the three above
    number: int | None = None  # of its launch
    run: Row[Any] | None = None
    counts: dict[str, Any] = field(default_factory=dict)
    report: dict[str, Any] = field(default_factory=dict)  # while it runs, its progress
    can_stop: bool = False

    @property
    def is_running(self) -> bool:
        return self.state in (RUNNING, STOPPING)

    @property
    def forum_id(self) -> str | None:
        return self.run.forum_id if self.run else None

    @property
    def requests(self) -> int:
        """A request is counted once its last try is over, so until then its refusals stand for it."""
        refused = sum(self.report.get("refusals", {}).values()) + self.report.get("unanswered", 0)
        return int(max(self.counts.get("requests", 0), refused if self.is_running else 0))


def running_processes() -> dict[int, Process]:
    """Ask before reading the store: the report of one that has ended is then in the view."""
    return {process.number: process for process in site().launcher.running()}


def of_launch(launch: Row[Any], running: dict[int, Process]) -> Attempt:
    run = browse.load_run(connection(), launch.run_id) if launch.run_id else None
    attempt = Attempt(launch.command, launch.url, launch.fields, launch.started_at, KILLED, launch.number, run)
    ended = site().launcher.processes.get(launch.number)
    if process := running.get(launch.number):
        attempt.state, attempt.can_stop = STOPPING if process.was_stopped else RUNNING, not process.was_stopped
        attempt.report = process.progress or {"lines": process.last_words}
        attempt.counts = process.progress.get("counts", {}) | {"waiting": process.progress.get("waiting")}
    elif report := launch.report or (ended and ended.report):
        attempt.state, attempt.report = report["outcome"], report
        attempt.counts = run.counts if run else report.get("counts", {})
    elif run:
        attempt.state, attempt.counts = state_of(run), run.counts
    return attempt


def of_run(run: Row[Any]) -> Attempt:
    command = "import" if is_import(run) else "crawl"
    return Attempt(command, run.url, fields_of(run.options), run.started_at, state_of(run), None, run, run.counts)


def state_of(run: Row[Any]) -> str:
    """A run without an outcome goes on for as long as it is its forum's latest and the forum is claimed."""
    if run.outcome:
        return str(run.outcome)
    own = site()
    if run.id in own.killed_runs or browse.latest_runs(connection(), 1, forum_id=run.forum_id)[0].id != run.id:
        return KILLED
    with own.open_store() as store:
        if not (let_go := store.claim(run.forum_id)):
            return RUNNING
        let_go()
        with store.reading() as later:
            ended = browse.load_run(later, run.id)
    if ended and ended.outcome:
        return str(ended.outcome)
    own.killed_runs.add(run.id)  # so that looking does not keep taking the claim from crawls that start
    return KILLED
