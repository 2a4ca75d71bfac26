"""How a forum's posts were chosen, as a paper's methods section would state it."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy import Connection, select

from ontoforum.focus.recall import BLIND_SPOTS
from ontoforum.store.schema import forums, runs

_FIGURES = ("threshold", "relevant_threads", "estimated_recall", "recall_interval", "recall_sample")


def topics_of(connection: Connection, forum_ids: Iterable[str]) -> list[dict[str, Any]]:
    """For each of these forums that has a topic, what the last run that judged its threads went by and found."""
    found = []
    for forum_id in sorted(forum_ids):
        terms = (connection.scalar(select(forums.c.options).where(forums.c.id == forum_id)) or {}).get("terms")
        ended = select(runs).where(runs.c.forum_id == forum_id, runs.c.outcome.is_not(None)).order_by(runs.c.id.desc())
        for run in connection.execute(ended).all() if terms else ():
            if run.topic and run.topic["terms"] == terms and "relevant_threads" in run.counts:
                stated = {"forum_id": forum_id, "run": run.id, "options": run.options, "settings": run.settings}
                figures = {name: run.counts.get(name) for name in _FIGURES}
                found.append(stated | run.topic | figures | {"recall_cannot_see": BLIND_SPOTS})
                break
    return found
