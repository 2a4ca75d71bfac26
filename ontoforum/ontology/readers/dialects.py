"""MeSH and Wikidata, which have properties of their own, restated in SKOS."""

import re
from collections.abc import Iterator

from ontoforum.ontology.readers import vocabulary as v
from ontoforum.ontology.readers.graph import Graph
from ontoforum.ontology.readers.vocabulary import MESH, OBO_IN_OWL, SKOS, Statement

MESH_RECORDS = re.compile(re.escape(MESH) + r"(?:\w*Descriptor|PublicationType|CheckTag|SCR_\w+|Supplementary\w+)")
MESH_HIERARCHY = tuple(MESH + name for name in ("broaderDescriptor", "mappedTo", "preferredMappedTo", "treeNumber"))
MESH_RELATIONS = (MESH + "seeAlso", MESH + "pharmacologicalAction")
MESH_DUMP_START = b"<http://id.nlm.nih.gov/mesh/"
# In N-Triples: dates, notes, sources and all about pairs of descriptor and qualifier, which are most of the dump.
UNUSED_MESH_LINE = re.compile(
    rb"^<http://id\.nlm\.nih\.gov/mesh/(?:[\d/]*D\d+Q\d+>|[^>\n]*> <http://id\.nlm\.nih\.gov/mesh/vocab#(?:"
    rb'active> "true"|(?!active>|(?:preferred)?(?:[cC]oncept|[tT]erm|[mM]appedTo)>|(?:pref|alt)Label>|treeNumber>'
    rb"|broaderDescriptor>|(?:broader|related)Concept>|seeAlso>|pharmacologicalAction>)))[^\n]*\.[ \t\r]*$",
    re.MULTILINE,
)

WIKIDATA_ITEM, WIKIDATA_CLAIM = v.WIKIDATA + "entity/Q", v.WIKIDATA + "prop/direct/"
# subclass of, instance of, parent taxon
WIKIDATA_HIERARCHY = tuple(WIKIDATA_CLAIM + name for name in ("P279", "P31", "P171"))
# taxon name, taxon common name, official name, short name
WIKIDATA_NAMES = tuple(WIKIDATA_CLAIM + name for name in ("P225", "P1843", "P1448", "P1813"))


def restate_in_skos(graph: Graph) -> None:
    predicates = [*graph.links, *graph.literals]
    if any(it.startswith(MESH) for it in predicates) or any(it.startswith(MESH) for _, it in graph.pairs(v.TYPE)):
        graph.add(list(_from_mesh(graph)))
        graph.drop(it for it in predicates if it.startswith(MESH) and it not in MESH_RELATIONS)
    if items := _wikidata_items(graph):
        graph.add(list(_from_wikidata(graph, items)))
        graph.drop(WIKIDATA_HIERARCHY)


def _from_mesh(graph: Graph) -> Iterator[Statement]:
    """A record has concepts, each of those has terms, and a term has the labels."""
    kinds = dict(pair for pair in graph.pairs(v.TYPE) if pair[1].startswith(MESH))
    senses = graph.objects_by_subject(MESH + "preferredConcept", MESH + "concept")
    parents = graph.pairs(MESH + "broaderDescriptor", MESH + "mappedTo", MESH + "preferredMappedTo")
    records = {iri for iri, kind in kinds.items() if MESH_RECORDS.fullmatch(kind)}
    records |= {*senses, *(child for child, _ in parents)} - kinds.keys()

    terms = graph.objects_by_subject(MESH + "preferredTerm", MESH + "term")
    labels = graph.texts_by_subject(v.RDFS_LABEL, MESH + "prefLabel", MESH + "altLabel")
    preferred = {sense for _, sense in graph.pairs(MESH + "preferredConcept")}
    loose = {
        other for sense, other in graph.pairs(MESH + "broaderConcept", MESH + "relatedConcept") if sense in preferred
    }
    for record in records:
        yield record, v.TYPE, SKOS + "Concept", None
        seen = set(labels.get(record, ()))
        for sense in (record, *senses.get(record, ())):
            predicate = OBO_IN_OWL + "hasRelatedSynonym" if sense in loose else SKOS + "altLabel"
            texts = {text for node in (sense, *terms.get(sense, ())) for text in labels.get(node, ())} - seen
            yield from ((record, predicate, *text) for text in texts)

    # A tree number, such as C10.886.425, lies below the one that it starts with.
    holders = {number: record for record, number in graph.pairs(MESH + "treeNumber")}
    parents += [(record, holders.get(number.rpartition(".")[0], "")) for number, record in holders.items()]
    for child, parent in parents:
        descriptor = re.sub(r"(?<=\d)Q\d+$", "", parent)  # a pair's IRI is its descriptor's with the qualifier's id
        if child in records and descriptor in records:
            yield child, SKOS + "broader", descriptor, None
    for record, is_active, _ in graph.literals.get(MESH + "active", ()):
        if is_active in ("false", "0"):
            yield record, v.DEPRECATED, "true", ""


def _wikidata_items(graph: Graph) -> set[str]:
    """An export also labels each item that a claim or a reference points to, and those are not its subject."""
    names = (graph.literals.get(it, ()) for it in (v.RDFS_LABEL, SKOS + "prefLabel", "http://schema.org/name"))
    labelled = {iri for rows in names for iri, _, _ in rows if iri.startswith(WIKIDATA_ITEM)}
    if not labelled:
        return labelled
    claims = graph.pairs(*(it for it in graph.links if it.startswith((v.WIKIDATA, v.WIKIBASE))))
    placed = {parent for _, parent in graph.pairs(*WIKIDATA_HIERARCHY)}
    return labelled - ({value for _, value in claims} - {subject for subject, _ in claims} - placed)


def _from_wikidata(graph: Graph, items: set[str]) -> Iterator[Statement]:
    yield from ((item, v.TYPE, SKOS + "Concept", None) for item in items)
    for child, parent in graph.pairs(*WIKIDATA_HIERARCHY):
        if child in items and parent in items:
            yield child, SKOS + "broader", parent, None
    for item, texts in graph.texts_by_subject(*WIKIDATA_NAMES).items():
        yield from ((item, SKOS + "altLabel", *text) for text in texts)
    # A property is labelled under another IRI than the one that claims use.
    for iri, text, language in graph.literals.get(v.RDFS_LABEL, ()):
        if iri.startswith(v.WIKIDATA + "entity/P"):
            yield WIKIDATA_CLAIM + iri.rpartition("/")[2], v.RDFS_LABEL, text, language
