"""Statements from the RDF syntaxes."""

from __future__ import annotations

import json
import logging
import re
from collections.abc import Iterable, Iterator
from typing import Any

from ontoforum.ontology.readers.vocabulary import BLANK, DEFAULT_BASE, BadSyntax, Statement, Unreadable
from ontoforum.ontology.readers.xml_prolog import check_well_formed


def read_rdf_xml(data: bytes) -> Iterable[Statement]:
    """Statements by pyoxigraph or, from a file that it rejects, by rdflib.

    Neither will do alone. rdflib takes 4 to 9 times as long. pyoxigraph names no line in its errors, and rejects what
    old and hand-edited files contain: `about` without its prefix, stray text, an empty XML literal.
    """
    check_well_formed(data)
    try:
        return list(_read_with_oxigraph(data, "application/rdf+xml"))
    except BadSyntax:
        return _read_with_rdflib(data)


def read_turtle(data: bytes) -> Iterable[Statement]:
    """TriG is a superset of both Turtle and N-Triples."""
    return _read_with_oxigraph(data, "application/trig")


def read_n_quads(data: bytes) -> Iterable[Statement]:
    return _read_with_oxigraph(data, "application/n-quads")


def read_json_ld(data: bytes) -> Iterator[Statement]:
    """Never through rdflib, which would fetch a remote context."""
    try:
        document = json.loads(data)
    except json.JSONDecodeError as error:
        raise BadSyntax(error.msg, error.lineno) from error
    except RecursionError:
        raise Unreadable("is nested too deeply to be an ontology. Get a clean copy from its publisher.") from None
    if isinstance(document, dict) and "graphs" in document and "@context" not in document:
        raise Unreadable("is OBO Graphs JSON, which is not JSON-LD. Use the same release's .obo or .owl file.")
    del document
    try:
        yield from _read_with_oxigraph(data, "application/ld+json")
    except BadSyntax as error:
        if "remote context" in str(error).lower():
            raise Unreadable(
                "needs a remote @context, which is never fetched. Paste the context into the file."
            ) from error
        raise


def _read_with_oxigraph(data: bytes, media_type: str) -> Iterator[Statement]:
    from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

    syntax = RdfFormat.from_media_type(media_type)
    try:
        for quad in parse(data, syntax, base_iri=DEFAULT_BASE, lenient=True, rename_blank_nodes=True):
            start, end = quad.subject, quad.object
            subject = start.value if type(start) is NamedNode else str(start)
            if type(end) is Literal:
                yield subject, quad.predicate.value, end.value, end.language or ""
            elif type(end) is NamedNode:
                yield subject, quad.predicate.value, end.value, None
            elif type(end) is BlankNode:
                yield subject, quad.predicate.value, str(end), None
    except SyntaxError as error:
        raise BadSyntax(re.sub(r"^Parser error .*?\d: ", "", error.msg), error.lineno) from error


def _read_with_rdflib(data: bytes) -> list[Statement]:
    from xml.sax import SAXException

    from rdflib import BNode, Graph, Literal
    from rdflib.exceptions import ParserError
    from rdflib.parser import create_input_source
    from rdflib.plugins.parsers.rdfxml import create_parser

    statements: list[Statement] = []

    def text_of(node: object) -> str:
        return BLANK + str(node) if isinstance(node, BNode) else str(node)

    class Sink(Graph):
        """Takes the triples without indexing them."""

        def add(self, triple: Any) -> Sink:
            subject, predicate, value = triple
            language = (value.language or "") if isinstance(value, Literal) else None
            statements.append((text_of(subject), str(predicate), text_of(value), language))
            return self

    source = create_input_source(data=data, publicID=DEFAULT_BASE)
    parser: Any = create_parser(source, Sink())
    # rdflib logs a traceback for each odd date or IRI, none of which matters here.
    logger = logging.getLogger("rdflib.term")
    was_disabled, logger.disabled = logger.disabled, True
    try:
        parser.parse(source)
    except (ParserError, SAXException, ValueError, TypeError) as error:
        raise BadSyntax(re.sub(r"^\S*:\d+:\d+: ", "", str(error)), parser.getLineNumber()) from error
    finally:
        logger.disabled = was_disabled
    return statements
