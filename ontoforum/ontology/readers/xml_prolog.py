"""Make an XML document safe for any parser: its DTD is replaced by flat entities of a checked size.

defusedxml refuses all entities, and ontologies use them.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from xml.parsers import expat

from ontoforum.ontology.readers.files import MAX_BYTES
from ontoforum.ontology.readers.vocabulary import BadSyntax, Unreadable

# Ontologies use entities to abbreviate namespaces.
MAX_ENTITY_LENGTH = 4096
MAX_ENTITY_DEPTH = 8
MAX_GROWTH = 20
DECLARATION = re.compile(rb"\s*<\?xml\s[^>]*\?>")
REFERENCE = re.compile(r"&(?!amp;|lt;|gt;|quot;|apos;)([^\s&;#]+);")
BOMB = "has XML entities that expand far beyond its size (an entity bomb). Get a clean copy from its publisher."


class _RootReached(Exception):
    pass


def with_safe_prolog(data: bytes) -> tuple[str, bytes]:
    """The root element's local name, and the document with every line where it was."""
    # The declaration may name an encoding that no longer holds, or follow blank lines, which XML forbids.
    if declaration := DECLARATION.match(data):
        data = b"\n" * declaration[0].count(b"\n") + data[declaration.end() :]
    parser = expat.ParserCreate("utf-8")
    entities: dict[str, str] = {}
    root, root_offset = "", 0

    def declare(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if not is_parameter:
            entities[name] = value or ""  # An external entity is never fetched.

    def reach_root(name: str, _: object) -> None:
        nonlocal root, root_offset
        root, root_offset = name.rpartition(":")[2], parser.CurrentByteIndex
        raise _RootReached

    def end_doctype() -> None:
        _flatten(entities)

    parser.EntityDeclHandler = declare
    parser.EndDoctypeDeclHandler = end_doctype
    parser.StartElementHandler = reach_root
    with suppress(_RootReached), _expat_errors():
        parser.Parse(data, True)
    if entities:
        _check_growth(data, entities)
    declared = "".join(f'<!ENTITY {name} "{_escaped(value)}">' for name, value in entities.items())
    doctype = f"<!DOCTYPE {root} [{declared}]>" if entities else ""
    return root, doctype.encode() + b"\n" * data.count(b"\n", 0, root_offset) + data[root_offset:]


def check_well_formed(data: bytes) -> None:
    with _expat_errors():
        expat.ParserCreate("utf-8", namespace_separator=" ").Parse(data, True)


@contextmanager
def _expat_errors() -> Iterator[None]:
    try:
        yield
    except expat.ExpatError as error:
        raise BadSyntax(expat.ErrorString(error.code), error.lineno) from error


def _flatten(entities: dict[str, str]) -> None:
    for _ in range(MAX_ENTITY_DEPTH):
        is_flat = True
        for name, value in entities.items():
            inner = [entities[used] for used in REFERENCE.findall(value) if used in entities]
            if len(value) + sum(map(len, inner)) > MAX_ENTITY_LENGTH:
                raise Unreadable(BOMB)
            if inner:
                entities[name] = REFERENCE.sub(lambda used: entities.get(used[1], used[0]), value)
                is_flat = False
        if is_flat:
            return
    raise Unreadable(BOMB)


def _check_growth(data: bytes, entities: dict[str, str]) -> None:
    uses = Counter(used[1] for used in re.finditer(REFERENCE.pattern.encode(), data))
    added = sum(len(value) * uses[name.encode()] for name, value in entities.items())
    if added > min(MAX_BYTES, MAX_GROWTH * len(data)):
        raise Unreadable(BOMB)


def _escaped(value: str) -> str:
    return re.sub('["%<>\n]', lambda found: f"&#{ord(found[0])};", value)
