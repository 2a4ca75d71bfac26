"""Who wrote each post and when: the best name and date in its record, with the other records as witnesses."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import pairwise
from statistics import fmean
from typing import TypeVar
from urllib.parse import unquote
from weakref import WeakKeyDictionary

from ontoforum.pages.actions import is_action
from ontoforum.pages.credits import LONGEST_NAME, STARTS_WITH_BY, name_of
from ontoforum.pages.document import letters
from ontoforum.pages.layout import Layout
from ontoforum.pages.outline import HEADINGS, Element, between, is_hidden
from ontoforum.pages.records import Record
from ontoforum.pages.stamps import Stamp, is_other_date
from ontoforum.pages.vocabulary import BUTTONS, BY, GUESTS, LATEST, ROLES

PROFILE_URL = re.compile(
    r"profil|member|membre|miembro|mitglied|benutzer|user|usuario|utente|author|people|account|perfil|"
    r"[/?&;]u(?:id)?[/=-]|-u\d|/[@~]|space-uid",
    re.IGNORECASE,
)
NAME_MARKUP = re.compile(
    r"author|(?:user|member|display|screen).?name|poster|nick|creator|(?<![a-z])(?:user|fn|autor|auteur)(?![a-z])"
    r"|(?<![\w-])name(?![\w-])",
    re.IGNORECASE,
)
NOT_NAME_MARKUP = re.compile(r"title|rank|role|group|badge|status|count|location|signatur|edit|like|react|quot", re.I)
OWN_DATE_MARKUP = re.compile(r"publish|created|post.?(?:date|time)", re.IGNORECASE)
AFTER_BY = re.compile(rf"(?:^|\W){BY} ?[:：]?$", re.IGNORECASE)
DRESSING = frozenset(("a", "b", "strong", "i", "em", "u", "font", "span", "bdi"))
CLEAR_NAME = 2.5  # the score of a text that is plainly somebody's name
HAS_LETTER = re.compile(r"[^\W\d_]")
COUNTER = re.compile(r"[\d.,]+[kKmM]? \w+|[^:：]+[:：].*|#\d+.*")
# Only the order of dates matters here, so any moment will do to count relative ones from.
SOME_NOW = datetime(2100, 1, 1, tzinfo=UTC)

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Name:
    text: str
    element: Element
    place: int
    score: float
    piece: int


_names: WeakKeyDictionary[Layout, list[Name]] = WeakKeyDictionary()


def name_candidates(layout: Layout, record: Record) -> Sequence[Name]:
    """The short texts in a record that could be its author's name."""
    if layout not in _names:
        _names[layout] = _find_names(layout)
    return between(_names[layout], record.start, record.end)


def choose_authors(layout: Layout, records: Sequence[Record]) -> list[Name | None]:
    options = [_with_place_in_record(layout, record) for record in records]
    # A plain text that most records share is a label.
    shared = Counter(text for choices in options for text in {name.text for _, name in choices if not name.element.link})
    labels = {text for text, times in shared.items() if times > max(2, 0.7 * len(records))}
    options = [[(score - 1.5 * (name.text in labels), name) for score, name in choices] for choices in options]

    def agreement(column: list[tuple[int, Name]]) -> float:
        texts = {name.text for _, name in column}
        targets = {name.element.link.get("href") for _, name in column if name.element.link}
        if len(column) > 1 and len(targets) > len(texts):
            return -2.0  # one person has one profile
        if len(column) > 2 and len(texts) == 1:
            return -1.0
        return 0.7 * len(texts) / len(records)

    chosen = _choose(options, lambda name: _slot(name.element), agreement)
    # A guest's name has nothing to show for it but that it stands where the others do.
    usual = {_slot(name.element) for score, name in chosen if name and score > 2}
    return [
        name if name and (score > 0.3 or (score > -2 and _slot(name.element) in usual)) else None
        for score, name in chosen
    ]


