"""Unlearning what has proved wrong about a forum's boards, and repairing what was stored by it."""

from __future__ import annotations

import re
from collections import defaultdict

from ontoforum.crawling.engine.health import is_about
from ontoforum.crawling.forum.boards import Boards
from ontoforum.crawling.forum.context import Context
from ontoforum.learning.itf.patterns import Rule
from ontoforum.learning.links.page_flipping import steps_from
from ontoforum.pages.links.pagination import is_pager_label
from ontoforum.pages.page import Page
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import urls
from ontoforum.urls.normalize import shape_of
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

THREADS_TO_JUDGE = 3  # that name another board than the one that lists them
LISTINGS_TO_JUDGE = 2  # with only other boards' threads
EMPTY_TO_JUDGE = 12
RANGE = re.compile(r"[\d\W]+")


def unlearn_pager(context: Context, board: Target, page: Page) -> Changes | None:
    """A "board" that is called by a number, and bears its parent's name, is a later page of that parent."""
    parent, title = context.boards.get(board.board or ENTRY), board.title or ""
    if not parent or not (is_pager_label(title) or RANGE.fullmatch(title)) or context.profile.edited:
        return None
    is_its_page = steps_from(parent.url, board.url) and context.flipper.belongs(board.url, parent.url, page, "index")
    if not (is_its_page and is_about(page, parent.title)):
        return None
    changes = context.changes()
    rule = context.patterns.rule_for(board.url, "index")
    _drop_rule(context, changes, None if rule is context.patterns.rule_for(parent.url, "index") else rule, [board])
    return changes


def relearn_as_threads(context: Context, board: Target) -> None:
    """A "board" has turned out to be a thread, and so are the others in its list whose URLs are built alike."""
    patterns, shape = context.patterns, shape_of(board.url)
    siblings = [
        it.url
        for it in context.boards.values()
        if it.board == board.board and not it.shown and shape_of(it.url) == shape
    ]
    rule = patterns.rule_for(board.url, "index")
    if (
        rule
        and not any(it.shown and patterns.rule_for(it.url, "index") is rule for it in context.boards.values())
        and not any(
            it.key == board.board and patterns.rule_for(it.url, "index") is rule for it in context.boards.values()
        )
    ):
        patterns.pages["index"].remove(rule)
    patterns.learn("thread", siblings)
    patterns.narrow("index", siblings)


def unlearn_false_boards(context: Context, boards: Boards, is_final: bool = False) -> Changes:
    """Drop each rule whose pages are no boards: those of tags or members list others' threads, or none at all."""
    changes = context.changes()
    by_rule: defaultdict[str, list[Target]] = defaultdict(list)
    for board in context.boards.values():
        rule = context.patterns.rule_for(board.url, "index")
        if rule and board.key != ENTRY and board.problem is not Problem.NO_BOARD:
            by_rule[rule.regex].append(board)
    if context.profile.edited:
        return changes
    with context.store.reading() as connection:
        owners = set(urls.boards_of_threads(connection, context.forum_id))
    parents = {board.board for board in context.boards.values() if board.counts}
    for some in by_rule.values():
        keys = {board.key for board in some}
        if keys & boards.in_trails or any(
            it.board in keys and it.key in owners - keys for it in context.boards.values()
        ):
            continue
        read = [board for board in some if board.state is State.FETCHED]
        is_disowned = context.round == 1 and sum(boards.disowned[key] for key in keys) >= THREADS_TO_JUDGE
        is_disowned &= not any(board.threads and board.posts for board in some)  # a tag has one count at most
        is_repetition = is_final and len(by_rule) > 1 and sum(bool(board.shown) for board in read) >= LISTINGS_TO_JUDGE
        is_empty = sum(it.key not in parents for it in read) >= EMPTY_TO_JUDGE and not any(it.shown for it in read)
        is_empty &= bool(owners - {ENTRY}) or not any(board.counts for board in some)
        if is_disowned or (not keys & owners and (is_repetition or is_empty)):
            _drop_rule(context, changes, context.patterns.rule_for(some[0].url, "index"), some)
    return changes


def _drop_rule(context: Context, changes: Changes, rule: Rule | None, known: list[Target]) -> None:
    """Its boards' threads go to their parents, which are read again to their ends."""
    patterns = context.patterns
    boards = [
        it
        for it in context.boards.values()
        if it.key != ENTRY and (it in known or (rule and patterns.rule_for(it.url, "index") is rule))
    ]
    if rule:
        patterns.pages["index"].remove(rule)
        context.profile.ignored.append(f"{rule.regex} as boards")
    for board in boards:
        parent = context.boards.get(board.board or ENTRY) or context.boards[ENTRY]
        with context.store.writing() as connection:
            moved = urls.move_threads(connection, context.forum_id, board.key, parent.key)
            corrections.set_board(connection, context.forum_id, board.key, parent.key, context.board_name(parent.key))
        for page in context.pages_of("index", board.key):
            page.skip(Problem.NO_BOARD)
            changes.targets.append(page)
        if moved or known == [board]:
            for page in context.pages_of("index", parent.key):
                if page.state is State.FETCHED:
                    context.queue(changes, page, Purpose.REPAIR)
    context.note_profile(changes)
