"""Which of a page's short texts may be somebody's name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from urllib.parse import unquote

from ontoforum.pages.attribution import ADDRESS, LONGEST_NAME, STARTS_WITH_BY, name_of
from ontoforum.pages.document import Document, letters
from ontoforum.pages.layout.date_spans import is_other_date
from ontoforum.pages.layout.records import Record
from ontoforum.pages.outline import HEADINGS, Element, is_hidden, span_between
from ontoforum.pages.vocabulary import BUTTONS, BY, BYLINE_FILLER, EDITED, GUESTS, LATEST, RANKS, ROLES
from ontoforum.urls.actions import is_action

PROFILE_URL = re.compile(
    r"profil|member|membre|miembro|mitglied|benutzer|user(?!_?group)|usr|usuario|utente|people|perfil|"
    r"author(?!i[nstz])|account(?!ing|an)|[/?&;]u(?:id)?[/=-]|-u\d|/[@~]|space-uid",
    re.IGNORECASE,
)
NAME_MARKUP = re.compile(
    r"author|(?:user|member|display|screen).?name|poster|nick|creator|(?<![a-z])(?:user|fn|autor|auteur|who)(?![a-z])"
    r"|(?<![\w-])name(?![\w-])",
    re.IGNORECASE,
)
NOT_NAME_MARKUP = re.compile(r"title|rank|role|group|badge|status|count|location|signatur|edit|like|react|quot", re.I)
AFTER_BY = re.compile(rf"(?:^|\W){BY} ?[:：]?$", re.IGNORECASE)
SMALL_WORD = re.compile(f"{BYLINE_FILLER}|edited")
RECIPIENTS = re.compile(r"(?:to|cc|reply-to)\b:?$|(?:to|cc):", re.IGNORECASE)
DRESSING = frozenset(("a", "b", "strong", "i", "em", "u", "font", "span", "bdi"))
CLEAR_NAME = 2.5  # the score of a text that is plainly somebody's name
LONGEST_ASIDE = 8  # texts
HAS_LETTER = re.compile(r"[^\W\d_]")
# Counts, fields, numbers of posts, network addresses, and what a link to a profile says if not the name.
NOT_A_NAME = re.compile(
    r"[\d.,]+[kKmM]? \w+|[^:：]+[:：].*|(?:.* )?#\d+.*|\d+(?:\.[\dx*]+){3}|(?i:.* (?:p(?:ro|er)fil[eo]?|posts)\b.*)"
)
ADMIRERS = re.compile(r"(?<![a-z])(?:likes?|reactions?|thanks|kudos)(?![a-z])|[a-z](?:Like|Reaction|Thank)")


@dataclass(slots=True)
class NameSpan:
    """A text that may be somebody's name, scored by how likely that is."""

    text: str
    element: Element
    place: int
    score: float
    piece: int