def choose_dates(layout: Layout, records: Sequence[Record], authors: Sequence[Name | None]) -> list[Stamp | None]:
    options = [
        [(_date_score(layout, record, stamp), stamp) for stamp in layout.bylines_in(record)] for record in records
    ]

    def agreement(column: list[tuple[int, Stamp]]) -> float:
        moments = [stamp.when.resolve(SOME_NOW, "dmy", layout.document.language) for _, stamp in column]
        steps = [left <= right for left, right in pairwise(filter(None, moments))]
        bonus = 2 * abs(fmean(steps) - 0.5) if len(steps) > 1 else 0.0
        by_author = defaultdict(list)
        for number, stamp in column:
            if author := authors[number]:
                by_author[author.text].append(stamp.when)
        # A date that is the same whenever the same person writes is the date of joining.
        repeats = [len(set(dates)) == 1 for dates in by_author.values() if len(dates) > 1]
        return bonus - (1.2 * fmean(repeats) if repeats else 0.0)

    chosen = _choose(options, lambda stamp: _slot(stamp.element), agreement)
    return [
        _with_words(stamp, layout.bylines_in(record)) if stamp and score > -1 else None
        for (score, stamp), record in zip(chosen, records, strict=True)
    ]


def _with_words(stamp: Stamp, others: Sequence[Stamp]) -> Stamp:
    """A date that only machines see is often shown to people next to it."""
    day = (stamp.when.machine or "")[:10]
    shown = (other for other in others if other.when.text and (other.when.machine or "")[:10] == day)
    same = next(shown, None) if day and not stamp.when.text else None
    return same if same and same.when.machine == stamp.when.machine else stamp


def _choose(
    options: list[list[tuple[float, T]]],
    slot_of: Callable[[T], Hashable],
    agreement: Callable[[list[tuple[int, T]]], float],
) -> list[tuple[float, T | None]]:
    """Give each record its best option, judged also by the options that stand in the same place in the others."""
    columns: defaultdict[Hashable, list[tuple[int, T]]] = defaultdict(list)
    scores: defaultdict[Hashable, list[float]] = defaultdict(list)
    slotted = []
    for number, choices in enumerate(options):
        seen: Counter[Hashable] = Counter()
        slots = []
        for score, option in choices:
            slot = slot_of(option)
            seen[slot] += 1
            slots.append((slot, seen[slot]))
            columns[slots[-1]].append((number, option))
            scores[slots[-1]].append(score)
        slotted.append(slots)
    support = {
        slot: 0.5 * fmean(scores[slot]) + 1.5 * (len(column) / len(options) - 0.5) + agreement(column)
        for slot, column in columns.items()
    }
    best: list[tuple[float, T | None]] = []
    for choices, slots in zip(options, slotted, strict=True):
        totals = [(0.7 * score + support[slot], option) for (score, option), slot in zip(choices, slots, strict=True)]
        best.append(max(totals, key=lambda total: total[0]) if totals else (-9.0, None))
    return best


def _slot(element: Element) -> Hashable:
    """Where an element stands, whatever the link or emphasis around it and however deep its post is indented."""
    blocks = [part for part in element.lineage() if element.depth - part.depth < 7 and part.tag not in DRESSING][:3]
    named = blocks[0].classes[:1] if blocks else ()
    return *(part.tag for part in blocks), *named


def _with_place_in_record(layout: Layout, record: Record) -> list[tuple[float, Name]]:
    """Names count for more at the top of a post, and for less in its text or after it."""
    body = record.pivot
    names = name_candidates(layout, record)
    times = Counter(name.text for name in names)
    pictures = " ".join(
        f"{element.get('alt')} {element.get('title')}"
        for element in layout.outline.elements[record.start : min(record.end, record.start + 200)]
        if element.attributes and not body.holds(element) and element.tag in ("img", "a", "span")
    )
    scored = []
    for order, name in enumerate(names):
        score = name.score + 0.6 / (1 + order)
        if body.holds(name.element):
            score -= 1.5 if name.piece - body.first < 3 else 3.5
        elif name.place > body.index:
            score -= 0.4
        if len(name.text) > 1 and (times[name.text] > 1 or name.text in pictures):
            score += 0.6
        scored.append((score, name))
    return scored


