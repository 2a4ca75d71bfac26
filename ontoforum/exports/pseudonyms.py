"""Keyed pseudonyms for authors: wherever a post names one as such, or strictly wherever the name occurs."""

from __future__ import annotations

import hmac
import os
import re
import secrets
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from filelock import FileLock
from selectolax.lexbor import LexborHTMLParser, LexborNode

from ontoforum.errors import UserError
from ontoforum.exports.identifiers import (
    HIDDEN_LINK,
    HIDDEN_PERMALINK,
    KINDS,
    PSEUDONYM,
    REPLACEMENT,
    Members,
    without_contacts,
)
from ontoforum.pages.attribution import LONGEST_NAME
from ontoforum.pages.document import text_of
from ontoforum.pages.posts.redact import names_in
from ontoforum.store.content.post_records import FIELDS
from ontoforum.text.tokens import primary_language
from ontoforum.urls.normalize import host_of

KEY_FILE = "pseudonym.key"
SHORTEST_KEY = 16
SHORTEST_BARE_NAME = 3  # a shorter one is more often a word

_PROFILE_URL = re.compile(
    r"[/?](?:u|users?|members?|memberlist|profiles?|people|authors?)(?:[/?]|\.(?:php|aspx?|html?)|-\d)"
    r"|/@|[?&;](?:\w*user(?:_?(?:id|name))?=|\w+=\w*profile)",
    re.IGNORECASE,
)
_URL = re.compile(r"""https?://[^\s<>"]*[^\s<>".,;:!?)\]']""", re.IGNORECASE)
_NAMES_A_PERSON = re.compile(r"mention|username|avatar", re.IGNORECASE)
_MENTION = re.compile(r"(?<![A-Za-z0-9_.+/-])[@＠](?:[\"“]([^\"”\n]{1,40})[\"”]|([^\s@＠]))")
_HANDLE = re.compile(r"\w+(?:[.'-]\w+)*")
# Scripts that are written without spaces have no edges between their words.
_LETTER = "[^\\W\u0e00-\u0eff\u2e80-\U0003ffff]"
_WITHIN_A_WORD = re.compile(_LETTER * 2)
_WITHIN_A_HANDLE = re.compile(f"{_LETTER}[.-]?{_LETTER}")
_KEPT_ATTRIBUTES = frozenset(("href", "src", "alt", "title", "class", "lang", "dir", "colspan", "rowspan"))

Lookup = Callable[[str, Collection[str]], set[str]]  # which of the names are authors in a forum


def load_key(folder: Path, given: str | None = None) -> bytes:
    """The key that is given or in the environment, or else the data folder's own, which is made on first use."""
    path, given = folder / KEY_FILE, given or os.environ.get("ONTOFORUM_PSEUDONYM_KEY")
    try:
        if not given:
            with FileLock(folder / "locks" / "pseudonyms.lock"):
                if not path.exists():
                    path.touch(0o600)
                    path.write_text(secrets.token_hex(32) + "\n")
        key = os.fsencode(given) if given else path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be used: {error.strerror}. Set ONTOFORUM_PSEUDONYM_KEY instead.") from error
    if len(key.strip()) < SHORTEST_KEY:
        where = "ONTOFORUM_PSEUDONYM_KEY" if given else path
        raise UserError(f"The key in {where} could be guessed. Give one of at least {SHORTEST_KEY} random characters.")
    return key.strip()


class Pseudonyms:
    """Replaces authors' names with pseudonyms that stay the same for one key and forum."""

    def __init__(self, key: bytes, known_authors: Lookup) -> None:
        self._key = key
        self.known_authors = known_authors
        self.of = lru_cache(maxsize=10_000)(self._of)

    def _of(self, forum_id: str, name: str) -> str:
        """People type each other's names in any case. The same name in two forums need not be one person."""
        message = f"{forum_id}\0{name.casefold()}".encode(errors="replace")
        return "user-" + hmac.digest(self._key, message, "sha256").hex()[:12]

    def applied_to(self, post: Mapping[str, Any], fields: Collection[str] = FIELDS) -> dict[str, Any]:
        """The post's `fields`, with no name left where a name is expected."""
        return {**post, **self._hidden(_Names(self, post), post, fields)}

    def _hidden(self, names: _Names, post: Mapping[str, Any], fields: Collection[str]) -> dict[str, Any]:
        tree = LexborHTMLParser(post["html"]) if "html" in fields or "<a" in post["html"].lower() else None
        if tree is not None:
            names.hide_links(tree)  # first, since links tell which words of the text are names
        return {name: names.hidden(post[name]) for name in ("text", "date_text")} | {
            "author": names.pseudonym(post["author"]),
            "title": names.without_mentions(post["title"]) if post["title"] else post["title"],
            "html": names.hidden_markup(tree) if tree is not None and "html" in fields else None,
            "quotes": [
                quote
                | {"author": names.pseudonym(quote["author"]), "text": names.hidden(quote["text"])}
                | ({"offset": len(names.hidden(post["text"][: quote["offset"]]) or "")} if "offset" in quote else {})
                for quote in post["quotes"]
            ],
            "links": names.without_people(post["links"], "text"),
            "files": names.without_people(post["files"], "name"),
            "mentions": [names.pseudonym(name) for name in post["mentions"]],
            "poll": post["poll"] and names.hidden_poll(post["poll"]),
        }


