"""Signatures that no markup gives away: the same closing lines under most of an author's posts.

Each verdict depends on which posts were seen, and not on their order.
"""

from collections import Counter, OrderedDict, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from ontoforum.pages.content.lines import Line
from ontoforum.pages.content.text import SIGNATURE_RULE, closing_marks, last_rule

SHORTEST = 15  # bytes, which suits dense scripts too; "Thanks, Ann" may well be typed twice
LONGEST_LINE = 400
MOST_LINES = 8
MOST_ENDINGS = 30  # an author with more has no signature
POSTS_TO_JUDGE = 3
SIGNED_SHARE = 2 / 3
AUTHORS_REMEMBERED = 20_000
# Where the software appends signatures, many regulars have one. Elsewhere the few repeated endings are typed.
SIGNERS_SHARE = 0.1
REGULARS_TO_JUDGE = 30
RULED_SHARE = 0.03
POSTS_TO_JUDGE_RULES = 300
SIGNERS_OF_A_MARK = 3
AUTHORS_OF_A_MARK = 2000
STEADY_SHARE = 0.75  # of the authors who have a mark in several posts

_Words = tuple[int, bool]  # their hash, and whether they are long enough for a signature


@dataclass(slots=True)
class _Ending:
    """The lines, last first, that all of an author's posts with one last line end in."""

    lines: list[str]
    posts: int = 0


@dataclass(slots=True)
class _Author:
    """How one author's posts end."""

    posts: set[int] = field(default_factory=set)  # hashes, since a post may be seen twice
    endings: dict[str, _Ending] = field(default_factory=dict)
    is_varied: bool = False


@dataclass(slots=True)
class _Marked:
    """One author's posts with one mark, by their hashes, and what stands under it."""

    posts: set[int] = field(default_factory=set)
    words: Counter[_Words] = field(default_factory=Counter)


class Marks:
    """Tells which marks set signatures off: under those, each author keeps repeating words of their own."""

    def __init__(self) -> None:
        self._seen: defaultdict[str, dict[str, _Marked]] = defaultdict(dict)  # by mark and author
        # The same for those who have the mark twice: the words that they keep repeating under it, if any.
        self._steady: defaultdict[str, dict[str, _Words | None]] = defaultdict(dict)

    def observe(self, author: str | None, lines: Sequence[Line]) -> list[str]:
        """Take note of a post. Returns its marks."""
        marks = closing_marks(lines)
        if not (marks and author):
            return list(marks)
        post = hash(tuple(line.text for line in lines))
        for mark, start in marks.items():
            if author not in (authors := self._seen[mark]) and len(authors) >= AUTHORS_OF_A_MARK:
                continue
            seen = authors.setdefault(author, _Marked())
            if post in seen.posts or len(seen.words) > MOST_ENDINGS:
                continue
            ending = "\n".join(line.text for line in lines[start:])
            seen.posts.add(post)
            seen.words[hash(ending), _is_long(ending)] += 1
            if len(seen.posts) > 1:
                usual, posts = seen.words.most_common(1)[0]
                is_steady = posts >= SIGNED_SHARE * len(seen.posts) and len(seen.words) <= MOST_ENDINGS
                self._steady[mark][author] = usual if is_steady else None
        return list(marks)

    def known(self) -> frozenset[str]:
        return frozenset(mark for mark in self._steady if self._is_signed(mark))

    def is_open(self, mark: str) -> bool:
        return len(self._steady[mark]) < 2 * SIGNERS_OF_A_MARK

    def _is_signed(self, mark: str) -> bool:
        endings = [ending for ending in self._steady[mark].values() if ending]
        # The same words under different names are a label or a greeting.
        own = {ending for ending in endings if ending[1]}
        return len(own) >= SIGNERS_OF_A_MARK and len(endings) >= STEADY_SHARE * len(self._steady[mark])


