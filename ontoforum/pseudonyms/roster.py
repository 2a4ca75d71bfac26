"""What is known of the people in one forum."""

from collections.abc import Iterable, Mapping
from typing import Any

from ontoforum.pages.content.redact import names_in
from ontoforum.pseudonyms.cues import names_in_cues
from ontoforum.pseudonyms.given_names import GIVEN_NAMES
from ontoforum.pseudonyms.index import Evidence, NameIndex, parts_of
from ontoforum.pseudonyms.lists import WordLists
from ontoforum.pseudonyms.spelling import WORD, key_of, zipf
from ontoforum.pseudonyms.usage import Usage
from ontoforum.text.frequency import FUNCTION_WORD


class Roster:
    """A forum's members, the other names that its posts give away, and how it uses its words."""

    def __init__(self, language: str, about: str, lists: WordLists, is_strict: bool = True) -> None:
        self.language, self.lists, self.is_strict = language, lists, is_strict
        self.members: set[str] = set()
        self.usage = Usage(about)
        self.index = NameIndex(language)  # the names that are sought in every post
        self._seen: set[str] = set()
        for word in lists.keep.values():
            self.index.add(word, Evidence.KEPT)
        for name in lists.hide.values():
            self._add(name, Evidence.LISTED)

    def add_members(self, names: Iterable[str | None]) -> None:
        for name in {name for name in names if name} - self.members:
            self.members.add(name)
            if self.is_strict and not self.is_unmistakable_word(name):
                self._add(name, Evidence.MEMBER)

    def add_post(self, post: Mapping[str, Any]) -> None:
        """Learn from a post's `author`, `title`, `position`, `text`, `quotes` and `mentions`."""
        self.add_members(people_of(post))
        cued = set(names_in_cues(post["text"], self.language))
        self.usage.add(post["author"] or "", post["text"], post["title"] if post["position"] == 1 else None, cued)
        if self.is_strict:
            for name in cued - self._seen:
                self._seen.add(name)
                if len(name) > 2:
                    self._add(name, Evidence.SEEN)

    def is_unmistakable_word(self, name: str) -> bool:
        """Whether the name cannot be told from ordinary text, as "X", "42" and "the" cannot."""
        key = key_of(name)
        is_function_word = len(WORD.findall(name)) == 1 and zipf(key, self.language) >= FUNCTION_WORD
        return len(key) < 2 or (key.isdecimal() and len(key) < 5) or (is_function_word and key not in GIVEN_NAMES)

    def _add(self, name: str, evidence: Evidence) -> None:
        self.index.add(name, evidence)
        for part in parts_of(name):
            self.index.add(part, Evidence.PART)


def people_of(post: Mapping[str, Any]) -> list[str]:
    """Those whom a post names as such: first its author, then whom it quotes and mentions."""
    quoted = (name for quote in post["quotes"] for name in names_in(quote))
    return list(dict.fromkeys(filter(None, [post["author"], *quoted, *post["mentions"]])))
