"""Joining messages into threads, where a listing gives each message a line and a page of its own."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from ontoforum.pages.document import letters
from ontoforum.pages.links.titles import Link

LISTS = re.compile(r"/(?:ul|ol|dl)(?:/(?:li|dd))?(?=[/#]|$)")
REPLY_MARKS = re.compile(r"(?:^|(?<=\] ))(?:(?:re|aw|sv|odp|ynt|отв|回复|答复)(?:\[\d+\]|\^\d+)? ?[:：]\s*)+", re.I)
LEAST_REPLIES = 0.25  # as a share of a flat list, to take it for one of messages


@dataclass(slots=True)
class Tree:
    """A thread's messages in reading order, each with the place, from 1, of the one that it answers."""

    messages: list[tuple[Link, int | None]] = field(default_factory=list)

    @property
    def root(self) -> Link:
        return self.messages[0][0]


def flattened(place: str) -> str:
    """A place without its lists, so that the lines of a tree have the same at any depth."""
    return LISTS.sub("", place)


def find_trees(links: Sequence[Link]) -> list[Tree]:
    """The threads of these lines, by their indentation or else their subjects. None if the lines are threads."""
    return _by_nesting(links) or _by_subject(links)


def are_messages(links: Sequence[Link]) -> bool:
    """Whether so many lines share their subjects that they are single messages, and no threads."""
    return len(links) - len({_subject(link) for link in links}) >= max(LEAST_REPLIES * len(links), 2)


def is_nested(trees: Sequence[Tree]) -> bool:
    """Whether they come from the lines' indentation, which says what each answers."""
    return any(parent for tree in trees for _, parent in tree.messages)


def _by_nesting(links: Sequence[Link]) -> list[Tree]:
    trees: list[Tree] = []
    above: list[tuple[Link, int, int]] = []  # the open lines, each with its depth and its place in the tree
    for link in links:
        depth = len(LISTS.findall(link.place))
        while above and not (above[-1][1] < depth and _is_in_list_of(link, above[-1][0])):
            above.pop()
        if not above:
            trees.append(Tree())
        trees[-1].messages.append((link, above[-1][2] if above else None))
        above.append((link, depth, len(trees[-1].messages)))
    return trees if len(trees) < len(links) else []


def _is_in_list_of(link: Link, parent: Link) -> bool:
    own = next((part for part in parent.element.lineage() if part.tag in ("ul", "ol", "dl")), None)
    return own is not None and own.holds(link.element)


def _by_subject(links: Sequence[Link]) -> list[Tree]:
    if sum(map(_is_reply, links)) < max(LEAST_REPLIES * len(links), 2):
        return []
    subjects: defaultdict[str, list[Link]] = defaultdict(list)
    for link in links:
        subjects[_subject(link)].append(link)
    is_newest_first = sum(_is_reply(same[0]) - _is_reply(same[-1]) for same in subjects.values()) > 0
    trees: list[Tree] = []
    for same in subjects.values():
        for place, link in enumerate(same[::-1] if is_newest_first else same):
            if not (place and _is_reply(link)):
                trees.append(Tree())
            trees[-1].messages.append((link, None))
    return trees if len(trees) < len(links) else []


def _subject(link: Link) -> str:
    return letters(REPLY_MARKS.sub("", link.label))


def _is_reply(link: Link) -> bool:
    return REPLY_MARKS.search(link.label) is not None
