"""Time compiling an ontology of 100,000 classes, and matching with few terms and with many.

Run `python -m benchmarks.ontologies`. Times are process CPU, so that other work on the machine disturbs them less.
"""

from __future__ import annotations

import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate, islice
from pathlib import Path

from ontoforum.text.frequency import frequencies
from ontoforum.topics.matcher import Matcher
from ontoforum.topics.topic import load_topic

CLASSES = 100_000
BASE = "http://example.org/c#"
NAMESPACES = (
    'xmlns="http://www.w3.org/2002/07/owl#" xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" '
    'xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:skos="http://www.w3.org/2004/02/skos/core#"'
)
# The file's start, one class, and the file's end.
SYNTAXES = {
    "RDF/XML": (
        f"<rdf:RDF {NAMESPACES}>\n",
        '<Class rdf:about="{base}{id}"><rdfs:label>{label}</rdfs:label><skos:altLabel>{synonym}</skos:altLabel>'
        '<rdfs:subClassOf rdf:resource="{base}{parent}"/></Class>\n',
        "</rdf:RDF>",
    ),
    "Turtle": (
        f"@prefix : <{BASE}> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n"
        "@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        "@prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n",
        ':{id} a owl:Class ; rdfs:label "{label}" ; skos:altLabel "{synonym}" ; rdfs:subClassOf :{parent} .\n',
        "",
    ),
    "OWL/XML": (
        f'<Ontology {NAMESPACES} xml:base="{BASE}"><Prefix name="skos" IRI="http://www.w3.org/2004/02/skos/core#"/>\n',
        '<Declaration><Class IRI="#{id}"/></Declaration>'
        '<SubClassOf><Class IRI="#{id}"/><Class IRI="#{parent}"/></SubClassOf>'
        '<AnnotationAssertion><AnnotationProperty abbreviatedIRI="rdfs:label"/><IRI>#{id}</IRI>'
        "<Literal>{label}</Literal></AnnotationAssertion>"
        '<AnnotationAssertion><AnnotationProperty abbreviatedIRI="skos:altLabel"/><IRI>#{id}</IRI>'
        "<Literal>{synonym}</Literal></AnnotationAssertion>\n",
        "</Ontology>",
    ),
    "OBO": ("", '[Term]\nid: {id}\nname: {label}\nsynonym: "{synonym}" EXACT []\nis_a: {parent}\n\n', ""),
}
# In a new process, so that imports count.
LOAD = """
import pathlib, sys, time
start = time.process_time()
from ontoforum.topics.topic import load_topic
topic = load_topic([sys.argv[1]], cache_folder=pathlib.Path(sys.argv[2]))
loaded = time.process_time()
topic.matcher("en").match(topic.concepts[0].label)
print(loaded - start, time.process_time() - start)
"""


def main() -> None:
    words = {word: zipf for word, zipf in frequencies("en").items() if word.isascii() and word.isalpha()}
    with tempfile.TemporaryDirectory() as folder:
        print(f"{CLASSES:,} classes, each with a label and a synonym: seconds to load (and to the first match)")
        for index, (syntax, (start, entry, end)) in enumerate(SYNTAXES.items()):
            path = Path(folder, f"{index}.owl")
            path.write_text(start + "".join(_classes(entry, list(words))) + end)
            first, cached = (_time_load(path, Path(folder, f"cache{index}")) for _ in range(2))
            print(f"  {syntax:8} first {first}   cached {cached}")
    _time_matching(words)


def _terms(words: list[str]) -> Iterator[str]:
    """Distinct phrases of one to four words, from below the 3,000 commonest words."""
    generator, pool, seen = random.Random(1), words[3000:], set()
    while True:
        term = " ".join(generator.choices(pool, k=generator.choice((1, 2, 2, 2, 3, 3, 3, 4))))
        if term not in seen:
            seen.add(term)
            yield term


def _classes(entry: str, words: list[str]) -> Iterator[str]:
    terms = _terms(words)
    for number in range(CLASSES):
        names = {"label": next(terms), "synonym": next(terms)}
        yield entry.format(base=BASE, id=f"C_{number:07}", parent=f"C_{number // 8:07}", **names)


def _time_load(path: Path, cache: Path) -> str:
    output = subprocess.check_output([sys.executable, "-c", LOAD, path, cache], text=True)
    return "{:.2f} ({:.2f})".format(*map(float, output.split()))


def _time_matching(words: dict[str, float]) -> None:
    generator, weights = random.Random(2), list(accumulate(10**zipf for zipf in words.values()))
    pages = [" ".join(generator.choices(list(words), cum_weights=weights, k=2000)) for _ in range(600)]
    print("Matching unseen pages of 2,000 words, drawn by their frequency in English: ms a page")
    matchers = [load_topic([], list(islice(_terms(list(words)), size))).matcher("en") for size in (100, 100_000)]
    print(f"  hits a page: {matchers[0].match(pages[0]).total} and {matchers[1].match(pages[0]).total}")
    # The two take turns on each page, so that a busy machine slows both alike.
    times = [[_milliseconds(matcher, page) for matcher in matchers] for page in pages[1:]]
    for name, part in (("first 100 pages", times[:100]), ("later pages", times[100:])):
        few, many = map(statistics.mean, zip(*part, strict=True))
        print(f"  {name}: {few:.2f} with 100 terms, {many:.2f} with 100,000; ratio {many / few:.2f}")


def _milliseconds(matcher: Matcher, page: str) -> float:
    start = time.process_time()
    matcher.match(page)
    return (time.process_time() - start) * 1000


if __name__ == "__main__":
    main()
