"""Reading a forum's thread pages: by its template where that fits, and by analysis while it is learned or in doubt."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Sequence

from ontoforum.learning.profile import Profile
from ontoforum.learning.template.induction import induce
from ontoforum.pages.dates import DateText, settle_order
from ontoforum.pages.document import letters, text_of
from ontoforum.pages.language import detect_language
from ontoforum.pages.layout.measures import DIGITS
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import Post, PostParts, read_posts, written_dates

SAMPLES_KEPT = 10
CONVERSATIONS_NEEDED = 3  # pages with several posts: one post alone does not show what repeats
CHECK_EVERY = 100
DATES_KEPT = 200
FREE_OPINIONS = 6  # for each kind of doubt; after that, analysis has to earn its turns by finding something
MOST_INDUCTIONS = 6
SHORT_TEXT = 15  # letters, which any page may have by chance
COMMENT_BOXES = ':is(div, li, article, td, span, p):is([class*="comment" i], [class*="repl" i], [class*="answer" i])'


class Extractor:
    """Reads posts from thread pages, and learns and checks the template as it goes."""

    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.ready = profile.template is not None
        self.misfits = 0
        self._samples: deque[Page] = deque(maxlen=SAMPLES_KEPT)
        self._dates: deque[DateText] = deque(maxlen=DATES_KEPT)
        self._pages_read = 0
        self.inductions = 0  # after the first
        self._doubts: Counter[Hashable] = Counter()
        self._credit: Counter[Hashable] = Counter()  # by kind of doubt: what its second opinions have earned or cost
        self._known_markup: set[str] = set()

    def study(self, page: Page) -> None:
        """Take a thread page as an example. Until `ready`, pages should wait to be read."""
        if _shows_posts(page):
            self._samples.append(page)
            self._known_markup |= _comment_markup(page)
            self.note_dates(written_dates(page.post_parts), page.document.language)
        conversations = sum(len(sample.post_parts) > 1 for sample in self._samples)
        if (conversations >= CONVERSATIONS_NEEDED and len(self._samples) > CONVERSATIONS_NEEDED) or len(
            self._samples
        ) == SAMPLES_KEPT:
            self.conclude()

    def conclude(self) -> None:
        """Learn from the examples so far, however few."""
        if self.ready or not self._samples:
            return
        self.ready = True
        self.profile.template = induce(self._samples)
        if self.profile.language is None:
            text = " ".join(part.body.text()[:1000] for page in self._samples for part in page.post_parts)
            self.profile.language = detect_language(text[:8000], self._samples[0].document.language)

    def locate(self, page: Page) -> list[PostParts]:
        """What the template finds."""
        return self.profile.template.locate(page.document) if self.profile.template else []

    def read(self, page: Page, parts: list[PostParts], expected: int = 1) -> list[Post]:
        """`parts` are the template's finds, and `expected` is how many posts the listing promises at least."""
        self._pages_read += 1
        if not parts:
            parts = self._second_opinion(page, parts)
        elif not self.profile.edited and (doubts := self._doubts_worth_asking(page, parts, expected)):
            before, parts = _completeness(parts), self._second_opinion(page, parts)
            for doubt in doubts:
                self._credit[doubt] += FREE_OPINIONS if _completeness(parts) > before else -1
        self.note_dates(written_dates(parts), page.document.language)
        return read_posts(page.document, parts, self.profile.date_order, self.profile.language)

    def note_dates(self, dates: Iterable[DateText], language: str | None) -> None:
        """The order of day and month is settled once, for the whole forum."""
        if self.profile.date_order is None and (numeric := [date for date in dates if date.orders]):
            self._dates.extend(numeric)
            self.profile.date_order = settle_order(self._dates, language)

    def _doubts_worth_asking(self, page: Page, parts: Sequence[PostParts], expected: int) -> list[Hashable]:
        """Why the template's finds may be incomplete. A doubt that keeps proving idle is raised ever more rarely."""
        template = self.profile.template
        assert template is not None
        # Each post has an anchor, so one that is left over may be that of a post which the template has missed.
        spare = max(template.count_anchors(page.document) - len(parts), 0)
        markup = _comment_markup(page) - self._known_markup
        self._known_markup |= markup
        signs = {
            ("spare anchors", min(spare, 3)): spare,
            "no author": template.finders["author"] and not all(part.author for part in parts),
            "no date": template.finders["date"] and not all(part.when for part in parts),
            "too few": len(parts) < expected,
            "new markup": markup,
            "first replies": len(parts) > 1 and self._samples and all(len(it.post_parts) < 2 for it in self._samples),
        }
        doubts: list[Hashable] = [doubt for doubt, sign in signs.items() if sign]
        self._doubts.update(doubts)
        worth = [it for it in doubts if self._credit[it] > -FREE_OPINIONS or self._doubts[it].bit_count() == 1]
        return worth or (["routine"] if self._pages_read % CHECK_EVERY == 0 else [])

    def _second_opinion(self, page: Page, parts: list[PostParts]) -> list[PostParts]:
        if not _shows_posts(page) or (not parts and page.chances["thread"] < 0.3):
            return parts
        analysed = self._without_footers(page, {part.body.mem_id for part in parts})
        if _summary(parts) == _summary(analysed):
            return parts
        self.misfits += 1
        # Learning again is costly, and changes nothing where it is analysis that errs. So do it ever more rarely.
        is_due = self.misfits.bit_count() == 1 or (
            self.inductions < MOST_INDUCTIONS / 2 and _completeness(analysed) > _completeness(parts)
        )
        if not self.profile.edited and is_due and (self.inductions < MOST_INDUCTIONS or not parts):
            self.inductions += 1
            self._samples.append(page)
            template = induce(self._samples) if len(self._samples) > 1 or not parts else None
            if template:
                self.profile.template, parts = template, template.locate(page.document)
        if _completeness(analysed) > _completeness(parts) and _covers(analysed, parts):
            return analysed
        _fill_bylines(parts, analysed)
        return parts

    def _without_footers(self, page: Page, found: set[int]) -> list[PostParts]:
        """The analysed posts, less the new ones whose words most threads have. A footer can look like a post."""
        if all(part.body.mem_id in found for part in page.post_parts):
            return page.post_parts
        heading = page.document.heading
        others = [_words(it.document.visible_text) for it in self._samples if it.document.heading != heading]

        def is_footer(part: PostParts) -> bool:
            words = _words(text_of(part.body))
            return len(words) > SHORT_TEXT and sum(words in other for other in others) > max(len(others) / 2, 1)

        return [part for part in page.post_parts if part.body.mem_id in found or not is_footer(part)]


