"""The beginning and the end of a round, which is one reading of a forum, in as many runs as that takes."""

from __future__ import annotations

import zlib
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.engine.fetcher import FRESH_FOR
from ontoforum.crawling.forum.context import Context
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import urls
from ontoforum.store.sql import batches, timestamp
from ontoforum.topics.matches import Matches
from ontoforum.urls.normalize import origin_of
from ontoforum.urls.states import Problem, Purpose, State, Trait
from ontoforum.urls.targets import ENTRY, Target

MOST_SAMPLED = 50


def begin(context: Context, forum: Row[Any], has_new_options: bool) -> Changes:
    """Resume the round that an earlier run left open, or else start a new one from the entry."""
    started = forum.round_started and datetime.fromisoformat(forum.round_started)
    resumes = bool(started) and datetime.now(UTC) - started < FRESH_FOR
    context.round = forum.round + (not resumes)
    context.round_started = started if resumes else min(context.round_started, context.fetcher.started)
    changes = context.changes()
    changes.forum |= {"round": context.round, "round_started": timestamp(context.round_started)}
    _follow_host(context)
    recall_boards(context)
    for target in context.find(state=State.PENDING):
        if target.purpose is Purpose.REFRESH and target.page == 1:
            target.finish(target.fetched_at)  # back in the backlog, where it cannot hold up its own replies
            changes.targets.append(target)
        else:
            target.queue(context.round, target.purpose, None if has_new_options else target.problem)
            context.frontier.add(target)
    if has_new_options:
        for target in context.find(state=State.SKIPPED, reasons=Problem.having(Trait.BY_OPTIONS)):
            if target.page == 1:
                target.rank = context.focus.link_rank(context.match(target.title))
            context.queue(changes, target)
    entry = context.boards.setdefault(ENTRY, Target("index", ENTRY, 1, context.profile.entry, state=State.SKIPPED))
    entry.url = context.profile.entry
    for target in () if resumes else context.find(state=State.FAILED):
        is_due = target.is_due(context.round) or context.options.refresh == "all"
        if (
            target.problem
            and Trait.FINAL not in target.problem.traits
            and is_due
            and (target.title or target.page > 1 or target.problem is not Problem.NOT_FOUND or target.fetched_at)
        ):
            is_update = target.kind == "thread" and target.fetched_at
            is_unlisted = target.kind == "thread" and target.title is None and target.page == 1
            context.queue(
                changes, target, Purpose.UPDATE if is_update else Purpose.UNLISTED if is_unlisted else Purpose.NEW
            )
    if entry.round < context.round and entry.state is not State.PENDING:
        context.queue(changes, entry, Purpose.UPDATE if entry.fetched_at else Purpose.NEW)
    return changes


def _follow_host(context: Context) -> None:
    """If the forum has moved to another host or scheme, so have the pages that are known of it."""
    for entry in context.find(kind="index", key=ENTRY, page=1):
        if (old := origin_of(entry.url)) != (new := origin_of(context.profile.entry)):
            with context.store.writing() as connection:
                urls.change_origin(connection, context.forum_id, old, new)


def recall_boards(context: Context) -> None:
    """Let the crawl know the boards that earlier runs met, and what they yielded."""
    for board in context.find(kind="index", page=1):
        context.meet_board(board)
    with context.store.reading() as connection:
        for thread in corrections.thread_scores(connection, context.forum_id) if context.topic else ():
            context.focus.saw_thread(thread.id, thread.board_key, thread.score or 0.0, None)


def rerank(context: Context) -> None:
    """Rank what is stored by a new topic, with no request."""
    with context.store.reading() as connection:
        thread_ids = corrections.thread_ids(connection, context.forum_id)
    for batch in batches(thread_ids):
        with context.store.writing() as connection:
            concepts: dict[int, corrections.Concepts] = {}
            scores = {}
            for thread_id, rows in corrections.texts_by_thread(connection, batch):
                found = [context.match(row.text) for row in rows]
                concepts |= {
                    row.number: new
                    for row, it in zip(rows, found, strict=True)
                    if (new := it.concepts()) != row.concepts
                }
                scores[thread_id] = {"score": context.focus.score(context.match(rows[0].title), sum(found, Matches()))}
            corrections.set_concepts(connection, concepts)
            corrections.set_threads(connection, scores)


def judge_threads(context: Context) -> set[str]:
    """Give every thread its rank and verdict in the light of the whole forum. Returns the relevant ones."""
    context.focus.conclude()
    relevant, changed = set(), {}
    with context.store.writing() as connection:
        for thread in corrections.thread_scores(connection, context.forum_id):
            rank, verdict = context.focus.judge(thread.board_key, thread.score, final=True)
            if verdict:
                relevant.add(thread.id)
            if (rank, verdict) != (thread.rank, thread.relevant):
                changed[thread.id] = {"rank": rank, "relevant": verdict}
        corrections.set_threads(connection, changed)
    return relevant


def reconsider(context: Context) -> Changes:
    """Queue the rest of each relevant thread, and what was skipped in boards that have turned out well."""
    changes = context.changes()
    skipped = context.find(state=State.SKIPPED, reasons=(Problem.BARREN_BOARD, Problem.LOW_RANK))
    relevant = judge_threads(context) if skipped else set()
    for target in skipped:
        if target.kind == "thread" and target.page > 1:
            if context.thread_id(target) in relevant:
                context.queue(changes, target, Purpose.RELEVANT)
        elif not context.focus.refusal(target):
            context.queue(changes, target)
    return changes


def queue_sample(context: Context, share: float) -> Changes:
    """Skipping biases a corpus. A random few of the skipped threads tell by how much."""
    changes = context.changes()
    skipped = context.find(kind="thread", page=1, reason=Problem.BARREN_BOARD)
    sampled = len(context.find(kind="thread", page=1, reason=Purpose.SAMPLE))
    wanted = min(max(round(share * (len(skipped) + sampled)), 3), MOST_SAMPLED) if share else 0
    for target in sorted(skipped, key=lambda it: zlib.crc32(it.key.encode(errors="replace")))[
        : max(wanted - sampled, 0)
    ]:
        context.queue(changes, target, Purpose.SAMPLE)
    return changes


def estimate_recall(context: Context, relevant: set[str]) -> float | None:
    """The share of the relevant threads among all listed ones that was fetched, going by the sample."""
    skipped = len(context.find(kind="thread", page=1, reason=Problem.BARREN_BOARD))
    sample = context.find(kind="thread", page=1, state=State.FETCHED, reason=Purpose.SAMPLE)
    if not skipped or not sample or not relevant:
        return None
    # A sample with no hit does not show that nothing was missed: Jeffreys' half a hit keeps the estimate honest.
    rate = (sum(context.thread_id(target) in relevant for target in sample) + 0.5) / (len(sample) + 1)
    return len(relevant) / (len(relevant) + rate * skipped)


def queue_stale(context: Context) -> Changes:
    """Queue the threads that `refresh` asks for, the longest unread first."""
    changes = context.changes()
    if (age := context.options.refresh_age) is not None:
        stale = _read_before(context, min(datetime.now(UTC) - age, context.round_started))
        for target in sorted(stale, key=lambda it: it.fetched_at or ""):
            if context.scope.covers(target.board) and not context.scope.is_too_old(target.latest):
                context.queue(changes, target, Purpose.REFRESH)
    return changes


def _read_before(context: Context, moment: datetime) -> list[Target]:
    return context.find(kind="thread", page=1, state=State.FETCHED, fetched_before=timestamp(moment))
