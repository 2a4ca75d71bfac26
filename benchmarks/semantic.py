"""What sentence embeddings add to a thread's score: python -m benchmarks.semantic CORPORA [MODEL]

CORPORA holds forumlab/content.json and ontologies/. Each thread is judged by its own title and posts, with no help from
its board, and is relevant if it was posted to the topic's newsgroup.
"""

from __future__ import annotations

import json
import sys
import time
from pathlib import Path
from typing import Any

from sklearn.metrics import average_precision_score, precision_recall_fscore_support

from ontoforum.focus.scores import USUAL_THRESHOLD, thread_score
from ontoforum.semantic.encoder import load_encoder
from ontoforum.topics.matches import Matches
from ontoforum.topics.topic import Topic, load_topic

# A newsgroup, the files of its ontology, and keywords.
CASES: tuple[tuple[str, list[str], list[str]], ...] = (
    ("rec.autos", ["auto-vehicle-core.rdf"], []),
    ("sci.med", ["symp.owl", "do-infectious.owl"], []),
    ("sci.space", ["uat.rdf"], []),
    ("rec.sport.baseball", [], ["baseball"]),
    ("comp.graphics", [], ["computer graphics"]),
)


def main() -> None:
    corpora, model = Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "yes"
    threads = json.loads((corpora / "forumlab/content.json").read_text())["threads"]
    print(f"{'':28}average precision; precision, recall and F1 at {USUAL_THRESHOLD}; CPU ms a post")
    for newsgroup, files, keywords in CASES:
        topic = load_topic([str(corpora / "ontologies" / file) for file in files], keywords)
        for name, variant in (("terms", topic), ("meaning", topic.with_meaning(load_encoder(model)))):
            print(f"{newsgroup:20}{name:8}{_figures(variant, threads, newsgroup)}")


def _figures(topic: Topic, threads: list[dict[str, Any]], newsgroup: str) -> str:
    match = topic.matcher("en").match
    start = time.process_time()
    scores = [
        thread_score(match(thread["title"]), sum((match(post["text"]) for post in thread["posts"]), Matches()))
        for thread in threads
    ]
    milliseconds = (time.process_time() - start) * 1000 / sum(len(thread["posts"]) for thread in threads)
    truth = [thread["topic"] == newsgroup for thread in threads]
    judged = [score >= USUAL_THRESHOLD for score in scores]
    precision, recall, f1, _ = precision_recall_fscore_support(truth, judged, average="binary", zero_division=0)
    return f"{average_precision_score(truth, scores):.2f}   {precision:.2f} {recall:.2f} {f1:.2f}   {milliseconds:.1f}"


if __name__ == "__main__":
    main()