def _find_names(layout: Layout) -> list[Name]:
    title = letters(layout.document.heading)
    pieces = layout.outline.pieces
    dated = layout.dated_pieces
    pictured = {link.get("href") for link in layout.links if link.first == link.last and link.children}  # as avatars are
    names = []
    for number, piece in enumerate(pieces):
        if len(piece.text) > (LONGEST_NAME * 3 if number in dated else LONGEST_NAME + 12):
            continue
        element = piece.element
        text = name_of(piece.text, linked=element.link is not None)
        if not text or text.casefold() in BUTTONS or (len(title) > 8 and title in letters(text)):
            continue
        if not HAS_LETTER.search(text) and not (element.link and len(text) > 3 and text[0] != "#"):
            continue
        if element.link and is_action(layout.document.absolute(element.link.get("href")) or ""):
            if not PROFILE_URL.search(element.link.get("href")):  # for guests, a name may lead to the login form
                continue
        score = _name_score(text, element)
        before = pieces[number - 1].text if number else ""
        if AFTER_BY.search(before[-20:]) or (text != piece.text and STARTS_WITH_BY.match(piece.text)):
            score += -2.0 if is_other_date(f"{before} {piece.text}") or LATEST.search(before) else 1.5
        elif text != piece.text and (piece.text.rstrip().endswith((":", "：")) or is_other_date(piece.text)):
            score -= 1.5
        elif before.endswith(":") and not element.link:
            score -= 1.0
        if (number + 1 in dated or number - 1 in dated or number in dated) and not is_other_date(piece.text):
            score += 0.4
        if element.link:
            href = element.link.get("href")
            beside = [other for other in range(max(number - 2, 0), min(number + 3, len(pieces))) if other in dated]
            shares_line = any(pieces[other].element.depth - element.common_ancestor(pieces[other].element).depth < 3 for other in beside)
            score += (1.2 * (href in pictured) + 0.5 * shares_line) * (len(text.split()) < 3)
        if score > -1:
            names.append(Name(text, element, piece.place, score, number))
    return names


def _name_score(text: str, element: Element) -> float:
    score = 0.0
    if link := element.link:
        href = link.get("href")
        if not href.startswith(("#", "javascript")):
            score += 0.6 + 1.6 * bool(PROFILE_URL.search(href)) + 1.2 * ("author" in link.get("rel"))
            score += 0.8 * (len(text) > 2 and " " not in text[20:] and letters(text) in letters(unquote(href)))
    marked = emphasised = False
    distance = -1
    for part in element.lineage():
        distance += part is element or part.tag not in DRESSING or "class" in part.attributes
        if distance > 3:
            break
        emphasised |= part.tag in ("b", "strong", "cite", "dt") or part.tag in HEADINGS
        if part.tag in ("blockquote", "button", "label") or is_hidden(part.attributes):
            score -= 2.0
        if part.attributes and not marked:
            names = part.names
            if distance <= 1 and NOT_NAME_MARKUP.search(names):
                score, marked = score - 0.8, True
            elif NAME_MARKUP.search(names):
                score, marked = score + (2.0, 1.6, 1.0, 0.6)[distance], True
    score += 0.8 * emphasised
    if text.casefold() in ROLES or COUNTER.fullmatch(text) or text.isdigit():
        score -= 2.5
    score -= 1.2 * (text.casefold() in GUESTS)
    if len(text) == 1:
        score -= 2.5  # the initial that stands in for a picture
    return score - 0.7 * max(len(text.split()) - 3, 0)


def _date_score(layout: Layout, record: Record, stamp: Stamp) -> float:
    element, body, when = stamp.element, record.pivot, stamp.when
    score = 1.0 * when.has_time + 0.5 * bool(when.machine) + 0.5 * bool(element.link) + 0.3 * bool(when.words)
    score -= 1.5 * bool(when.words and when.words.weak and not (when.machine or when.tooltip))
    if stamp.is_other or LATEST.search(stamp.label[-25:]):
        score -= 4.0
    near = [part for part in element.lineage() if element.depth - part.depth <= 2 and not part.holds(body)]
    if "dateModified" in element.get("itemprop"):
        score -= 2.0
    elif any(OWN_DATE_MARKUP.search(part.names) for part in near):
        score += 1.5
    if body.holds(element):
        score -= 1.0 + stamp.spare / 20
    elif stamp.place > body.index:
        score -= 0.3
    return score + 1.0 - 0.2 * min(body.depth - body.common_ancestor(element).depth, 5)
