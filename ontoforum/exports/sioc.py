"""RDF in Turtle, in the SIOC vocabulary. It is written thread by thread, since a graph would have to fit in memory."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, BinaryIO
from urllib.parse import quote

from ontoforum.exports import jsonl
from ontoforum.exports.source import ExportSource

PREFIXES = """\
@prefix sioc: <http://rdfs.org/sioc/ns#> .
@prefix dcterms: <http://purl.org/dc/terms/> .
@prefix content: <http://purl.org/rss/1.0/modules/content/> .
@prefix schema: <https://schema.org/> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .

"""
_NOT_IN_AN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f-\x9f]|%(?![0-9A-Fa-f]{2})')
_SCHEME = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:")
_WITHOUT_SECONDS = re.compile(r"(T\d\d(?::\d\d)?)(?=[-+Z]|$)")
_DATE_TYPES = {4: "gYear", 7: "gYearMonth", 10: "date"}


def write(source: ExportSource, output: BinaryIO) -> None:
    output.writelines(text.encode() for text in _statements(source))


def _statements(source: ExportSource) -> Iterator[str]:
    yield PREFIXES
    described: set[str] = set()  # sites and boards
    for _, posts in groupby(source.posts(), itemgetter("thread_id")):
        for place, post in enumerate(posts):
            if not place:
                yield from _containers(post, described)
            yield _post(post)
    for forum_id, name in source.authors():
        if name:
            account = [("sioc:name", _text(name)), ("sioc:has_space", _node("site", forum_id))]
            yield _about(_node("user", forum_id, name), "UserAccount", account)


def _containers(post: Mapping[str, Any], described: set[str]) -> Iterator[str]:
    site = _node("site", post["forum_id"])
    board = post["board"] and _node("board", post["forum_id"], post["board"])
    if site not in described:
        described.add(site)
        yield _about(site, "Site", [("sioc:link", _iri(post["forum"]))])
    if board and board not in described:
        described.add(board)
        yield _about(board, "Forum", [("dcterms:title", _text(post["board"])), ("sioc:has_host", site)])
    thread = [("dcterms:title", _text(post["title"])), ("sioc:has_parent", board), ("sioc:has_space", site)]
    yield _about(_node("thread", post["thread_id"]), "Thread", thread)


def _post(post: Mapping[str, Any]) -> str:
    facts = [
        ("sioc:has_container", _node("thread", post["thread_id"])),
        ("sioc:link", post["url"] and _iri(post["url"])),
        ("sioc:has_creator", post["author"] and _node("user", post["forum_id"], post["author"])),
        ("sioc:reply_of", post["reply_to"] and _node("post", post["reply_to"])),
        ("schema:position", str(post["position"])),
        ("schema:creativeWorkStatus", '"deleted"' if post["status"] == "deleted" else None),
        ("dcterms:created", post["date"] and _date(post["date"])),
        ("dcterms:language", _text(post["language"])),
        ("sioc:content", _text(post["text"])),
        ("content:encoded", _text(post["html"])),
    ]
    facts += [("sioc:links_to", _iri(link["url"])) for link in post["links"]]
    facts += [("sioc:attachment", _iri(file["url"])) for file in post["files"]]
    facts += [("schema:mentions", _node("user", post["forum_id"], name)) for name in post["mentions"]]
    facts += [("schema:hasPart", _poll(post["poll"]))] if post["poll"] else []
    for concept in post["concepts"]:
        is_class = _SCHEME.match(concept["iri"] or "")
        facts.append(("sioc:topic", _iri(concept["iri"])) if is_class else ("dcterms:subject", _text(concept["label"])))
    return _about(_node("post", post["id"]), "Post", facts)


def _poll(poll: Mapping[str, Any]) -> str:
    facts = ["a schema:Question", poll["question"] and f"schema:text {_text(poll['question'])}"]
    for option in poll["options"]:
        votes = "" if option["votes"] is None else f" ; schema:upvoteCount {option['votes']}"
        facts.append(f"schema:suggestedAnswer [ schema:text {_text(option['text'])}{votes} ]")
    return f"[ {' ; '.join(filter(None, facts))} ]"


def _about(node: str, kind: str, facts: Sequence[tuple[str, str | None]]) -> str:
    return f"{node} a sioc:{kind}" + "".join(f" ;\n    {name} {value}" for name, value in facts if value) + " .\n\n"


def _node(*names: str) -> str:
    return f"<urn:ontoforum:{':'.join(quote(name, safe='') for name in names)}>"


def _iri(text: str) -> str:
    return f"<{_NOT_IN_AN_IRI.sub(lambda found: quote(found[0]), text)}>"


def _text(text: str | None) -> str | None:
    """Every string of JSON is one of Turtle."""
    return None if text is None else jsonl.encoded(text).decode()


def _date(date: str) -> str:
    whole = _WITHOUT_SECONDS.sub(lambda time: (time[1] + ":00:00")[:9], date)
    return f"{_text(whole)}^^xsd:{_DATE_TYPES.get(len(date), 'dateTime')}"
