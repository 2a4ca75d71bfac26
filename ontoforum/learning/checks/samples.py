"""The sample pages of a forum, and what they show only together: its frame, and the text that only one thread has."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from ontoforum.learning.checks.rows import Row
from ontoforum.learning.examples import Example
from ontoforum.pages.attribution import bare_name, name_of
from ontoforum.pages.content.boilerplate import is_unseen
from ontoforum.pages.content.reader import CONTROLS, read_lines
from ontoforum.pages.content.text import CUSTOMARY_BOILERPLATE, Body, Boilerplate, compose
from ontoforum.pages.dates import DateOrder
from ontoforum.pages.document import letters
from ontoforum.pages.layout.date_spans import When
from ontoforum.pages.layout.measures import DIGITS, RICH_TEXT
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import HEADINGS, Element, is_hidden
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import PostParts, with_continuations

TELLING = 30  # bytes of letters, which two threads do not share by chance
UNIQUE = 0.85  # of a place's texts; people hardly ever repeat themselves, and signatures and notices do
NEAR = 10  # texts
POSSIBLE_NAME = 0.3  # as a name's score
LIKELY_NAME = 1.5
FIELD = re.compile(r"\W*([^\W\d][^:：\d]{0,19}?) ?[:：] ?(.+)")

Reading = Sequence[Sequence[PostParts]]  # the posts of each sample


@lru_cache(maxsize=4096)  # each reading of the samples asks again, and the frame is on every page
def form_of(text: str) -> str:
    """A text's letters without its numbers, which is what two printings of one label share."""
    return DIGITS.sub("", letters(text))


@dataclass(eq=False)
class Sample:
    """A thread's page, with what the row that lists the thread says."""

    page: Page
    thread: str
    row: Row = field(default_factory=Row)
    is_whole: bool = False  # the row speaks of this page's posts and no others
    examples: Sequence[Example] = ()  # what the user has said of its posts

    @cached_property
    def elements(self) -> dict[int, Element]:
        """The outline's elements, by the `mem_id` of their nodes."""
        return {element.node.mem_id: element for element in self.page.layout.outline.elements}

    @cached_property
    def forms(self) -> list[str]:
        return [form_of(piece.text) for piece in self.page.layout.outline.pieces]

    @cached_property
    def title(self) -> str:
        return form_of(self.page.document.heading)

    def element(self, node: LexborNode) -> Element:
        """The node's element. What is outside the outline, such as the head, counts as the whole page."""
        return self.elements.get(node.mem_id) or self.page.layout.outline.elements[0]

    def is_title(self, form: str) -> bool:
        """Whether a text is the thread's title, perhaps with a few words such as "Re:"."""
        title = self.title
        return bool(title) and title in form and len(form) < len(title) + min(len(title), TELLING) + 3

    def name_score(self, element: Element, name: str = "") -> float:
        """How much the page alone takes a text in this element for somebody's name: any, or one with this `name`."""
        names = self.page.layout.names.within(Record(element, element.index, element.end))
        return max((it.score for it in names if name in it.text), default=-1.0)

    @cached_property
    def listed_names(self) -> set[str]:
        """The letters of the names in the row that this page shows too. One of the two has to mark each as a name."""
        scores: dict[str, float] = {}
        for piece in self.page.layout.outline.pieces if self.row.names else ():
            found = FIELD.fullmatch(piece.text) if len(piece.text) < 120 else None
            for name in (name_of(piece.text, piece.element.link is not None), found and bare_name(found[2])):
                if (name := letters(name or "")) in self.row.names:
                    scores[name] = max(scores.get(name, self.row.names[name]), self.name_score(piece.element))
        return {name for name, score in scores.items() if score >= LIKELY_NAME}


def box_around(element: Element) -> Element:
    """The nearest element that is more than rich text, such as a paragraph or emphasis."""
    plain = (RICH_TEXT | {"blockquote"}) - {"pre"}
    return next(it for it in element.lineage() if it.tag not in plain or "class" in it.attributes or not it.parent)