class Names:
    """Finds the possible names within a page's records, and judges each text only once."""

    def __init__(self, document: Document, links: list[Element], dated: set[int]) -> None:
        self._document = document
        self._pieces = document.outline.pieces
        self._dated = dated
        self._title = letters(document.heading)
        self._avatars = {link.get("href") for link in links if link.first == link.last and link.children}
        self._judged: dict[int, NameSpan | None] = {}
        self._found: dict[tuple[int, int], list[NameSpan]] = {}

    def within(self, record: Record) -> list[NameSpan]:
        if (span := (record.start, record.end)) not in self._found:
            self._found[span] = list(self.each_within(record))
        return self._found[span]

    def each_within(self, record: Record, least: float = -1.0) -> Iterator[NameSpan]:
        """The possible names in a record that score above `least`, judged only as far as they are taken."""
        judged = self._judged
        for number in span_between(self._pieces, record.start, record.end):
            if number not in judged:
                judged[number] = self._judge(number)
            if (name := judged[number]) and name.score > least:
                yield name

    def _judge(self, number: int) -> NameSpan | None:
        piece = self._pieces[number]
        if len(piece.text) > (LONGEST_NAME * 3 if number in self._dated else LONGEST_NAME + 12):
            return None
        element = piece.element
        if not (element.link or HAS_LETTER.search(piece.text)):
            return None
        text = name_of(piece.text, linked=element.link is not None)
        if not text or text.casefold() in BUTTONS or (len(self._title) > 8 and self._title in letters(text)):
            return None
        if number + 1 in self._dated and SMALL_WORD.fullmatch(text):
            return None
        if not HAS_LETTER.search(text) and not (element.link and len(text) > 3 and text[0] != "#"):
            return None
        href = element.link.get("href") if element.link else ""
        # For guests, a name may lead to the login form.
        if href and not leads_to_profile(href.partition("?")[2]) and is_action(self._document.absolute(href) or ""):
            return None
        if element.link and "tag" in element.link.get("rel").split():
            return None
        score = _name_score(text, element) + self._score_of_surroundings(number, text, href)
        return NameSpan(text, element, piece.place, score, number)

    def _score_of_surroundings(self, number: int, text: str, href: str) -> float:
        piece, dated = self._pieces[number], self._dated
        before = self._pieces[number - 1].text if number else ""
        score = 0.0
        if _ends_in_by(before[-20:]) or (text != piece.text and STARTS_WITH_BY.match(piece.text)):
            score += -2.0 if is_other_date(f"{before} {piece.text}") or LATEST.search(before) else 1.5
            score += 1.8 * (text.casefold() in GUESTS)  # here it is all the name there is, and no label
        elif text != piece.text and (piece.text.rstrip().endswith((":", "：")) or is_other_date(piece.text)):
            score -= 1.5
        elif before.endswith(":") and not href:
            score -= 1.0
        if (number + 1 in dated or number - 1 in dated or number in dated) and not is_other_date(piece.text):
            score += 0.4
        if not href and self._precedes_address(number):
            score += 2.5
        if not href and self._is_called_guest(number):
            score += 1.7
        if number - 1 in dated and self._follows_edit_date(number):
            score -= 3.0
        if href and len(text.split()) < 3:
            dates = [self._pieces[other].element for other in range(number - 2, number + 3) if other in dated]
            shares_line = any(date.depth - date.common_ancestor(piece.element).depth < 3 for date in dates)
            score += 1.2 * (href in self._avatars) + 0.5 * shares_line
        return score

    def _precedes_address(self, number: int) -> bool:
        """The sender of a mail is named before the address."""
        later = self._pieces[number + 1 : number + 2]
        is_header = not any(RECIPIENTS.match(piece.text) for piece in self._pieces[max(number - 1, 0) : number + 1])
        return is_header and any(ADDRESS.fullmatch(piece.text.strip("<>() ")) for piece in later)

    def _is_called_guest(self, number: int) -> bool:
        """A guest's name has no link to show for it, but heads a box in which the word "guest" follows."""
        piece, *later = self._pieces[number : number + 3]
        return any(
            label.text[:14].strip("() ").casefold() in GUESTS
            and piece.element.common_ancestor(label.element).first == number
            for label in later
        )

    def _follows_edit_date(self, number: int) -> bool:
        """Whether the name is an editor's, in a small box that starts with the date of editing."""
        box = self._pieces[number].element.common_ancestor(self._pieces[number - 1].element)
        opening = self._pieces[box.first].text
        return number - box.first <= 2 and box.last - box.first <= 8 and EDITED.begin(opening)


@lru_cache(maxsize=4096)
def _markup_signs(names: str) -> tuple[bool, bool]:
    return bool(NOT_NAME_MARKUP.search(names)), bool(NAME_MARKUP.search(names))


@lru_cache(maxsize=4096)
def _lists_admirers(classes: str) -> bool:
    """Whether the element's first class says that it names those who liked a post. Later ones may be a member's."""
    return ADMIRERS.search(classes.partition(" ")[0]) is not None


@lru_cache(maxsize=4096)
def leads_to_profile(href: str) -> bool:
    return PROFILE_URL.search(href) is not None


@lru_cache(maxsize=4096)
def _ends_in_by(text: str) -> bool:
    return AFTER_BY.search(text) is not None


def _name_score(text: str, element: Element) -> float:
    score = 0.0
    if link := element.link:
        href = link.get("href")
        if not href.startswith(("#", "javascript")):
            score += 0.6 + 1.6 * leads_to_profile(href) + 1.2 * ("author" in link.get("rel"))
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
        if distance <= 2 and part.last - part.first <= LONGEST_ASIDE and _lists_admirers(part.get("class")):
            return -3.0
        if part.attributes and not marked:
            speaks_against, speaks_for = _markup_signs(part.names)
            if distance <= 1 and speaks_against:
                score, marked = score - 0.8, True
            elif speaks_for:
                score, marked = score + (2.0, 1.6, 1.0, 0.6)[distance], True
    score += 0.8 * emphasised
    if (
        text.casefold().strip("[] ") in ROLES
        or text.casefold().endswith(RANKS)
        or NOT_A_NAME.fullmatch(text)
        or text.isdigit()
    ):
        score -= 2.5
    score -= 1.2 * (text.casefold() in GUESTS) + 1.2 * bool(ADDRESS.fullmatch(text))
    if len(text) == 1:
        score -= 2.5  # the initial that stands in for a picture
    return score - 0.7 * max(len(text.split()) - 3, 0)
