"""Tell an ontology's syntax from its content, since .owl files come in all of them."""

import re
from collections.abc import Callable, Iterable

from ontoforum.errors import UserError
from ontoforum.ontology.readers import rdf
from ontoforum.ontology.readers.files import OntologyFile, as_utf8
from ontoforum.ontology.readers.obo import read_obo
from ontoforum.ontology.readers.owl_functional import read_owl_functional
from ontoforum.ontology.readers.owl_xml import read_owl_xml
from ontoforum.ontology.readers.vocabulary import BadSyntax, Statement, Unreadable
from ontoforum.ontology.readers.xml_prolog import with_safe_prolog

Reader = Callable[[bytes], Iterable[Statement]]

LEADING_COMMENTS = re.compile(rb"(?:\s+|[#!][^\n]*)*+")
# An IRI in angle brackets has no space, whereas the root of an ontology always has a namespace attribute.
XML_START = re.compile(rb"<(?:[?!]|[\w:.-]+\s|(?:rdf:RDF|Ontology)>)")
SIGNATURES: tuple[tuple[str, re.Pattern[bytes], Reader], ...] = (
    ("OWL functional syntax", re.compile(rb"(?:Prefix|Ontology)\s*\("), read_owl_functional),
    ("OBO", re.compile(rb"\[(?:Term|Typedef|Instance)\]|format-version:|[a-z][\w-]+:[ \t]+(?!a\s)"), read_obo),
    ("JSON-LD", re.compile(rb"\{|\[\s*(?:\{|\]\s*$)"), rdf.read_json_ld),
    ("N-Quads", re.compile(rb'(?:(?:<[^>\s]*>|_:\S+|"(?:[^"\\]|\\.)*+"\S*)[ \t]+){4}\.'), rdf.read_n_quads),
    ("Turtle", re.compile(rb"[@<\[(]|(?i:prefix|base|version)\s|[\w-]*:"), rdf.read_turtle),
)
REFUSALS = (
    (re.compile(rb"$"), "is empty. Check that it was saved or downloaded whole."),
    (
        re.compile(rb"(?is)(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype\s+)?html[\s>]"),
        "is a web page. Download the raw ontology file, not the page that shows it.",
    ),
    (re.compile(rb"version https://git-lfs"), "is a Git LFS pointer. Run `git lfs pull` to get the file itself."),
    (re.compile(rb"(?:Prefix|Ontology):\s"), "is in Manchester syntax. Save it from Protégé as RDF/XML or Turtle."),
)
UNKNOWN = (
    "is not RDF/XML, OWL/XML, Turtle, N-Triples, JSON-LD, OBO or OWL functional syntax. "
    "If it is a list of terms, give it as the lexicon."
)


def statements_of(file: OntologyFile) -> list[Statement]:
    name, syntax = file.source.name, "XML"
    try:
        syntax, reader, data = _identify(as_utf8(file.data, name))
        return list(reader(data))
    except BadSyntax as error:
        where = f" at line {error.line}" if error.line else ""
        reason = " ".join(str(error).split())[:200].rstrip(".")
        raise UserError(
            f"The ontology {name} is not valid {syntax}{where}: {reason}. Correct it, or download it again."
        ) from error
    except Unreadable as error:
        raise UserError(f"The ontology {name} {error}") from error
    except RecursionError:
        raise UserError(f"The ontology {name} is nested too deeply. Get a clean copy from its publisher.") from None


def _identify(data: bytes) -> tuple[str, Reader, bytes]:
    comments = LEADING_COMMENTS.match(data)
    start = comments.end() if comments else 0
    head = data[start : start + 65536]
    for signature, reason in REFUSALS:
        if signature.match(head):
            raise Unreadable(reason)
    if XML_START.match(head):
        root, data = with_safe_prolog(data)
        # RDF/XML may have owl:Ontology as its root too, but then names it with rdf:about.
        if root == "Ontology" and not re.search(rb"Ontology\s[^>]*:about\s*=", head):
            return "OWL/XML", read_owl_xml, data
        return "RDF/XML", rdf.read_rdf_xml, data
    for syntax, signature, reader in SIGNATURES:
        if signature.match(head):
            return syntax, reader, data
    raise Unreadable(UNKNOWN)
