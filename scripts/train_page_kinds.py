"""Train the page classifier, and report its accuracy on sites that it was not trained on.

usage: python -m scripts.train_page_kinds CORPORA [--write]
"""

from __future__ import annotations

import argparse
import json
import lzma
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from ontoforum.pages.classifier import model as classifier
from ontoforum.pages.page import Page
from tests.synthetic import generate

FOLDS = 10
PAGES_OF_A_KIND = 14
GENERATED_FORUMS = range(10_000, 10_120)  # far from the seeds that the tests use
# Real pages are few and varied, so each counts for more.
WEIGHTS = {"saved": 1.0, "threads": 0.5, "recorded": 0.25, "real": 0.4, "generated": 0.12}


@dataclass(frozen=True)
class Example:
    source: str
    site: str
    url: str
    kind: str
    features: dict[str, float]


def read_examples(corpora: Path) -> list[Example]:
    lab = corpora / "forumlab"
    recorded = [page for folder in ("recordings", "unusual") for page in _recorded(lab / folder)]
    pages = [*_saved(corpora / "pages"), *recorded, *_real(lab / "wild"), *_generated()]
    return [Example(source, site, url, label, Page(html, url).features) for source, site, url, label, html in pages]


def train(examples: Sequence[Example]) -> Pipeline:
    model = make_pipeline(DictVectorizer(), LogisticRegression(C=4, max_iter=2000))
    weights = [WEIGHTS[example.source] for example in examples]
    features, labels = [example.features for example in examples], [example.kind for example in examples]
    return model.fit(features, labels, logisticregression__sample_weight=weights)


def cross_validate(examples: Sequence[Example]) -> dict[str, float]:
    """The accuracy for each source of pages. A site is never in the training and the test half at once."""
    sites = list(dict.fromkeys(example.site for example in examples))
    right: Counter[str] = Counter()
    for fold in range(FOLDS):
        held_out = set(sites[fold::FOLDS])
        tested = [example for example in examples if example.site in held_out]
        model = train([example for example in examples if example.site not in held_out])
        for example, guess in zip(tested, model.predict([example.features for example in tested]), strict=True):
            right[example.source] += guess == example.kind
    return {source: right[source] / total for source, total in Counter(example.source for example in examples).items()}


def write_weights(model: Pipeline) -> None:
    names, regression = model[0].get_feature_names_out(), model[-1]
    weights = {
        label: {classifier.BIAS: round(bias, 3)}
        | {name: round(weight, 3) for name, weight in zip(names, row, strict=True)}
        for label, bias, row in zip(regression.classes_, regression.intercept_, regression.coef_, strict=True)
    }
    Path(classifier.__file__).with_name(classifier.WEIGHTS_FILE).write_text(json.dumps(weights, indent=1) + "\n")


def _rows(path: Path) -> list[dict[str, Any]]:
    with lzma.open(path, "rt", encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _saved(folder: Path) -> Iterator[tuple[str, ...]]:
    for source, name in (("saved", "kinds"), ("threads", "threads")):
        for row in _rows(folder / f"{name}.jsonl.xz"):
            yield source, row["site"].removeprefix("www."), row["url"], row.get("kind", "thread"), row["html"]


def _recorded(folder: Path) -> Iterator[tuple[str, ...]]:
    for path in sorted(folder.glob("*.jsonl.xz")):
        header, *rows = _rows(path)
        by_kind: defaultdict[str, dict[str, Any]] = defaultdict(dict)
        titles = {_title(row) for row in rows if row["kind"] != "other"}
        listed = re.compile("|".join(header[role].strip("^$") for role in ("index", "thread")))
        for row in rows:
            label = "index" if row["kind"] == "entry" else row["kind"]
            # Print views, search results and re-sorted boards are labelled "other", but are laid out as the rest are.
            is_copy = label == "other" and (row.get("posts") or _title(row) in titles or _lists(row, listed))
            if row["status"] == 200 and "html" in row["type"] and not is_copy:
                shape = "".join(filter(str.isalpha, row["path"]))[:30] if label == "other" else row["path"]
                by_kind[label][shape] = row
        for label, found in by_kind.items():
            chosen = random.Random(0).sample(list(found.values()), min(PAGES_OF_A_KIND, len(found)))
            chosen += [
                row for row in found.values() if label == "index" and not row.get("threads") and row not in chosen
            ]
            for row in chosen:
                yield "recorded", header["engine"], header["origin"] + row["path"], label, row["body"]


def _real(folder: Path) -> Iterator[tuple[str, ...]]:
    """Only their threads and listings: what they label "other" is often another view of these."""
    for path in sorted(folder.glob("*.jsonl.xz")):
        header, *rows = _rows(path)
        rows = [row for row in rows if row["status"] == 200 and row.get("body") and "shows" in row]
        for label, most in (("entry", 1), ("index", PAGES_OF_A_KIND // 2), ("thread", PAGES_OF_A_KIND)):
            found = [row for row in rows if row["kind"] == label]
            for row in random.Random(0).sample(found, min(most, len(found))):
                yield "real", path.name, header["origin"] + row["path"], label.replace("entry", "index"), row["body"]


def _title(row: dict[str, Any]) -> str:
    return row["body"].partition("<title")[2].partition("</title>")[0]


def _lists(row: dict[str, Any], listed: re.Pattern[str]) -> bool:
    paths = {urljoin(row["path"], href) for href in re.findall(r'href="(?:http://[^/]+)?([^"#]+)"', row["body"])}
    return "archive" in row["path"] or sum(bool(listed.fullmatch(path)) for path in paths) > 4


def _generated() -> Iterator[tuple[str, ...]]:
    for seed in GENERATED_FORUMS:
        forum = generate(seed)
        for number, start in enumerate(("entry", "index", "thread", "thread", "other", "home")):
            url = forum.start_url(start, number)
            reply = forum.get(url)
            label = {"entry": "index", "index": "index", "thread": "thread"}.get(reply.kind, "other")
            # A blog's front page is a listing by its layout; only its place on the site tells it from a board.
            if reply.status == 200 and not (start == "home" and forum.traits.neighbour != "none"):
                yield "generated", f"forum {seed}", url, label, reply.body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds pages/ and forumlab/")
    parser.add_argument("--write", action="store_true", help="replace the weights in the package")
    arguments = parser.parse_args()
    examples = read_examples(arguments.corpora)
    sizes = Counter(example.source for example in examples)
    for source, accuracy in cross_validate(examples).items():
        print(f"{source:10} {sizes[source]:4} pages, cross-validated accuracy {accuracy:.3f}")
    if arguments.write:
        write_weights(train(examples))


if __name__ == "__main__":
    main()
