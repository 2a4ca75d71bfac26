"""What a listing's row says of a thread that is known: whether it has news, and of what kind."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum, auto

from ontoforum.learning.links.listing import Listed
from ontoforum.pages.document import letters
from ontoforum.reconcile.identity import DAY
from ontoforum.urls.normalize import address, locator, skeleton
from ontoforum.urls.states import Problem, State
from ontoforum.urls.targets import ENTRY, Target

NOT_COMPARABLE = ""  # in place of the activity that another board's row has shown
MISJUDGED = (Problem.NO_THREAD, Problem.NOT_FOUND)


class Change(Enum):
    """What a row says of its thread."""

    NEW = auto()
    SEEN = auto()  # in this round already
    SAME = auto()
    NEW_ADDRESS = auto()  # and nothing else, as after a change of URL scheme
    GROWN = auto()  # or at least touched: only its last page is new
    SHRUNK = auto()  # or rearranged: any page may differ
    RETITLED = auto()
    UNKNOWN = auto()  # the row has nothing that would show a reply


WITH_NEWS = (Change.NEW, Change.GROWN, Change.SHRUNK, Change.RETITLED)


def compare(old: Target | None, row: Listed, board: str, in_round: int, may_have_moved_on: bool) -> Change:
    """A round takes time, and the forum `may_have_moved_on` since it last listed the thread."""
    if old is None or old.state is State.UNLISTED:
        return Change.NEW
    if old.listed_round is None and not old.fetched_at and old.problem in MISJUDGED and old.state is not State.PENDING:
        return Change.NEW  # it was tried on the strength of a stray link, perhaps on a bad day
    if old.state is State.SKIPPED and old.board == ENTRY and board != ENTRY and old.problem is not Problem.DUPLICATE:
        return Change.NEW  # it was judged without its board
    # A thread that was reached under another name has no row yet with which to compare.
    has_stand_in = old.problem is Problem.DUPLICATE and old.listed_round is None
    if has_stand_in and not row.messages:
        return Change.GROWN
    has_moved_on = may_have_moved_on and (_has_changed(old, row, board) or _is_retitled(old, row, board))
    if in_round == (old.round if old.listed_round is None else old.listed_round) and not has_moved_on:
        # Another list may have had only its first message.
        return Change.SHRUNK if row.messages and not old.messages and old.shown in (None, 1) else Change.SEEN
    is_back = old.problem is Problem.NOT_FOUND and old.state is State.SKIPPED
    is_reordered = (
        row.messages
        and old.messages
        and [it[0] for it in row.messages[: len(old.messages)]] != [it[0] for it in old.messages]
    )
    if _is_retitled(old, row, board):
        return Change.RETITLED
    if is_back or is_reordered or (row.posts is not None and old.posts is not None and row.posts < old.posts):
        return Change.SHRUNK
    if has_stand_in or _has_changed(old, row, board):
        return Change.GROWN
    if _may_have_changed(old, row):
        return Change.UNKNOWN
    return Change.NEW_ADDRESS if _has_other_shape(old, row) else Change.SAME


def risen(keys: Sequence[str], before: Sequence[str]) -> set[str]:
    """The threads that may have been bumped since the order was `before`: the top one, and those that rose."""
    places = [before.index(key) if key in before else len(before) for key in keys]
    return {*keys[:1], *(key for at, key in enumerate(keys) if places[at] > min(places[at:]) or key not in before)}


def is_another_thread(old: Target, row: Listed, board: str) -> bool:
    """Some forums number the threads of each board apart, or announcements apart from threads."""
    if old.title is None or letters(old.title)[:15] in letters(row.title) or address(old.url) == address(row.url):
        return False
    elsewhere = old.board != board and ENTRY not in (old.board, board)
    return elsewhere or _has_other_shape(old, row)


def _has_other_shape(old: Target, row: Listed) -> bool:
    return old.url != row.url and skeleton(locator(old.url)) != skeleton(locator(row.url))


def tells_of_reply(old: Target, row: Listed) -> bool:
    if old.posts is not None and row.posts is not None:
        return row.posts > old.posts
    return bool(old.latest and row.latest and row.is_dated_exactly and row.latest > old.latest)


def _has_changed(old: Target, row: Listed, board: str) -> bool:
    if old.posts is not None and row.posts is not None and old.posts != row.posts:
        return True
    if old.board == board and old.activity not in (row.activity, NOT_COMPARABLE):
        return True
    shared = min(len(old.latest or ""), len(row.latest or ""))
    return row.is_dated_exactly and (row.latest or "")[:shared] > (old.latest or "")[:shared]


def _is_retitled(old: Target, row: Listed, board: str) -> bool:
    """A listing may cut a title short."""
    return bool(old.fetched_at) and old.board == board and not letters(old.title or "").startswith(letters(row.title))


def _may_have_changed(old: Target, row: Listed) -> bool:
    """Whether a row has nothing that would show a reply since the thread was read."""
    if row.is_dated_exactly or row.posts is not None or not old.fetched_at:
        return False
    if row.latest is None:
        return row.activity is None
    return row.latest[:DAY] >= old.fetched_at[: min(len(row.latest), DAY)]  # its last writer may have written again