class Site:
    """Sample pages of several threads, by which a reading of their posts is checked."""

    def __init__(
        self,
        samples: Sequence[Sample],
        order: DateOrder | None = None,
        boilerplate: Boilerplate = CUSTOMARY_BOILERPLATE,
    ) -> None:
        self.samples = samples
        self.order = order
        self.threads = len({sample.thread for sample in samples})
        self._boilerplate = boilerplate
        self._bodies: dict[tuple[int, ...], Body] = {}
        self._pieces: dict[tuple[int, ...], list[PostParts]] = {}
        self._moments: dict[tuple[Sample, When], str | None] = {}

    def is_frame(self, form: str, share: float = 0.5) -> bool:
        """Whether more than this share of the threads show a text, so that it is the forum's."""
        return self._threads_with[form] > max(share * self.threads, 1)

    def is_menu(self, element: Element) -> bool:
        """Whether it is a link in a place that says just the same wherever it is, in three threads or more."""
        texts = self._links_by_place.get(element.steps, {})
        return len({sample.thread for sample in texts}) > 2 and len(set(map(tuple, texts.values()))) == 1

    def has_own_text(self, sample: Sample, element: Element) -> bool:
        """Whether it has any text, however short, that no other thread has and that is no link, name, date or title."""
        layout = sample.page.layout
        return any(
            self._threads_with[form := sample.forms[number]] == 1 and form and not sample.is_title(form)
            for number, piece in enumerate(layout.outline.pieces[element.first : element.last], element.first)
            if not (piece.element.link or (number in layout.dated_pieces and len(piece.text) < 2 * TELLING))
            if piece.element is element or sample.name_score(piece.element) <= POSSIBLE_NAME
        )

    def moment(self, sample: Sample, part: PostParts) -> str | None:
        """A post's date in ISO 8601. The day is taken to come first while the order is unknown."""
        if (when := part.when) and (sample, when) not in self._moments:
            document = sample.page.document
            self._moments[sample, when] = when.resolve(document.fetched_at, self.order or "dmy", document.language)
        return self._moments[sample, when] if when else None

    def body_of(self, sample: Sample, part: PostParts) -> Body:
        """A post's text and quotations."""
        without = [node.mem_id for node in part.foreign]
        if (name := (part.body.mem_id, *without)) not in self._bodies:
            lines = read_lines(part.body, set(without), sample.page.document.base)
            self._bodies[name] = compose(lines, self._boilerplate, part.author)
        return self._bodies[name]

    def completed(self, parts: Sequence[PostParts]) -> list[PostParts]:
        """The posts as they will be read, each with all the pieces that quotations have cut its body into."""
        name = tuple(part.body.mem_id for part in parts)
        if name not in self._pieces:
            self._pieces[name] = with_continuations([PostParts(part.body) for part in parts])
        pairs = zip(parts, self._pieces[name], strict=True)
        return [
            replace(it, body=whole.body, foreign=[*it.foreign, *whole.foreign]) if whole.body != it.body else it
            for it, whole in pairs
        ]

    def unread(self, sample: Sample, parts: Sequence[PostParts]) -> list[Element]:
        """The boxes with somebody's words that are in none of these posts, and are no copy of what is in one."""
        texts: set[int] = set()
        for part in parts:
            body, *cut = (sample.element(node) for node in (part.body, *part.foreign) if node.is_element_node)
            texts |= set(range(body.first, body.last)).difference(*(range(it.first, it.last) for it in cut))
        read = {sample.forms[number][:TELLING] for number in texts}
        unread = (box for box, forms in self.words[sample].items() if not forms <= read)
        unread = (box for box in unread if box.steps not in self._disowned)
        return [box for box in unread if not (parts and self._is_summary(sample, box, parts))]

    @cached_property
    def _disowned(self) -> set[str]:
        """The places of words that the user has said to be nobody's post, unless most words stand there."""
        places = Counter(box.steps for boxes in self.words.values() for box in boxes)
        said = [(it, form_of(one.words)) for it in self.samples for one in it.examples if one.kind != "post"]
        named = {
            box.steps
            for it, words in said
            for box, forms in self.words[it].items()
            if any(form in words for form in forms)
        }
        return named - {place for place, _ in places.most_common(1)}

    def _is_summary(self, sample: Sample, box: Element, parts: Sequence[PostParts]) -> bool:
        """Whether a text above the posts describes the thread: it has the first one's byline, or no count lacks it."""
        first, layout = parts[0], sample.page.layout
        body = sample.element(first.body)
        if box.end > body.index or any(it.steps == box.steps for it in layout.outline.elements[body.index : body.end]):
            return False
        start, end = max(box.first - NEAR, 0), min(box.last + NEAR, sample.element(first.date_node or first.body).first)
        dates = [PostParts(first.body, when=it.when) for it in layout.bylines if start <= it.pieces.start < end]
        if dates:
            is_named = not first.author or any(form_of(first.author) in it for it in sample.forms[start:end])
            return is_named and self.moment(sample, first) in {self.moment(sample, it) for it in dates}
        totals = [it[0] + (name == "replies") for name, it in sample.row.counts.items() if name in ("posts", "replies")]
        return len(parts) in totals or not sample.is_whole

    @cached_property
    def words(self) -> dict[Sample, dict[Element, set[str]]]:
        """For each sample, the boxes with text that only its thread has, each with how those texts begin."""
        boxes: dict[Sample, dict[Element, set[str]]] = {}
        texts: defaultdict[str, list[frozenset[str]]] = defaultdict(list)
        threads: defaultdict[str, set[str]] = defaultdict(set)
        for sample in self.samples:
            prose: defaultdict[Element, set[str]] = defaultdict(set)
            for form, element in _prose(sample):
                prose[box_around(element)].add(form)
            boxes[sample] = {}
            for box, forms in prose.items():
                texts[box.steps].append(frozenset(forms))
                if own := {form[:TELLING] for form in forms if self._threads_with[form] == 1}:
                    boxes[sample][box] = own
                    threads[box.steps].add(sample.thread)
        # In a single thread, a notice cannot be told from somebody's words.
        places = {it for it, some in texts.items() if len(threads[it]) > 1 and len(set(some)) >= UNIQUE * len(some)}
        return {sample: {it: own[it] for it in own if it.steps in places} for sample, own in boxes.items()}

    @cached_property
    def shows_dates(self) -> bool:
        """Whether the rows or the pages have dates that differ from thread to thread."""
        dates = [
            {span.when for span in sample.page.layout.bylines if span.when.has_time or span.spare < 20}
            for sample in self.samples
        ]
        constant = set.intersection(*dates) if self.threads > 1 else set()
        dated = (sample.row.days or own - constant for sample, own in zip(self.samples, dates, strict=True))
        return 2 * sum(map(bool, dated)) > len(self.samples)

    @cached_property
    def _links_by_place(self) -> dict[str, dict[Sample, list[str]]]:
        places: dict[str, dict[Sample, list[str]]] = {}
        for sample in self.samples:
            for piece, form in zip(sample.page.layout.outline.pieces, sample.forms, strict=True):
                if piece.element.link:
                    places.setdefault(piece.element.steps, {}).setdefault(sample, []).append(form)
        return places

    @cached_property
    def _threads_with(self) -> Counter[str]:
        forms: defaultdict[str, set[str]] = defaultdict(set)
        for sample in self.samples:
            forms[sample.thread].update(sample.forms)
        return Counter(form for own in forms.values() for form in own)


def _prose(sample: Sample) -> Iterator[tuple[str, Element]]:
    """The longer texts that a reader sees, apart from links, titles, dates, marked signatures and margins."""
    layout = sample.page.layout
    for number, (piece, form) in enumerate(zip(layout.outline.pieces, sample.forms, strict=True)):
        element = piece.element
        if len(form.encode()) < TELLING or element.link or number in layout.dated_pieces:
            continue
        if not (
            sample.is_title(form)
            or layout.outline.in_margin(element)
            or any(map(_is_no_prose, islice(element.lineage(), 5)))
        ):
            yield form, element


def _is_no_prose(element: Element) -> bool:
    if element.tag in HEADINGS or element.tag in CONTROLS - {"noscript"} or element.tag == "label":
        return True
    is_small = element.last - element.first < 40 and bool(element.attributes)
    return is_hidden(element.attributes) or (
        is_small and is_unseen(element.node, element.attributes, element.get("class"))
    )
