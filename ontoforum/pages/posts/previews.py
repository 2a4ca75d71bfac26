"""Records that look like posts but only point to them: teasers, and the lines of a reply tree."""

from ontoforum.pages.document import letters
from ontoforum.pages.layout.measures import Layout
from ontoforum.pages.layout.name_spans import CLEAR_NAME
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import between
from ontoforum.pages.vocabulary import BUTTONS
from ontoforum.urls.actions import is_action


def share_of_teasers(layout: Layout, records: list[Record]) -> float:
    """A text under a headline that leads to some other page is a preview or a description, not a post."""
    headlines = {label for record in records if (label := _headline(layout, record))}
    return len(headlines) / len(records) if len(headlines) > 1 or len(records) == 1 else 0.0


def _headline(layout: Layout, record: Record) -> str | None:
    body = record.pivot
    is_titled = layout.heading and record.start <= layout.heading.index < body.index
    if is_titled and not all(piece.element.link for piece in layout.outline.pieces[body.first : body.last][:3]):
        return None  # its headline is the page's own
    title = letters(layout.document.heading)[:20]
    for link in between(layout.links, record.start, record.pivot.index + 3):
        label, href = layout.outline.text(link), link.get("href")
        if len(label.encode()) < 14 or (title and title in letters(label)) or href.startswith("#"):
            continue
        if _leads_into(layout, record, href.partition("#")[2]):
            continue  # a post's own subject
        names = layout.names.within(Record(link, link.index, link.end))
        if link.first in layout.dated_pieces or any(name.score > 1.5 for name in names) or label.casefold() in BUTTONS:
            continue
        if "nofollow" not in link.get("rel") and not is_action(layout.document.absolute(href) or ""):
            return label
    return None


def _leads_into(layout: Layout, record: Record, fragment: str) -> bool:
    around = layout.outline.elements[max(record.start - 1, 0) : record.pivot.index] if fragment else ()
    return any(fragment in (it.get("id"), it.get("name")) for it in around)


def are_lines(layout: Layout, records: list[Record]) -> bool:
    """Whether the records only point to messages, as a reply tree's do: each is a subject, a name and a date."""
    title = letters(layout.document.heading)

    def is_line(record: Record) -> bool:
        names = layout.names.within(record)
        best = min(max((name.score for name in names), default=0), CLEAR_NAME - 0.5)
        byline = {name.piece for name in names if name.score >= best and name.score > 0.5}
        said = [
            letters(piece.text)
            for number, piece in enumerate(
                layout.outline.pieces[record.pivot.first : record.pivot.last], record.pivot.first
            )
            if "://" in piece.text or not (piece.element.link or number in layout.dated_pieces or number in byline)
        ]
        return not any(len(text) > 2 and not text.isdigit() and text not in title for text in said)

    sample = records[:12]
    return sum(map(is_line, sample)) > 0.7 * len(sample) and any(it.pivot.last > it.pivot.first for it in sample)
