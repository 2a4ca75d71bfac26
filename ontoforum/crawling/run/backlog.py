"""What a run takes over from earlier ones: the round, and the pages that are pending, have failed or are stale."""

from __future__ import annotations

from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import FRESH_FOR
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import Targets
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import urls
from ontoforum.store.sql import timestamp
from ontoforum.urls.normalize import origin_of
from ontoforum.urls.states import Problem, Purpose, State, Trait
from ontoforum.urls.targets import ENTRY, Target

DEAD_LINKS_TRIED = 3


def round_of(forum: Row[Any], run_started: datetime, reads_round: bool) -> tuple[int, datetime]:
    """The number and the start of a run's round: the one that an earlier run left open, or else a new one."""
    if not reads_round:
        return forum.round, run_started
    started = forum.round_started and datetime.fromisoformat(forum.round_started)
    is_open = bool(started) and datetime.now(UTC) - started < FRESH_FOR
    return (forum.round, started) if is_open else (forum.round + 1, run_started)


def begin(run: Run, targets: Targets, forum: Row[Any], has_new_options: bool) -> Changes:
    """Queue the pages that earlier runs left, and the entry unless this round has read it."""
    changes = run.changes()
    changes.forum |= {"round": run.round, "round_started": timestamp(run.round_started)}
    _follow_host(run, targets)
    recall_boards(run, targets)
    for target in targets.find(state=State.PENDING):
        if target.purpose is Purpose.REFRESH and target.page == 1:
            target.finish(target.fetched_at)  # back in the backlog, where it cannot hold up its own replies
            changes.targets.append(target)
        else:
            target.queue(run.round, target.purpose, None if has_new_options else target.problem)
            targets.frontier.add(target)
    if has_new_options:
        for target in targets.find(state=State.SKIPPED, reasons=Problem.having(Trait.BY_OPTIONS)):
            if target.page == 1:
                target.rank = targets.focus.link_rank(run.match(target.title))
            targets.queue(changes, target)
    entry = targets.boards.setdefault(ENTRY, Target("index", ENTRY, 1, run.profile.entry, state=State.SKIPPED))
    entry.url = run.profile.entry
    failed = [] if run.round == forum.round else due_for_retry(run, targets)
    never_found = [it for it in failed if is_dead_link(it)] if run.options.refresh != "all" else []
    put_off = set(sorted(never_found, key=lambda it: (it.attempts, it.round))[DEAD_LINKS_TRIED:])
    for target in (it for it in failed if it not in put_off):
        queue_retry(targets, changes, target)
    if entry.round < run.round and entry.state is not State.PENDING:
        targets.queue(changes, entry, Purpose.UPDATE if entry.fetched_at else Purpose.NEW)
    login = forum.login or {}
    if run.has_login and not login.get("was_given"):
        _queue_for_login(targets, changes)
    changes.forum["login"] = login | {"was_given": run.has_login}
    return changes


def _queue_for_login(targets: Targets, changes: Changes) -> None:
    """Queue what a login that the last run lacked may open or lengthen."""
    for target in targets.find(reasons=(Problem.LOGIN_WALL, Problem.GATE)):
        if target.state is not State.PENDING:
            targets.queue(changes, target, Purpose.UPDATE if target.fetched_at else Purpose.NEW)
    for board in targets.boards.values():
        if board.state is State.FETCHED and board.key != ENTRY:
            targets.queue(changes, board, Purpose.RECOUNT)


def due_for_retry(run: Run, targets: Targets) -> list[Target]:
    """The pages that have failed, and whose next try is due."""
    return [
        it
        for it in targets.find(state=State.FAILED)
        if (it.problem and Trait.FINAL not in it.problem.traits and it.round < run.round)
        and (it.is_due(run.round) or run.options.refresh == "all")
        and (it.title or it.page > 1 or not is_dead_link(it))
    ]


def is_dead_link(failed: Target) -> bool:
    """Whether the server has never had the page. Of those, a few are asked for again, and the rest if one is there."""
    return failed.problem is Problem.NOT_FOUND and not failed.fetched_at


def queue_retry(targets: Targets, changes: Changes, target: Target) -> None:
    is_update = target.kind == "thread" and target.fetched_at
    is_unlisted = target.kind == "thread" and target.title is None and target.page == 1
    targets.queue(changes, target, Purpose.UPDATE if is_update else Purpose.UNLISTED if is_unlisted else Purpose.NEW)


def _follow_host(run: Run, targets: Targets) -> None:
    """If the forum has moved to another host or scheme, so have the pages that are known of it."""
    for entry in targets.find(kind="index", key=ENTRY, page=1):
        if (old := origin_of(entry.url)) != (new := origin_of(run.profile.entry)):
            with run.store.writing() as connection:
                urls.change_origin(connection, run.forum_id, old, new)


def recall_boards(run: Run, targets: Targets) -> None:
    """Let the crawl know the boards that earlier runs met, and the focus what their threads have taught."""
    for board in targets.find(kind="index", page=1):
        targets.meet_board(board)
    if not run.topic:
        return
    with run.store.reading() as connection:
        scores = {it.id: it for it in corrections.thread_scores(connection, run.forum_id)}
    for thread in targets.find(kind="thread", page=1):
        thread.rank = targets.focus.link_rank(run.match(thread.title))  # the topic may be another
        if thread.fetched_at and (held := scores.get(thread.thread_id)):
            targets.focus.saw_thread(thread, held.score or 0.0, None)
            if targets.focus.has_labels and held.relevant is not None:
                targets.focus.candidates.correct(thread, held.relevant, is_sure=held.label in ("yes", "no"))
        elif thread.problem is Problem.UNLIKELY:
            targets.focus.expect(thread)


def queue_stale(run: Run, targets: Targets) -> Changes:
    """Queue the threads that `refresh` asks for, the longest unread first."""
    changes = run.changes()
    if (age := run.options.refresh_age) is not None:
        stale = _read_before(targets, min(datetime.now(UTC) - age, run.round_started))
        for target in sorted(stale, key=lambda it: it.fetched_at or ""):
            if targets.scope.covers(target.board) and not targets.scope.is_too_old(target.latest):
                targets.queue(changes, target, Purpose.REFRESH)
    return changes


def _read_before(targets: Targets, moment: datetime) -> list[Target]:
    return targets.find(kind="thread", page=1, state=State.FETCHED, fetched_before=timestamp(moment))
