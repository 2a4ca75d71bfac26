"""Judging the stored threads by the topic, and what follows from that for the pages that were skipped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from sqlalchemy import Row

from ontoforum.crawling.forum.context import Context
from ontoforum.focus.likeness import words_of
from ontoforum.focus.recall import FEWEST_SAMPLED, MOST_SAMPLED, Recall
from ontoforum.focus.relevance import Relevance, Scored
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import outbox
from ontoforum.store.sql import batches
from ontoforum.topics.matches import Matches
from ontoforum.urls.states import UNLIKELY, Problem, Purpose, State
from ontoforum.urls.targets import Target

MUCH_NEWS = 0.1  # of the stored threads: when a run has read so many, those found irrelevant before are judged again


class Verdicts:
    """Says which threads are relevant. One that was, and so has gone to the feeds, stays so until the topic changes."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._relevance: Relevance | None = None
        self._judged_at = self._reconsidered_at = -1  # in pages read

    def reconsider(self) -> Changes:
        """Queue the rest of each relevant thread, and the skipped threads that have turned out likely after all."""
        context, focus = self.context, self.context.focus
        changes = context.changes()
        if self._reconsidered_at == context.pages_read:
            return changes
        self._reconsidered_at = context.pages_read
        skipped = context.find(state=State.SKIPPED, reasons=(*UNLIKELY, Problem.LOW_RANK))
        begun = {context.thread_id(it) for it in skipped if it.kind == "thread" and it.page > 1}
        relevant = begun
        if skipped and context.topic:
            focus.candidates.revise(at_once=True)
            threads = self._stored()
            relevant = self._among(threads, [it for it in threads if it.id in begun])
        for target in skipped:
            if target.kind == "thread" and target.page > 1:
                if context.thread_id(target) in relevant:
                    _queue_again(context, changes, target, Purpose.RELEVANT)
            elif not focus.refusal(target):
                _queue_again(context, changes, target, Purpose.NEW)
        return changes

    def settle(self, read: Collection[str]) -> tuple[int | None, Recall | None]:
        """Store the verdicts. `read` are this run's threads. Returns how many are relevant, and the recall."""
        context = self.context
        if not context.topic:
            return None, None
        threads = self._stored()
        has_much_news = len(read) >= MUCH_NEWS * len(threads)
        if not (has_much_news or any(it.relevant is None or it.id in read for it in threads)):
            relevant = {it.id for it in threads if it.relevant}
        else:
            due = [it for it in threads if has_much_news or it.relevant is not False or it.id in read]
            relevant = self._among(threads, due)
        changed = [it for it in threads if it.relevant is not (it.id in relevant)]
        with context.store.writing() as connection:
            corrections.set_threads(connection, {it.id: {"relevant": it.id in relevant} for it in changed})
            outbox.add_threads(connection, [it.id for it in changed if it.relevant is False])
        keys = {it.key for it in context.find(kind="thread", page=1) if context.thread_id(it) in relevant}
        return len(relevant), context.focus.candidates.estimate(keys)

    def _among(self, threads: Sequence[Row[Any]], chosen: Sequence[Row[Any]]) -> set[str]:
        focus = self.context.focus
        if self._relevance is None or self._judged_at != self.context.pages_read:
            self._judged_at = self.context.pages_read
            unfetched = Counter(target.board for target in focus.candidates.unfetched())
            named = focus.candidates.named_boards
            self._relevance = Relevance(_scored(threads), unfetched, named, focus.threshold, self._words)
            focus.boards_on_topic = self._relevance.boards
        open_ones = _scored([it for it in chosen if not it.relevant])
        return {it.id for it in chosen if it.relevant} | self._relevance.among(open_ones)

    def _stored(self) -> Sequence[Row[Any]]:
        with self.context.store.reading() as connection:
            return corrections.thread_scores(connection, self.context.forum_id)

    def _words(self, thread_ids: Sequence[str]) -> Iterator[tuple[str, Counter[str]]]:
        with self.context.store.reading() as connection:
            for thread_id, rows in corrections.texts_by_thread(connection, thread_ids):
                yield thread_id, words_of(rows[0].title or "", "\n".join(row.text for row in rows))


def rerank(context: Context, is_new_topic: bool) -> None:
    """Score what is stored again, with no request. A new topic withdraws the verdicts, and owes the feeds its posts."""
    focus = context.focus
    with context.store.reading() as connection:
        thread_ids = corrections.thread_ids(connection, context.forum_id)
    for batch in batches(thread_ids):
        with context.store.writing() as connection:
            concepts: dict[int, corrections.Concepts] = {}
            scores: dict[str, dict[str, Any]] = {}
            for thread_id, rows in corrections.texts_by_thread(connection, batch):
                found = [context.match(row.text) for row in rows]
                concepts |= {
                    row.number: new
                    for row, it in zip(rows, found, strict=True)
                    if (new := it.concepts()) != row.concepts
                }
                title, text = context.match(rows[0].title), sum(found, Matches())
                score = focus.score(title, text)
                scores[thread_id] = {"score": score, "rank": focus.rank(score, title + text)}
            corrections.set_concepts(connection, concepts)
            if is_new_topic:
                corrections.set_threads(connection, {it: dict.fromkeys(("score", "rank", "relevant")) for it in batch})
                outbox.add_threads(connection, batch if context.topic else ())
            corrections.set_threads(connection, scores)


def complete_sample(context: Context, share: float) -> Changes:
    """Queue more of the skipped threads at random, if too few like them were drawn in the course of the crawl."""
    changes, candidates = context.changes(), context.focus.candidates
    wanted = min(max(round(share * len(candidates.unfetched())), FEWEST_SAMPLED), MOST_SAMPLED)
    for target in candidates.next_to_sample(wanted) if share else ():
        _queue_again(context, changes, target, Purpose.SAMPLE)
    return changes


def _queue_again(context: Context, changes: Changes, target: Target, purpose: Purpose) -> None:
    if target.round == context.round:
        context.count(f"dropped/{target.problem}", -1)
    context.queue(changes, target, purpose)


def _scored(threads: Sequence[Row[Any]]) -> list[Scored]:
    return [Scored(it.id, it.board_key, it.score) for it in threads if it.score is not None]