def _words(text: str) -> str:
    return DIGITS.sub("", letters(text))


def _shows_posts(page: Page) -> bool:
    return any(part.author or part.when for part in page.post_parts) or (
        bool(page.post_parts) and page.kind == "thread"
    )


def _comment_markup(page: Page) -> set[str]:
    """The classes that speak of comments, which may be in markup of their own that few pages have."""
    values = {node.attrs["class"] or "" for node in page.document.tree.css(COMMENT_BOXES)}
    return {DIGITS.sub("", name) for value in values for name in value.split()[:1]}


def _summary(parts: Sequence[PostParts]) -> list[Hashable]:
    return [(part.body.mem_id, part.author, part.when and part.when.text) for part in parts]


def _completeness(parts: Sequence[PostParts]) -> int:
    return sum(1 + bool(part.author) + bool(part.when) for part in parts)


def _fill_bylines(parts: Sequence[PostParts], analysed: Sequence[PostParts]) -> None:
    """Analysis may have taken a box around a post's text, or one within it, and still have found its byline."""
    texts = Counter(text_of(part.body) for part in parts)
    by_text = {text_of(other.body): other for other in analysed}
    for place, part in enumerate(parts):
        text = text_of(part.body)
        # Posts with the same words can be told apart only by their place.
        other = analysed[place] if len(parts) == len(analysed) else by_text.get(text) if texts[text] == 1 else None
        # Analysis that has missed some posts may have given this one the byline of another.
        is_anothers = (
            len(analysed) < len(parts) and other and any(it.author == other.author for it in parts if it is not part)
        )
        if other and text_of(other.body) == text and not is_anothers:
            part.author, part.when = part.author or other.author, part.when or other.when


def _covers(analysed: Sequence[PostParts], parts: Sequence[PostParts]) -> bool:
    """Analysis may add to what the template found, but not replace it."""
    return {part.body.mem_id for part in parts} <= {part.body.mem_id for part in analysed}
