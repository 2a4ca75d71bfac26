"""The words that a stored forum uses for its topic."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select

from ontoforum.errors import UserError
from ontoforum.store import corrections
from ontoforum.store.schema import forums, threads
from ontoforum.store.search.filters import find_forum
from ontoforum.topics.suggestions import Sample, Suggestion, suggestions_from

MOST_THREADS = 2000  # of the relevant ones, and of the others


def suggest_terms(connection: Connection, forum: str | None = None, limit: int = 30) -> list[Suggestion]:
    """The words that set a forum's relevant threads apart and are no terms yet, the most telling first."""
    chosen = _forum_with_topic(connection, forum)
    # Ids are hashes, so the first so many are a fair sample.
    ids = select(threads.c.id).where(threads.c.forum_id == chosen.id).order_by(threads.c.id).limit(MOST_THREADS)
    relevant, others = (connection.scalars(ids.where(threads.c.relevant == it)).all() for it in (True, False))
    if not relevant:
        raise UserError(f"No thread of {chosen.entry} is relevant, so there is nothing to go by. Widen the topic.")
    return suggestions_from(_samples(connection, relevant), _samples(connection, others), chosen.language)[:limit]


def _forum_with_topic(connection: Connection, name: str | None) -> Row[Any]:
    known = connection.execute(select(forums)).all() if name is None else [find_forum(connection, name)]
    focused = [forum for forum in known if "terms" in forum.options]
    if not focused:
        raise UserError("Suggestions need a crawl with a topic. Crawl with an ontology or keywords first.")
    if len(focused) > 1:
        raise UserError(f"{len(focused)} forums have a topic. Name one with --forum; 'ontoforum status' lists them.")
    return focused[0]


def _samples(connection: Connection, thread_ids: Sequence[str]) -> Iterator[Sample]:
    for _, rows in corrections.texts_by_thread(connection, thread_ids):
        matched = {it for row in rows for concept in row.concepts for it in concept.get("words", [concept["label"]])}
        authors = {row.author for row in rows if row.author}
        yield Sample("\n\n".join([rows[0].title or "", *(row.text for row in rows)]), matched, authors)
