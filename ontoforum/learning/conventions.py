"""What only many posts show: which words are the forum's own, which are signatures, and the order of replies.

Each verdict depends on which posts were seen, and not on their order.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from ontoforum.learning.signatures import Marks, Signatures
from ontoforum.pages.content.lines import Line
from ontoforum.pages.content.text import ANY_RULE, NAVIGATION, Boilerplate, closing_notes, form_of, last_rule, place_of
from ontoforum.pages.vocabulary import GUESTS

AUTHORS_NEEDED = 3  # who have the same words in the same place, for these to be the forum's
AUTHORS_TO_JUDGE = 8
LABEL_SHARE = 0.6  # of a place's lines; authors' words recur too, but among many others
FIXED_SHARE = 0.9
CLOSING_LINES = 4
MOST_FORMS = 300  # a place with more holds prose
NAME_AND_NOTE = re.compile(r"(.+?) ?\(([^()\d]{3,30})\)")
STEPS_TO_JUDGE = 5

Doubt = tuple[str, str | None]  # what a post's reading still depends on: a kind of convention, and its subject


@dataclass(frozen=True, slots=True)
class Conventions:
    """A forum's boilerplate in posts, the notes that it puts after names, and its order of replies."""

    boilerplate: Boilerplate = field(default_factory=Boilerplate)
    name_notes: frozenset[str] = frozenset()
    newest_first: bool = False

    def author(self, shown: str | None) -> str | None:
        """The name without a note such as "(not verified)"."""
        found = NAME_AND_NOTE.fullmatch(shown) if shown and self.name_notes else None
        return found[1] if found and found[2] in self.name_notes else shown

    def differences(self, other: "Conventions") -> tuple[set[str], set[str]]:
        """Which posts the two may read differently: those of some authors, and those whose markup has some strings."""
        ours, theirs = self.boilerplate, other.boilerplate
        names = {*ours.signatures, *theirs.signatures}
        authors = {name for name in names if ours.signatures.get(name) != theirs.signatures.get(name)}
        places = {form.partition(" ")[0] for form in set(ours.labels) ^ set(theirs.labels)}
        places |= set(ours.marks) ^ set(theirs.marks)
        markup = {it if ANY_RULE.fullmatch(it) else it.partition(".")[2] or f"<{it}" for it in places}
        if ours.rules != theirs.rules:
            is_custom = ours.rules is None or theirs.rules is None
            markup |= {"--", 12 * "_"} if is_custom else set(ours.rules or ()) ^ set(theirs.rules or ())
        return authors, markup | (self.name_notes ^ other.name_notes)

    def columns(self) -> dict[str, Any]:
        """The forum's columns that hold them."""
        boilerplate = self.boilerplate
        rules = None if boilerplate.rules is None else sorted(boilerplate.rules)
        others = {"labels": sorted(boilerplate.labels), "rules": rules, "name_notes": sorted(self.name_notes)}
        others |= {"marks": sorted(boilerplate.marks)}
        return {"signatures": dict(boilerplate.signatures), "conventions": others | {"newest_first": self.newest_first}}

    @classmethod
    def from_columns(cls, signatures: Mapping[str, list[str]], others: Mapping[str, Any] | None) -> "Conventions":
        others = others or {}
        rules = None if others.get("rules") is None else frozenset(others["rules"])
        boilerplate = Boilerplate(
            frozenset(others.get("labels", ())), rules, signatures, frozenset(others.get("marks", ()))
        )
        return cls(boilerplate, frozenset(others.get("name_notes", ())), others.get("newest_first", False))


@dataclass(slots=True)
class _Place:
    """The lines that were seen in one kind of element."""

    lines: int = 0
    closing: int = 0  # of the lines, those near the end of their post
    forms: Counter[str] = field(default_factory=Counter)
    authors: defaultdict[str | None, set[str | None]] = field(default_factory=lambda: defaultdict(set))  # by form

    def add(self, form: str | None, author: str | None, is_closing: bool) -> None:
        self.lines += 1
        self.closing += is_closing
        if form and len(self.forms) <= MOST_FORMS:
            self.forms[form] += 1
        for key in {None, form if form in self.forms else None}:
            if len(self.authors[key]) < AUTHORS_TO_JUDGE:
                self.authors[key].add(author)

    def labels(self) -> list[str]:
        recurring = [form for form in self.forms if len(self.authors[form]) >= AUTHORS_NEEDED]
        if (
            self.closing < FIXED_SHARE * self.lines
        ):  # authors link to other threads anywhere, and the forum below a post
            recurring = [form for form in recurring if not form.endswith(NAVIGATION)]
        is_forums = (
            len(self.forms) <= MOST_FORMS and sum(map(self.forms.__getitem__, recurring)) >= LABEL_SHARE * self.lines
        )
        return recurring if is_forums else []


