"""nDCG@10 of search with and without an ontology: python -m benchmarks.concept_search CORPORA

CORPORA holds forumlab/content.json and ontologies/. A post is relevant if it was posted to the ontology's newsgroup.
Nobody picks the queries: each label of the ontology is one, as its words in a row, unless neither search finds a post.
"""

from __future__ import annotations

import json
import math
import statistics
import sys
import tempfile
from pathlib import Path
from typing import Any

from sqlalchemy import Connection

from ontoforum.ontology.model import Ontology
from ontoforum.query.expansion import Expansion, expand
from ontoforum.query.tree import Query, Term
from ontoforum.store.database import Store
from ontoforum.store.search.filters import Filters
from ontoforum.store.search.posts import search_posts
from ontoforum.topics.topic import load_topic
from tests.store.searchable import fill

CASES = (
    ("sci.med", "symp.owl"),
    ("sci.med", "do-infectious.owl"),
    ("sci.space", "uat.rdf"),
    ("rec.autos", "auto-vehicle-core.rdf"),
)
DISCOUNTS = [1 / math.log2(place + 2) for place in range(10)]


def main() -> None:
    corpora = Path(sys.argv[1])
    posts = _posts(json.loads((corpora / "forumlab/content.json").read_text())["threads"])
    print(f"{'':48}queries  plain  concept  better  worse")
    with tempfile.TemporaryDirectory() as folder, Store(Path(folder), create=True) as store:
        fill(store, posts)
        with store.reading() as connection:
            for newsgroup, file in CASES:
                pairs = _pairs(connection, load_topic([str(corpora / "ontologies" / file)]).ontology, newsgroup)
                _report(f"{file}, either search finds a post", [pair for pair in pairs if pair != (None, None)])
                _report("  of these, the plain one does", [pair for pair in pairs if pair[0] is not None])


def _posts(threads: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The newsgroup stands in the place of the board, which is not indexed."""
    return [
        {"thread_id": str(thread["id"]), "title": thread["title"], "board": thread["topic"]}
        | {"position": position, "text": post["text"]}
        for thread in threads
        for position, post in enumerate(thread["posts"], 1)
    ]


def _pairs(connection: Connection, ontology: Ontology, newsgroup: str) -> list[tuple[float | None, float | None]]:
    queries = dict.fromkeys(filter(None, (Term.of(concept.label) for concept in ontology.values())))
    return [
        (_ndcg(connection, query, newsgroup), _ndcg(connection, expand(query, ontology, ["en"]), newsgroup))
        for query in queries
    ]


def _ndcg(connection: Connection, query: Query | Expansion, newsgroup: str) -> float | None:
    """Every newsgroup has more than ten posts, so the ideal list is full. None if nothing is found."""
    gains = [hit.post["board"] == newsgroup for hit in search_posts(connection, query, Filters()).hits]
    return sum(DISCOUNTS[place] for place, gain in enumerate(gains) if gain) / sum(DISCOUNTS) if gains else None


def _report(name: str, pairs: list[tuple[float | None, float | None]]) -> None:
    scores = [(plain or 0, concept or 0) for plain, concept in pairs]
    without, with_concepts = map(statistics.mean, zip(*scores, strict=True))
    better = sum(concept > plain for plain, concept in scores)
    worse = sum(concept < plain for plain, concept in scores)
    print(f"{name:50}{len(scores):5}{without:7.2f}{with_concepts:9.2f}{better:8}{worse:7}")


if __name__ == "__main__":
    main()