class StrictPseudonyms(Pseudonyms):
    """Also replaces every member's name, e-mail addresses, phone numbers and the links that lead back to the forum."""

    def __init__(self, key: bytes, known_authors: Lookup, member_names: Callable[[str], Collection[str]]) -> None:
        super().__init__(key, known_authors)
        self.replaced = Counter(dict.fromkeys(("names", *KINDS.values()), 0))  # in texts, quotations and titles
        self.names_left_out = 0
        self._member_names = member_names
        self._members = cache(self._load_members)

    def applied_to(self, post: Mapping[str, Any], fields: Collection[str] = FIELDS) -> dict[str, Any]:
        language = primary_language(post["language"]) or "en"
        names = _AllNames(self, post, self._members(post["forum_id"], language), language)
        hidden = {**post, **self._hidden(names, post, fields), "url": None}
        hidden |= {name: names.hidden(post[name]) for name in ("title", "board")}
        hidden["concepts"] = [  # a class that was found in a name would spell it out
            concept | {"words": words}
            for concept in post["concepts"]
            if (words := [it for it in concept.get("words", [concept["label"]]) if names.hidden(it) == it])
        ]
        self.replaced.update(_replacements_in(hidden) - _replacements_in(post) + Counter(permalinks=1))
        return hidden

    def _load_members(self, forum_id: str, language: str) -> Members:
        members = Members(self._member_names(forum_id), language)
        self.names_left_out += members.left_out
        return members


def _replacements_in(post: Mapping[str, Any]) -> Counter[str]:
    texts = [post["text"], *(quote["text"] for quote in post["quotes"]), post["position"] == 1 and post["title"]]
    return Counter(KINDS.get(found, "names") for text in texts if text for found in REPLACEMENT.findall(text))


