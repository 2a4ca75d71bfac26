"""Scoring the stored threads for another topic, and drawing a sample of those that a topic has had skipped."""

from typing import Any

from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import Targets
from ontoforum.focus.modes import Focus
from ontoforum.focus.recall import FEWEST_SAMPLED, MOST_SAMPLED
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import outbox
from ontoforum.store.sql import batches
from ontoforum.topics.matches import Matches
from ontoforum.urls.states import Purpose
from ontoforum.urls.targets import Target


def rerank(run: Run, focus: Focus, is_new_topic: bool) -> None:
    """Score what is stored again, with no request. A new topic withdraws the verdicts, and sends its posts again."""
    with run.store.reading() as connection:
        thread_ids = corrections.thread_ids(connection, run.forum_id)
    for batch in batches(thread_ids):
        with run.store.writing() as connection:
            concepts: dict[int, corrections.Concepts] = {}
            scores: dict[str, dict[str, Any]] = {}
            for thread_id, rows in corrections.texts_by_thread(connection, batch):
                found = [run.match(row.text) for row in rows]
                concepts |= {
                    row.number: new
                    for row, it in zip(rows, found, strict=True)
                    if (new := it.concepts()) != row.concepts
                }
                title, text = run.match(rows[0].title), sum(found, Matches())
                score = focus.score(title, text)
                scores[thread_id] = {"score": score, "rank": focus.rank(score, title + text)}
            corrections.set_concepts(connection, concepts)
            if is_new_topic:
                unjudged = dict.fromkeys(("score", "rank", "relevant", "odds", "basis", "label"))
                corrections.set_threads(connection, dict.fromkeys(batch, unjudged))
                outbox.add_threads(connection, batch if run.topic else ())
            corrections.set_threads(connection, scores)


def complete_sample(run: Run, targets: Targets, share: float) -> Changes:
    """Queue more of the skipped threads at random, if too few like them were drawn in the course of the crawl."""
    changes, candidates = run.changes(), targets.focus.candidates
    wanted = min(max(round(share * len(candidates.unfetched())), FEWEST_SAMPLED), MOST_SAMPLED)
    for target in candidates.next_to_sample(wanted) if share else ():
        queue_again(run, targets, changes, target, Purpose.SAMPLE)
    return changes


def queue_again(run: Run, targets: Targets, changes: Changes, target: Target, purpose: Purpose) -> None:
    if target.round == run.round:
        run.count(f"dropped/{target.problem}", -1)
    targets.queue(changes, target, purpose)