class Signatures:
    """Collects how each author's posts end, and tells which endings are signatures."""

    def __init__(self) -> None:
        self._authors: OrderedDict[str, _Author] = OrderedDict()
        self._repeated: dict[str, list[str]] = {}
        self._regulars: set[str] = set()
        self._may_be_custom = True
        self._posts = 0
        self._ruled: Counter[str] = Counter()
        self._ruled_authors: defaultdict[str, set[str | None]] = defaultdict(set)

    def observe(self, author: str | None, lines: Sequence[Line]) -> None:
        self._posts += 1
        if (place := last_rule(lines)) is not None:
            self._ruled[lines[place].text] += 1
            self._ruled_authors[lines[place].text].add(author)
        if author is None or not lines:
            return
        state = self._authors.setdefault(author, _Author())
        self._authors.move_to_end(author)
        if len(self._authors) > AUTHORS_REMEMBERED:
            self._authors.popitem(last=False)
        if state.is_varied or (mark := hash(tuple(line.text for line in lines))) in state.posts:
            return
        state.posts.add(mark)
        closing = takewhile(lambda line: 0 < len(line.text) < LONGEST_LINE and not line.is_code, lines[:0:-1])
        # What stands above a rule is typed, however regularly.
        most = min(MOST_LINES, len(lines) - (place or 0))
        if ending := [line.text for line in closing][:most]:
            shared = state.endings.setdefault(ending[0], _Ending(ending))
            shared.lines = [line for line, _ in takewhile(_are_equal, zip(shared.lines, ending, strict=False))]
            shared.posts += 1
        if len(state.posts) >= POSTS_TO_JUDGE:
            self._regulars.add(author)
        if len(state.endings) > MOST_ENDINGS:
            state = self._authors[author] = _Author(is_varied=True)
        if repeated := _repeated_endings(state):
            self._repeated[author] = repeated
        else:
            self._repeated.pop(author, None)

    def known(self) -> dict[str, list[str]]:
        """The signatures, by author. One under a rule needs no other author's as evidence."""
        signers, needed = self._signers(), max(2, SIGNERS_SHARE * len(self._regulars))
        is_custom, self._may_be_custom = signers >= needed, signers >= needed / 2
        found = {
            author: [it for it in endings if is_custom or _is_ruled(it)] for author, endings in self._repeated.items()
        }
        return {author: endings for author, endings in found.items() if endings}

    def rules(self) -> frozenset[str]:
        """The lines that stand above the end of so many posts that they must be the forum's rule above signatures."""
        return frozenset(
            rule
            for rule, posts in self._ruled.items()
            if posts >= RULED_SHARE * self._posts
            and (len(self._ruled_authors[rule]) > 1 or self._posts < REGULARS_TO_JUDGE)
        )

    def is_open(self, author: str | None) -> bool:
        """Whether more posts may well change the verdict on this author's last lines."""
        if len(self._regulars) < REGULARS_TO_JUDGE:
            return author not in self._regulars or author in self._repeated
        return self._may_be_custom and author not in self._regulars

    def is_rule_open(self, rule: str) -> bool:
        share = self._ruled[rule] / max(self._posts, 1)
        return self._posts < POSTS_TO_JUDGE_RULES or RULED_SHARE / 3 < share < 3 * RULED_SHARE

    def _signers(self) -> int:
        """How many regulars have a repeated ending with no rule above it."""
        return sum(not all(map(_is_ruled, self._repeated[name])) for name in self._repeated.keys() & self._regulars)


def _repeated_endings(author: _Author) -> list[str]:
    found = {
        closing: ending.posts
        for ending in author.endings.values()
        if ending.posts >= max(min(POSTS_TO_JUDGE, len(author.posts)), 2)
        if _is_long(closing := "\n".join(reversed(ending.lines)))
    }
    return sorted(found) if sum(found.values()) >= SIGNED_SHARE * len(author.posts) else []


def _is_ruled(closing: str) -> bool:
    return SIGNATURE_RULE.fullmatch(closing.partition("\n")[0]) is not None


def _is_long(closing: str) -> bool:
    return len(closing.encode(errors="replace")) >= SHORTEST * (1 if closing.isascii() else 1.5)


def _are_equal(pair: tuple[str, str]) -> bool:
    return pair[0] == pair[1]