class Evidence:
    """Collects what recurs in a forum's posts, and draws its conventions from that."""

    def __init__(self) -> None:
        self.posts = 0
        self._signatures = Signatures()
        self._marks = Marks()
        self._places: defaultdict[str, _Place] = defaultdict(_Place)
        self._noted: defaultdict[str, set[str]] = defaultdict(set)
        self._rises = self._falls = 0

    def observe(self, author: str | None, lines: Sequence[Line]) -> set[Doubt]:
        """Take note of a post. Returns the conventions that bear on it."""
        self.posts += 1
        self._signatures.observe(author, lines)
        doubts: set[Doubt] = {("signature", author)} if len(lines) > 1 and author else set()
        if (place := last_rule(lines)) is not None:
            doubts.add(("rule", lines[place].text))
        doubts.update(("mark", mark) for mark in self._marks.observe(author, lines))
        forms = [(name, form_of(line), at) for at, line in enumerate(lines) if (name := place_of(line))]
        for name, form, at in [*forms, *((form, form, at) for at, form in closing_notes(lines))]:
            self._places[name].add(form, author, at >= len(lines) - CLOSING_LINES)
            if form:
                doubts.add(("label", f"{name}\0{form}"))
        found = NAME_AND_NOTE.fullmatch(author or "")
        # People put places and firms after their names, which have capitals.
        if found and (found[2].islower() or found[2].casefold() in GUESTS):
            self._noted[found[2]].add(found[1])
            doubts.add(("name", found[2]))
        return doubts

    def of_order_alone(self) -> "Evidence":
        """New evidence that knows only the order of replies, which stored posts no longer show."""
        fresh = Evidence()
        fresh._rises, fresh._falls = self._rises, self._falls
        return fresh

    def observe_order(self, dates: Sequence[str | None]) -> None:
        """Take note of the dates of a page's posts. The first may be the opening post, or a pinned one."""
        for earlier, later in pairwise(filter(None, dates[1:])):
            self._rises += earlier < later
            self._falls += earlier > later

    def conventions(self, standing: Conventions, is_whole: bool) -> Conventions:
        """The conventions by now. Unless the evidence `is_whole`, it only adds to the `standing` ones."""
        labels = frozenset(form for place in self._places.values() for form in place.labels())
        rules, signatures = self._signatures.rules(), self._signatures.known()
        marks = self._marks.known()
        if not is_whole:
            labels, marks = labels.union(standing.boilerplate.labels), marks.union(standing.boilerplate.marks)
            rules, signatures = (
                rules.union(standing.boilerplate.rules or ()),
                {**standing.boilerplate.signatures, **signatures},
            )
        notes = standing.name_notes | {note for note, names in self._noted.items() if len(names) >= AUTHORS_NEEDED}
        is_judged = self._rises + self._falls >= STEPS_TO_JUDGE
        newest_first = self._falls > 9 * self._rises if is_judged else standing.newest_first
        return Conventions(Boilerplate(labels, rules, signatures, marks), notes, newest_first)

    def is_open(self, doubt: Doubt) -> bool:
        """Whether more posts may well change this convention."""
        kind, subject = doubt
        if kind == "signature":
            return self._signatures.is_open(subject)
        if kind == "rule":
            return self._signatures.is_rule_open(subject or "")
        if kind == "mark":
            return self._marks.is_open(subject or "")
        if kind == "name":
            return len(self._noted[subject or ""]) < AUTHORS_NEEDED
        if kind == "order":
            return max(self._rises, self._falls) < 4 * STEPS_TO_JUDGE
        name, _, form = (subject or "").partition("\0")
        place = self._places[name]
        is_labelled = max(place.forms.values(), default=0) > 0.2 * place.lines
        return len(place.authors[None]) < AUTHORS_TO_JUDGE or (
            is_labelled and len(place.authors[form]) < AUTHORS_NEEDED
        )