class _Names:
    """The people that one post is known to be about: its author, and those whom it quotes or links to."""

    def __init__(self, pseudonyms: Pseudonyms, post: Mapping[str, Any]) -> None:
        self._pseudonyms = pseudonyms
        self._forum_id: str = post["forum_id"]
        self._names: set[str] = {name for quote in post["quotes"] for name in names_in(quote)}
        self._names.update(name for name in post["mentions"] if len(name) >= SHORTEST_BARE_NAME)
        # A post that is signed by hand would give away every other post under its pseudonym.
        if (author := post["author"]) and (len(author) >= SHORTEST_BARE_NAME or not author.isascii()):
            self._names.add(author)

    def pseudonym(self, name: str | None) -> str | None:
        return name and self._pseudonyms.of(self._forum_id, name)

    def hidden(self, text: str | None) -> str | None:
        if not text:
            return text
        text = _URL.sub(lambda url: HIDDEN_LINK if _PROFILE_URL.search(url[0]) else url[0], text)
        text = self.without_mentions(text)
        bare = [name for name in self._names if name in text]
        if not bare:
            return text
        # A pseudonym is matched too, so that a member called "user" is not found inside it.
        words = "|".join([PSEUDONYM.pattern, *map(re.escape, sorted(bare, key=len, reverse=True))])
        return re.sub(words, self._bare_name_hidden, text)

    def without_people(self, things: list[dict[str, Any]], label: str) -> list[dict[str, Any]]:
        """Links or files, without those whose URL or label tells of a person, and with the other labels hidden."""
        labels = [text for thing in things if (text := thing[label]) and len(text) <= LONGEST_NAME]
        members = self._pseudonyms.known_authors(self._forum_id, labels) if labels else set()
        return [
            thing | {label: self.hidden(thing[label])}
            for thing in things
            if thing[label] not in members and self.hidden(url := unquote(thing["url"])) == url
        ]

    def hidden_poll(self, poll: Mapping[str, Any]) -> dict[str, Any]:
        """An option may be a member's name."""
        texts = [option["text"] for option in poll["options"]]
        self._names |= self._pseudonyms.known_authors(self._forum_id, texts)
        options = [option | {"text": self.hidden(option["text"])} for option in poll["options"]]
        return {"question": self.hidden(poll["question"]), "options": options}

    def without_mentions(self, text: str) -> str:
        if "@" not in text and "＠" not in text:
            return text
        pieces, done = [], 0
        for found in _MENTION.finditer(text):
            name = found[1] or self._mentioned(text, found.start(2))
            if name and found.start() >= done and not PSEUDONYM.fullmatch(name):
                pieces += [text[done : found.start()], f"@{self.pseudonym(name)}"]
                done = found.end() if found[1] else found.start(2) + len(name)
        return "".join(pieces) + text[done:]

    def hide_links(self, tree: LexborHTMLParser) -> None:
        links = [(link, text_of(link)) for link in tree.css("a")]
        labels = [label for _, label in links if 0 < len(label) <= LONGEST_NAME]
        authors = self._names | (self._pseudonyms.known_authors(self._forum_id, labels) if labels else set())
        for link, label in links:
            if not (label.startswith("@") or label in authors or _leads_to_a_person(link)):
                continue
            name = label.removeprefix("@").strip()
            if name and len(name) <= LONGEST_NAME and "://" not in name:
                self._names.add(name)
                link.replace_with(label)  # as text, where it is replaced like any other name
            else:
                link.replace_with(HIDDEN_LINK if "://" in name or not name else label)

    def hidden_markup(self, tree: LexborHTMLParser) -> str:
        assert tree.body is not None
        tree.strip_tags(["script", "style", "template"])
        tree.merge_text_nodes()
        for node in list(tree.body.traverse(include_text=True)):
            if node.tag == "-text":
                if (hidden := self.hidden(node.text_content)) and hidden != node.text_content:
                    node.replace_with(hidden)
            elif node.tag == "-comment":
                node.remove()
            elif node.is_element_node:
                self._hide_attributes(node)
        return tree.body.inner_html or ""

    def _hide_attributes(self, node: LexborNode) -> None:
        """Software puts names and member numbers in attributes of its own, so only the plain ones stay."""
        attributes = node.attributes
        is_portrait = node.tag == "img" and _leads_to_a_person(node)
        for name, value in attributes.items():
            if is_portrait or name not in _KEPT_ATTRIBUTES or self.hidden(value) != value:
                del node.attrs[name]

    def _bare_name_hidden(self, found: re.Match[str]) -> str:
        edges = (found.start() - 1, found.end() - 1) if found.start() else (found.end() - 1,)
        if found[0] not in self._names or any(_WITHIN_A_WORD.match(found.string, edge) for edge in edges):
            return found[0]
        return self._pseudonyms.of(self._forum_id, found[0])

    def _mentioned(self, text: str, start: int) -> str | None:
        """The longest known name that starts here, or else the one word."""
        line = text[start : start + LONGEST_NAME + 1].partition("\n")[0]
        ends = [end for end in range(1, len(line) + 1) if not _WITHIN_A_HANDLE.match(line, end - 1)]
        spellings = {spelling: end for end in ends for spelling in (line[:end].title(), line[:end])}
        known = (self._names & spellings.keys()) | self._pseudonyms.known_authors(self._forum_id, list(spellings))
        handle = _HANDLE.match(text, start)
        if known and not (handle and PSEUDONYM.match(handle[0])):
            return line[: max(spellings[name] for name in known)]
        return handle[0] if handle and not handle[0].isdigit() else None


class _AllNames(_Names):
    """Everybody whom the forum knows, and the ways to reach them."""

    def __init__(self, pseudonyms: Pseudonyms, post: Mapping[str, Any], members: Members, language: str) -> None:
        super().__init__(pseudonyms, post)
        self._members, self._language, self._host = members, language, host_of(post["forum"])
        self._wholes = {part: name for name in sorted(self._names) for part in members.parts_of(name)}

    def hidden(self, text: str | None) -> str | None:
        if not text:
            return text
        text = _URL.sub(self._url_hidden, without_contacts(text, self._language))
        text = self._members.replaced(self.without_mentions(text), self._pseudonym_of)
        text = super().hidden(text) or ""
        if parts := [part for part in self._wholes if part in text]:
            return re.sub(rf"\b(?:{'|'.join(parts)})\b", lambda part: self._pseudonym_of(self._wholes[part[0]]), text)
        return text

    def _pseudonym_of(self, name: str) -> str:
        return self._pseudonyms.of(self._forum_id, name)

    def _url_hidden(self, url: re.Match[str]) -> str:
        if _PROFILE_URL.search(url[0]):
            return HIDDEN_LINK
        return HIDDEN_PERMALINK if host_of(url[0]) == self._host else url[0]


def _leads_to_a_person(node: LexborNode) -> bool:
    attributes = node.attributes
    if _NAMES_A_PERSON.search(f"{attributes.get('class')} {attributes.get('src')}"):
        return True
    return bool(_PROFILE_URL.search("/" + (attributes.get("href") or "")))
