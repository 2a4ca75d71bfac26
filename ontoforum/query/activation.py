"""Spreading activation: the concepts that lie near some others, and how near."""

import heapq
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ontoforum.ontology.model import EQUIVALENT, Ontology

SAME, NARROWER, BROADER = "same", "narrower", "broader"
# The share of its activation that a concept passes on.
DOWNWARD, SIDEWAYS, UPWARD = 0.7, 0.35, 0.15
FAINTEST = 0.1


class Activation(NamedTuple):
    """A concept that was reached, with how and how strongly."""

    iri: str
    relation: str  # same, narrower, broader, or the name of the link that was crossed, such as "has symptom"
    distance: int
    strength: float


def spread(ontology: Ontology, origins: Sequence[str]) -> Iterator[Activation]:
    """Each concept once, strongest first.

    A path may go down, and then take one step sideways; or it takes one step up. So it never reaches a sibling.
    """
    waiting = [(-1.0, 0, SAME, iri) for iri in sorted(origins)]
    seen = set()
    while waiting:
        negated, distance, relation, iri = heapq.heappop(waiting)
        if iri in seen or iri not in ontology:
            continue
        seen.add(iri)
        activation = Activation(iri, relation, distance, -negated)
        yield activation
        for near in _neighbours(ontology, activation):
            if near.strength >= FAINTEST and near.iri not in seen:
                heapq.heappush(waiting, (-near.strength, near.distance, near.relation, near.iri))


def _neighbours(ontology: Ontology, source: Activation) -> Iterator[Activation]:
    iri, relation, distance, strength = source
    goes_on = relation in (SAME, NARROWER)
    for name, other in ontology.relations(iri) + ontology.inverse_relations(iri):
        if name == EQUIVALENT:
            yield source._replace(iri=other)
        elif goes_on:
            yield Activation(other, name, distance + 1, strength * SIDEWAYS)
    if goes_on:
        yield from (Activation(child, NARROWER, distance + 1, strength * DOWNWARD) for child in ontology.children(iri))
    if relation == SAME:
        yield from (Activation(parent, BROADER, 1, UPWARD) for parent in ontology.parents(iri))
