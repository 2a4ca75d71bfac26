"""What things are called: by their labels and synonyms, or else by their IRIs."""

import re
import unicodedata
from collections import defaultdict
from urllib.parse import unquote

import regex

from ontoforum.ontology.model import LABEL, LOOSE_SYNONYM, SYNONYM, Name, local_name
from ontoforum.ontology.readers import vocabulary as v
from ontoforum.ontology.readers.graph import Graph
from ontoforum.ontology.readers.vocabulary import OBO, OBO_IN_OWL, SKOS, SKOS_XL

EVERY_LANGUAGE = "mul"
NCIT = "http://ncicb.nci.nih.gov/xml/owl/EVS/Thesaurus.owl#"
# Properties whose purpose does not show in their name.
KNOWN_KINDS = {
    v.RDFS_LABEL: LABEL,
    SKOS + "prefLabel": LABEL,
    SKOS_XL + "prefLabel": LABEL,
    "http://schema.org/name": LABEL,
    "https://schema.org/name": LABEL,
    "http://xmlns.com/foaf/0.1/name": LABEL,
    OBO + "IAO_0000111": SYNONYM,
    OBO + "IAO_0000118": SYNONYM,
    NCIT + "P90": SYNONYM,
    NCIT + "P108": SYNONYM,
    OBO_IN_OWL + "hasRelatedSynonym": LOOSE_SYNONYM,
    OBO_IN_OWL + "hasBroadSynonym": LOOSE_SYNONYM,
}
SYNONYM_PROPERTY_NAME = re.compile(
    r"(?:\bsynonyme?|\bsin[oóô]nimo|\balias(?:es)?|\babbreviation|\bacronym|\balso known as|\baka"
    r"|\b(?:alt|alternat(?:iv)?e|hidden|pref|preferred|common|vernacular|lay|layperson|other|short|brand|trade)"
    r" (?:label|name|term))s?$"
)
WORD_BOUNDARY = regex.compile(
    r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll})(?!\p{Lu}s\b)|(?<=\p{Ll}{2})(?=\d)|(?<=\d)(?=\p{L}\p{Ll}{2})"
)
CAMEL_CASE = regex.compile(r"\p{Ll}\p{Lu}|\p{Lu}{3}\p{Ll}{2}")
REAL_WORD = regex.compile(r"\p{L}\p{Ll}{2}|\p{Lo}{2}|\p{Lu}{6}")
SERIAL_NUMBER = re.compile(
    r"\d{5}|[\W_]\d{4}|0\d{3}"
    r"|(?i:^(?:owl|class|concept|term|node|id|item|entity|individual)+[\W_]*\d+$)"  # An editor's placeholder.
)
# What WebProtégé calls a new class.
RANDOM_NAME = re.compile(r"R(?!.*[a-z]{6})(?![a-z]+(?:[A-Z][a-z]+)+$)[0-9A-Za-z]{20,22}")
INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\ufeff]")


def clean(text: str) -> str:
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", INVISIBLE.sub("", text))
    return " ".join(text.split())


def split_name(name: str) -> str:
    """`HeartAttack` and `heart_attack` as words. Capitals stay, since they may be an acronym's."""
    return clean(WORD_BOUNDARY.sub(" ", unquote(name).replace("_", " ")))


def name_from_iri(iri: str) -> str | None:
    """The words of the IRI's last part, or None if it is a code such as `X_0000123` or `AAA6`."""
    name = unquote(local_name(iri))
    if not any(map(str.isalpha, name)):
        return None
    if any(map(str.isdigit, name)) and (SERIAL_NUMBER.search(name) or not REAL_WORD.search(name)):
        return None
    return None if RANDOM_NAME.fullmatch(name) else split_name(name)


def names_by_subject(graph: Graph) -> dict[str, list[Name]]:
    literal_forms = {node: (text, tag) for node, text, tag in graph.literals.get(SKOS_XL + "literalForm", ())}
    # SKOS-XL and early OBO exports put a node between the concept and the text.
    literal_forms |= {node: (text, tag) for node, text, tag in graph.literals.get(v.RDFS_LABEL, ()) if node[0] == "_"}
    has_preferred = {(subject, tag) for subject, _, tag in graph.literals.get(SKOS + "prefLabel", ())}
    names = defaultdict(list)
    for predicate, kind in _naming_properties(graph).items():
        indirect = [
            (subject, *literal_forms[node]) for subject, node in graph.pairs(predicate) if node in literal_forms
        ]
        for subject, raw_text, raw_tag in (*graph.literals.get(predicate, ()), *indirect):
            text, tag = clean(raw_text), "" if raw_tag == EVERY_LANGUAGE else raw_tag.lower()
            if " " not in text and text == local_name(subject):
                # Tools copy the IRI's name into the label, camel case and codes included.
                text = _words_of_copied_name(text)
            if text:
                is_second_label = predicate == v.RDFS_LABEL and (subject, raw_tag) in has_preferred
                names[subject].append(Name(SYNONYM if is_second_label else kind, tag, text))
                if words := _words_of_camel_case(text):
                    names[subject].append(Name(SYNONYM if kind == LABEL else kind, tag, words))
    return names


def _words_of_camel_case(label: str) -> str | None:
    """The label stays beside them, since "YouTube" is written so.

    >>> [_words_of_camel_case(it) for it in ("BlackRyeBread", "vitaminC", "iPhone", "NaCl", "Rye bread")]
    ['Black Rye Bread', 'vitamin C', None, None, None]
    """
    if " " in label or not CAMEL_CASE.search(label):
        return None
    words = split_name(label).split()
    return " ".join(words) if len(words[0]) > 1 and REAL_WORD.search(max(words, key=len)) else None


def _words_of_copied_name(label: str) -> str:
    if SERIAL_NUMBER.search(label):
        return "" if "_" in label or not REAL_WORD.search(label) else label
    words = split_name(label)
    # "iPhone" and "mRNA" are single words.
    return words if all(len(word) > 1 for word in words.split()) or "_" in label else label


def _naming_properties(graph: Graph) -> dict[str, str]:
    """The kind of name that each property gives: known, evident from what it is called, or inherited."""
    used = {*graph.literals, *graph.links}
    subproperties = graph.pairs(v.SUBPROPERTY_OF, v.OWL + "equivalentProperty")
    properties = used.union(*subproperties)
    called = [(iri, local_name(iri)) for iri in properties]
    called += [(iri, text) for iri, text, _ in graph.literals.get(v.RDFS_LABEL, ()) if iri in properties]
    kinds = {iri: SYNONYM for iri, text in called if SYNONYM_PROPERTY_NAME.search(split_name(text).lower())}
    kinds |= KNOWN_KINDS
    while inherited := {
        child: LOOSE_SYNONYM if kinds[parent] == LOOSE_SYNONYM else SYNONYM
        for child, parent in subproperties
        if parent in kinds and child not in kinds
    }:
        kinds |= inherited
    return {iri: kind for iri, kind in kinds.items() if iri in used}
