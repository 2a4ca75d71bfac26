"""Judging the stored threads by the topic, and what follows from that for the pages that were skipped."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, Row

from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.ranking import queue_again
from ontoforum.crawling.run.targets import Targets
from ontoforum.focus.recall import Recall
from ontoforum.focus.relevance import Guess, Relevance, Scored
from ontoforum.review.judge import Judge, guess_of, is_relevant, store_verdicts, words_by_thread
from ontoforum.review.study import Study
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.labels import Answer
from ontoforum.urls.states import Problem, Purpose, State

RULED_OUT = Guess(-10.0, "terms")  # a page that is stuffed with terms, and so has no score
MUCH_NEWS = 0.1  # of the stored threads: when a run has read so many, those found irrelevant before are judged again


class Verdicts:
    """Says which threads are relevant. One that has gone to the feeds as such stays so, unless labels overturn it."""

    def __init__(self, run: Run, targets: Targets) -> None:
        self._run, self._targets = run, targets
        self._reconsidered_at = -1  # in pages read

    def reconsider(self) -> Changes:
        """Queue the rest of each relevant thread, and the skipped threads that have turned out likely after all."""
        focus = self._targets.focus
        changes = self._run.changes()
        if self._reconsidered_at == self._run.pages_read:
            return changes
        self._reconsidered_at = self._run.pages_read
        if not (skipped := self._targets.find(state=State.SKIPPED, reasons=(Problem.UNLIKELY, Problem.LOW_RANK))):
            return changes
        begun = {self._run.thread_id(it) for it in skipped if it.kind == "thread" and it.page > 1}
        focus.candidates.revise(at_once=True)
        with self._run.store.reading() as connection:
            threads = corrections.thread_scores(connection, self._run.forum_id)
            _, odds, answers = self._judge(connection, threads, [it for it in threads if it.id in begun])
        for target in skipped:
            if target.kind == "thread" and target.page > 1:
                if is_relevant(odds.get(name := self._run.thread_id(target), -1.0), answers.get(name)):
                    queue_again(self._run, self._targets, changes, target, Purpose.RELEVANT)
            elif not focus.refusal(target):
                queue_again(self._run, self._targets, changes, target, Purpose.NEW)
        return changes

    def settle(self, read: Collection[str]) -> tuple[int, Recall | None]:
        """Store the verdicts. `read` are this run's threads. Returns how many are relevant, and the recall."""
        with self._run.store.reading() as connection:
            threads = corrections.thread_scores(connection, self._run.forum_id)
            has_much_news = len(read) >= MUCH_NEWS * len(threads)
            due = [it for it in threads if has_much_news or it.odds is None or it.id in read]
            guesses, odds, answers = self._judge(connection, threads, due) if due else ({}, {}, {})
        with self._run.store.writing() as connection:
            corrections.set_threads(connection, {name: guess._asdict() for name, guess in guesses.items()})
            store_verdicts(connection, threads, odds, answers)
            relevant = {it.id for it in corrections.thread_scores(connection, self._run.forum_id) if it.relevant}
        keys = {it.key for it in self._targets.find(kind="thread", page=1) if self._run.thread_id(it) in relevant}
        fits = self._run.topic is not None and not self._run.topic.language_warning(self._run.profile.language)
        return len(relevant), self._targets.focus.candidates.estimate(keys) if fits else None

    def _judge(
        self, connection: Connection, threads: Sequence[Row[Any]], due: Sequence[Row[Any]]
    ) -> tuple[dict[str, Guess], dict[str, float], dict[str, Answer]]:
        """The new guesses for the threads that are `due`, their odds in the light of the labels, and those labels."""
        focus = self._targets.focus
        unfetched, read = Counter(it.board for it in focus.candidates.unfetched()), partial(words_by_thread, connection)
        relevance = Relevance(_scored(threads), unfetched, focus.candidates.named_boards, focus.threshold, read)
        guesses = relevance.guesses(_scored([it for it in due if it.odds is None or it.odds < 0]))
        guesses |= {it.id: RULED_OUT for it in due if it.score is None}
        study = Study(connection, self._run.forum_id)
        answers = study.answers(connection)
        focus.boards_on_topic = relevance.boards
        odds = {it.id: guesses[it.id].odds if it.id in guesses else guess_of(it) for it in due}
        if answers:
            odds |= Judge(connection, study.threads(connection), {*odds, *answers}, odds).odds(answers)
        return guesses, odds, answers


def _scored(threads: Sequence[Row[Any]]) -> list[Scored]:
    return [Scored(it.id, it.board_key, it.score) for it in threads if it.score is not None]
