"""Where a page shows dates: in words, in attributes meant for machines, or both."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from itertools import groupby
from operator import attrgetter

from selectolax.lexbor import LexborNode

from ontoforum.pages.dates import DateOrder, DateText, find_dates, parse_machine_date
from ontoforum.pages.document import fold_spaces
from ontoforum.pages.outline import INLINE, Element, Outline, Piece
from ontoforum.pages.vocabulary import EDITED, JOINED

LONGEST_DATE_LINE = 160
MACHINE_ATTRIBUTES = ("datetime", "date", "title")
OTHER_DATE_MARKUP = re.compile(
    r"join|regist|edit(?!able)|modif|updated|signatur|last-?(?:seen|activ|visit)", re.IGNORECASE
)
PLAIN_ATTRIBUTES = frozenset(("class", "id", "href", "style", "aria-hidden", "role", "rel", "src", "alt"))
DATED_DATA = ("time", "date", "created", "posted", "epoch")


@dataclass(frozen=True, slots=True)
class When:
    """A date as a page gives it: the words, a fuller form in a tooltip, and a form for machines."""

    words: DateText | None = None
    tooltip: DateText | None = None
    machine: str | None = None

    @property
    def text(self) -> str | None:
        shown = self.words or self.tooltip
        return shown.text if shown else None

    @property
    def has_time(self) -> bool:
        return "T" in (self.machine or "") or any(date and date.has_time for date in (self.words, self.tooltip))

    @property
    def is_relative(self) -> bool:
        return not self.machine and all(date.relative for date in (self.words, self.tooltip) if date)

    def resolve(self, now: datetime | None, order: DateOrder | None, language: str | None) -> str | None:
        if self.machine:
            return self.machine
        readings = (date.resolve(now, order, language) for date in (self.tooltip, self.words) if date)
        return next(filter(None, readings), None)


@dataclass(slots=True)
class DateSpan:
    """A date on a page, with the element and the texts that show it."""

    element: Element
    place: int
    when: When
    label: str  # the words just before it
    pieces: range  # the texts that show it
    spare: int  # how much other text shares its phrase
    is_other: bool = False  # it says when somebody joined, edited or last replied


def find_date_spans(outline: Outline) -> list[DateSpan]:
    date_spans = list(_written_date_spans(outline))
    shown = {span.element.index: span for span in date_spans}
    for element in outline.elements:
        may_be_dated = element.last - element.first <= 3 and not PLAIN_ATTRIBUTES.issuperset(element.attributes)
        if may_be_dated and (hidden := _in_attributes(element.attributes)):
            inner = next((shown[index] for index in range(element.index, element.end) if index in shown), None)
            if inner and not (inner.when.machine and not hidden.machine):
                inner.element, inner.when = element, When(inner.when.words, hidden.tooltip, hidden.machine)
            elif not inner and (hidden.machine or element.last - element.first <= 1) and element.tag != "img":
                label = "" if element.tag == "meta" else _label_before(outline, element.first)
                date_spans.append(
                    DateSpan(element, element.index, hidden, label, range(element.first, element.last), 0)
                )
    for span in date_spans:
        span.is_other = is_other_date(span.label) or _is_marked_as_other(outline, span.element)
    return sorted(date_spans, key=attrgetter("place"))


def when_in(node: LexborNode) -> When | None:
    """The date that one element gives, passing over any that its text calls a date of joining or editing."""
    words, label = None, ""
    for text in _phrases(node):
        start = 0
        for date in find_dates(text) if len(text) <= LONGEST_DATE_LINE else ():
            before = text[start : date.start] if start or date.start > 4 else label
            if not is_other_date(before) and (words is None or (words.weak and not date.weak)):
                words = date
            start = date.end
        label = text if len(text.split()) <= 3 and not start else ""
    attributes = node.attributes
    if words and "T" in (exact := parse_machine_date(attributes.get("datetime") or "") or ""):
        return When(words, None, exact)  # a tooltip can add nothing
    if hidden := _in_attributes(attributes) or (words and _behind(words, node)):
        return When(words, hidden.tooltip, hidden.machine)
    return When(words) if words else None


def _behind(words: DateText, box: LexborNode) -> When | None:
    """What the attributes say of an element in the box that shows these words, such as a `<time>`."""
    while inner := [it for it in box.iter() if words.text in fold_spaces(it.text(separator=" "))]:
        box = inner[0]
        if hidden := _in_attributes(box.attributes):
            return hidden
    return None


def _phrases(node: LexborNode) -> list[str]:
    """The element's text, parted at line breaks and at the edges of links, as the outline's runs are."""
    phrases = [""]
    for child in node.iter(include_text=True):
        tag = child.tag
        if tag == "-text" or (tag in INLINE and tag != "a" and child.css_first("a, br") is None):
            phrases[-1] += " " + child.text(separator=" ")
        else:
            phrases += [child.text(separator=" "), ""]
    return [text for text in map(fold_spaces, phrases) if text]


@lru_cache(maxsize=4096)
def is_other_date(label: str) -> bool:
    return JOINED.occur_in(label[-30:]) or EDITED.occur_in(label[-60:])


@lru_cache(maxsize=4096)
def _names_another_date(names: str) -> bool:
    return bool(OTHER_DATE_MARKUP.search(names.replace("dateModified", "")))


def _is_marked_as_other(outline: Outline, element: Element) -> bool:
    near = [part for part in element.lineage() if element.depth - part.depth <= 2 and part.last - part.first <= 4]
    if any(_names_another_date(part.names) for part in near):
        return True
    icons = outline.elements[max(element.index - 3, 0) : element.index + 1]
    return any(part.first == element.first and is_other_date(part.get("title")) for part in icons if part.attributes)


def _written_date_spans(outline: Outline) -> Iterator[DateSpan]:
    number = 0
    for _, group in groupby(outline.pieces, attrgetter("run")):
        run = list(group)
        text = run[0].text if len(run) == 1 else " ".join([piece.text for piece in run])
        if len(text) <= LONGEST_DATE_LINE:
            start = 0
            for date in find_dates(text):
                first, last = _pieces_showing(run, date)
                label = text[start : date.start].strip()
                if len(label) < 5 and not start:
                    label = f"{_label_before(outline, number)} {label}"
                element = run[first].element.common_ancestor(run[last].element)
                shown = range(number + first, number + last + 1)
                yield DateSpan(element, run[first].place, When(date), label, shown, len(text) - len(date.text))
                start = date.end
        number += len(run)


def _label_before(outline: Outline, number: int) -> str:
    """The text before a given one, if it can be a label. A title or a name is none, but may follow one."""
    earlier = outline.pieces[max(number - 2, 0) : number]
    if (
        len(earlier) == 2
        and earlier[1].element.link
        and EDITED.occur_in(earlier[0].text[-25:])
        and len(earlier[0].text) < 40
    ):
        return "" if earlier[0].element.link else earlier[0].text
    label = earlier[-1].text if earlier and not earlier[-1].element.link else ""
    return label if len(label.split()) <= 3 and len(label) < 30 and not re.search(r"\d", label) else ""


def _pieces_showing(run: list[Piece], date: DateText) -> tuple[int, int]:
    touched, offset = [], 0
    for number, piece in enumerate(run):
        if offset < date.end and date.start < offset + len(piece.text):
            touched.append(number)
        offset += len(piece.text) + 1
    return touched[0], touched[-1]


def _in_attributes(attributes: Mapping[str, str | None]) -> When | None:
    machine, tooltip = parse_machine_date(attributes.get("datetime") or ""), None
    for name, value in attributes.items():
        if not value or (machine and name != "title") or name == "class" or name == "href" or not 6 <= len(value) <= 60:
            continue
        if name == "title" and value.isdigit():
            continue
        if (
            name in MACHINE_ATTRIBUTES
            or (name == "content" and "date" in (attributes.get("itemprop") or "").lower())
            or (name.startswith("data-") and any(word in name for word in DATED_DATA))
        ):
            if parsed := parse_machine_date(value):
                machine = machine or parsed
            elif name in MACHINE_ATTRIBUTES:
                dates = find_dates(fold_spaces(value))
                if dates and not dates[0].weak and len(dates[0].text) > 0.7 * len(value):
                    tooltip = dates[0]
    return When(None, tooltip, machine) if machine or tooltip else None
