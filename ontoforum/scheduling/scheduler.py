"""One round of the scheduler: see how the jobs are doing, then submit what is due. All it remembers is in the store."""

import json
import uuid
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.report import FINISHED
from ontoforum.scheduling.nodes import JobRefused, Node, NodeError
from ontoforum.scheduling.plan import Plan, ScheduledCrawl
from ontoforum.store import schedules
from ontoforum.store.backends.sqlite import SQLite
from ontoforum.store.database import Store
from ontoforum.store.sql import timestamp
from ontoforum.urls.normalize import host_of

REPORTER = "ontoforum.scheduling.reporting.JobReporter"
MOST_ATTEMPTS = 5
PASSING_TROUBLES = ("already_running", "store_error")
OUTAGES = ("unavailable", "unreachable")
FIRST_OUTAGE_PAUSE = timedelta(minutes=15)  # doubled after each attempt
LONGEST_PULSE = 15.0  # seconds


class Round:
    """Checks the open jobs once, and submits the crawls that are due to the nodes."""

    def __init__(self, plan: Plan, store: Store, now: datetime, tell: Callable[[str], None]) -> None:
        self.plan, self.store, self.now, self.tell = plan, store, now, tell
        self.node_problems: list[str] = []
        self.unplaced: list[ScheduledCrawl] = []  # due, but no node took them
        self._lists: dict[str, dict[str, str]] = {}  # of the nodes that answer
        self._loads: Counter[str] = Counter()

    def run(self) -> None:
        # The nodes first: a job that they call finished has by then said its last word in the store.
        with ThreadPoolExecutor(len(self.plan.nodes)) as pool:
            list(pool.map(self._list_jobs, self.plan.nodes))
        with self.store.reading() as connection:
            open_jobs = [job for job in schedules.latest_jobs(connection).values() if job.is_open]
        busy_hosts = {host_of(job.url) for job in open_jobs if self._holds_its_host(job)}
        jobs = self._without_dropped(busy_hosts)
        # Who has waited longest goes first, so that no forum can keep another of its host out.
        for entry in sorted(self.plan.entries, key=lambda it: jobs[it.key].turn if it.key in jobs else ""):
            last = jobs.get(entry.key)
            if entry.host in busy_hosts or (last and not last.is_open and not self._may_run(entry, last)):
                continue
            if self._submit(entry, last):
                busy_hosts.add(entry.host)
            else:
                self.unplaced.append(entry)

    def _list_jobs(self, node: str) -> None:
        try:
            self._lists[node] = Node(node, self.plan.project).jobs()
            self._loads[node] = sum(state != "finished" for state in self._lists[node].values())
        except NodeError as error:
            self.node_problems.append(str(error))

    def _holds_its_host(self, job: Row[Any]) -> bool:
        """Closes a job that has ended. One that stays open without holding its host is to be tried again."""
        state = self._lists.get(job.node, {}).get(job.job_id)
        silence = self.now - datetime.fromisoformat(job.seen_at)
        if state in ("pending", "running") or (job.pulse and not job.outcome and state is None):
            if job.pulse or silence > self.plan.node_timeout / 4:
                self._change(job, seen_at=timestamp(self.now), pulse=False)
            return True
        # A node remembers a job that was cancelled, but not one that went down with it.
        is_cut_off = job.outcome == "shutdown" and state is None
        if job.outcome and job.outcome not in PASSING_TROUBLES and not is_cut_off:
            self._close(job, job.outcome, job.problem)
        elif state == "finished" and not job.has_started:
            advice = f"Check that the node uses the scheduler's store, and read {self._log_of(job)}"
            self._close(job, "not_started", f"The job ended without a word. {advice}")
        elif silence < self.plan.node_timeout:
            return True
        elif job.attempt >= MOST_ATTEMPTS:
            problem = f"The job was lost {job.attempt} times, and waits for its next turn. Read {self._log_of(job)}"
            self._close(job, job.outcome or "lost", job.problem or problem)
        return False

    def _close(self, job: Row[Any], outcome: str, problem: str | None) -> None:
        self._change(job, is_open=False, outcome=outcome, problem=problem, seen_at=timestamp(self.now))
        if pause := _pause_after(outcome, job.attempt):
            problem = f"It is tried again in {pause // timedelta(minutes=1)} minutes, unless its next turn comes first."
        elif outcome in OUTAGES:
            problem = f"It was tried {job.attempt} times, and waits for its next turn."
        self.tell(f"{job.url} {'has' if outcome == FINISHED else 'ended as'} {outcome}. {problem or ''}".rstrip())

    def _change(self, job: Row[Any], **values: Any) -> None:
        with self.store.writing() as connection:
            schedules.change_job(connection, job.job_id, **values)

    def _log_of(self, job: Row[Any]) -> str:
        return f"{job.node}/logs/{self.plan.project}/{job.key.partition(' ')[0]}/{job.job_id}.log"

    def _without_dropped(self, busy_hosts: set[str]) -> dict[str, Row[Any]]:
        """The latest jobs, after forgetting those of forums that have left the file."""
        listed = {entry.key for entry in self.plan.entries}
        with self.store.reading() as connection:
            jobs = schedules.latest_jobs(connection)
        for key, job in jobs.items():
            if key not in listed and job.source == str(self.plan.path) and host_of(job.url) not in busy_hosts:
                with self.store.writing() as connection:
                    schedules.remove_job(connection, key)
        return jobs

    def _may_run(self, entry: ScheduledCrawl, last: Row[Any]) -> bool:
        pause = _pause_after(last.outcome, last.attempt)
        return self._is_due(entry, last) or bool(pause and datetime.fromisoformat(last.seen_at) + pause <= self.now)

    def _is_due(self, entry: ScheduledCrawl, last: Row[Any]) -> bool:
        return entry.timing.after(datetime.fromisoformat(last.turn)) <= self.now

    def _submit(self, entry: ScheduledCrawl, last: Row[Any] | None) -> bool:
        """The store learns of a job before its node does, so a crash in between loses nothing and doubles nothing."""
        for node in sorted((node for node in self.plan.nodes if node in self._lists), key=self._loads.__getitem__):
            job = self._new_job(entry, last, node)
            with self.store.writing() as connection:
                schedules.save_job(connection, job)
            try:
                settings = self._settings(entry, job["job_id"])
                Node(node, self.plan.project).submit(job["job_id"], entry.spider, entry.arguments, settings)
            except NodeError as error:
                self.node_problems.append(str(error))
                del self._lists[node]
                if not isinstance(error, JobRefused):
                    return True  # perhaps; a later round finds out
                with self.store.writing() as connection:
                    if last:
                        schedules.save_job(connection, last._asdict())
                    else:
                        schedules.remove_job(connection, entry.key)
            else:
                self._loads[node] += 1
                self.tell(f"{entry.url} {'resumes' if last and last.is_open else 'goes'} as {job['job_id']} on {node}")
                return True
        return False

    def _new_job(self, entry: ScheduledCrawl, last: Row[Any] | None, node: str) -> dict[str, Any]:
        turn, attempt = self.now, 1
        if last:
            turn = datetime.fromisoformat(last.turn)
            if self._is_due(entry, last):
                turn = entry.timing.served(turn, self.now)  # however many were missed
            else:
                attempt = last.attempt + 1
        return {
            "key": entry.key,
            "source": str(self.plan.path),
            "url": entry.url,
            "turn": timestamp(turn),
            "attempt": attempt,
            "job_id": uuid.uuid4().hex,
            "node": node,
            "seen_at": timestamp(self.now),
            "is_open": True,
            "has_started": False,
            "pulse": False,
            "outcome": None,
            "problem": None,
            "forum_id": last and last.forum_id,
        }

    def _settings(self, entry: ScheduledCrawl, job_id: str) -> dict[str, str]:
        settings = entry.settings | {
            "EXTENSIONS": json.dumps(json.loads(entry.settings.get("EXTENSIONS", "{}")) | {REPORTER: 0}),
            "ONTOFORUM_JOB": job_id,
            "ONTOFORUM_JOB_PULSE": str(min(LONGEST_PULSE, self.plan.node_timeout.total_seconds() / 4)),
        }
        if isinstance(self.store.backend, SQLite):  # a server's address is a secret, which nodes have for themselves
            settings["ONTOFORUM_DIR"] = str(self.store.folder.resolve())
        return settings


def _pause_after(outcome: str | None, attempt: int) -> timedelta | None:
    """How long until a site that was down is tried again within its turn. None if there is no such try."""
    return FIRST_OUTAGE_PAUSE * (1 << attempt - 1) if outcome in OUTAGES and attempt < MOST_ATTEMPTS else None
