"""The tree of a forum's boards: meeting them, placing them, and knowing which need no request in an update."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import UTC, datetime

from ontoforum.coverage.accounts import WITH_SUB_BOARDS
from ontoforum.coverage.counts import Meaning
from ontoforum.crawling.engine.fetcher import LearningFetcher
from ontoforum.crawling.run.facts import Run
from ontoforum.crawling.run.targets import Targets
from ontoforum.learning.links.learner import LinkLearner
from ontoforum.learning.links.listing import Listed, Listing
from ontoforum.learning.links.trails import crumbs_below_entry
from ontoforum.pages.document import letters
from ontoforum.pages.page import Page
from ontoforum.store import corrections
from ontoforum.store.changes import Changes
from ontoforum.store.content import urls
from ontoforum.urls.normalize import address, locator
from ontoforum.urls.states import Problem, Purpose, State
from ontoforum.urls.targets import ENTRY, Target

COUNTS_IN_LABEL = re.compile(r"\s*\([\d\s,./]+\)$")
POST_COUNTS = ("posts", "replies")


class Boards:
    """Keeps the crawl's boards, and queues those that this round has to read."""

    def __init__(self, run: Run, targets: Targets, fetcher: LearningFetcher, learner: LinkLearner) -> None:
        self._run, self._targets, self._fetcher, self._learner = run, targets, fetcher, learner
        self._by_address = {address(board.url): board for board in self._targets.boards.values()}
        self._quiet: set[Target] = set()
        self._meanings: dict[str, list[Meaning]] = {}  # of the rows' counts
        self._on_entry: set[Target] = set()
        self._rules = list(self._run.patterns.pages["index"])  # by which the boards were met

    def look_again(self) -> None:
        """The listings are about to be read once more in this round, so no board counts as unchanged yet."""
        self._quiet.clear()

    def known(self, url: str) -> Target | None:
        if len(self._by_address) < len(self._targets.boards):
            self._by_address |= {address(board.url): board for board in self._targets.boards.values()}
        return self._targets.boards.get(self._run.patterns.key(url, "index")) or self._by_address.get(address(url))

    def add(
        self,
        changes: Changes,
        url: str,
        title: str,
        parent: str | None,
        rank: float = 0.0,
        objection: Problem | None = None,
    ) -> Target:
        """Queue a board, unless this round has done so or has found it unchanged."""
        if not (board := self.known(url)):
            board = Target("index", self._run.patterns.key(url, "index"), 1, url, board=parent, rank=rank)
            board.title = COUNTS_IN_LABEL.sub("", title)
            self._by_address[address(url)] = board
            self._targets.meet_board(board)
        is_waiting = (
            board.state is State.FAILED and not board.is_due(self._run.round) and self._run.options.refresh != "all"
        )
        if board.state is State.PENDING and board.round == self._run.round:
            board.problem = board.problem and objection
        elif board in self._quiet or is_waiting:
            pass
        elif board.round < self._run.round or (board.problem is Problem.BELOW_AVERAGE and not objection):
            board.url = url
            self._targets.queue(changes, board, Purpose.UPDATE if board.fetched_at else Purpose.NEW, objection)
        return board

    def named(self, changes: Changes, name: str) -> Target:
        """The board that a thread names without linking to it."""
        board = next(
            (it for it in self._targets.boards.values() if it.key and letters(it.title or "") == letters(name)), None
        )
        if board is None:
            board = Target("index", f"name:{name}", 1, "", title=name, board=ENTRY, round=self._run.round)
            board.skip(Problem.NO_LISTING)
            self._targets.meet_board(board)
            changes.targets.append(board)
        return board

    def add_listed(
        self, changes: Changes, source: Target, listing: Listing, ranks: dict[Listed, float], objection: Problem | None
    ) -> None:
        """Take in the boards that a listing has as rows, or mentions."""
        # A list that has this very board in it is a menu, and not its sub-boards.
        is_menu = source.key != ENTRY and any(row.key == source.key for row in listing.boards)
        above = {address(url) for _, url in source.breadcrumbs or ()} | {address(self._run.profile.entry)}
        rows = [
            it
            for it in listing.boards + listing.other_boards
            if it.key != source.key and address(it.url) != address(self._run.profile.entry)
        ]
        self._note_quiet([row for row in rows if row.is_row and not is_menu])
        for row in rows:
            is_child = row.is_row and not is_menu and address(row.url) not in above
            parent = row.within or (source.key if is_child else None)
            board = None if row.is_row else self._left_to_parent(row)
            board = board or self.add(changes, row.url, row.title, parent, ranks.get(row, 0.0), objection)
            if row.is_row and (is_child or board.listed_round is None):
                board.title = COUNTS_IN_LABEL.sub("", row.title)
                if board.board in (None, ENTRY) and not self.is_above(board.key, parent):
                    board.board = parent
                if row.counts or row.latest or board.listed_round != self._run.round:
                    self._describe(changes, board, row, source)
                self._targets.meet_board(board)
            if row.is_row or board.listed_round != self._run.round:
                board.listed_round = self._run.round
                changes.targets.append(board)

    def place(self, board: Target, page: Page) -> None:
        """A board's own breadcrumbs say best where it belongs."""
        crumbs = [
            it
            for it in crumbs_below_entry(self._run.profile, page)
            if self._run.patterns.key(it.url, "index") != board.key
        ]
        # Some themes draw a board's sub-boards as they would draw a trail.
        crumbs = [
            it
            for it in crumbs
            if not (
                (known := self.known(it.url))
                and known.board == board.key
                and known.listed_round is not None
                and known.counts
            )
        ]
        board.breadcrumbs = [[crumb.label, crumb.url] for crumb in crumbs]
        parent = next(filter(None, (self.known(crumb.url) for crumb in reversed(crumbs))), None)
        if parent and parent is not board and not self.is_above(board.key, parent.key):
            board.board = parent.key

    def by_trail(self, changes: Changes, thread: Target, url: str, label: str) -> str:
        """The key of a thread's board, given the last board in its breadcrumbs."""
        named, listed = self.add(changes, url, label, None), self._targets.boards.get(thread.board or ENTRY)
        board = listed if listed and listed.key != ENTRY and self._is_sub_board(listed, named) else named
        # Only what is learned in this round can be withdrawn, and a tag has one count at most.
        is_in_doubt = listed and self._run.round == 1 and not ((listed.threads and listed.posts) or thread.is_pinned)
        self._learner.note_trail(board.url, thread.url, names_it=True)
        if listed and listed is not board and listed.key != ENTRY and is_in_doubt:
            self._learner.note_trail(listed.url, thread.url, names_it=False)
        return board.key

    def _is_sub_board(self, board: Target, parent: Target) -> bool:
        """A trail may stop at a board's parent. The pages of tags are found below a board too, but are built apart."""
        patterns = self._run.patterns
        is_alike = patterns.rule_for(board.url, "index") is patterns.rule_for(parent.url, "index")
        names_it = any(self.known(url) is parent for _, url in board.breadcrumbs or ())
        return names_it or (is_alike and self.is_above(parent.key, board.key))

    def follow_rules(self) -> Changes:
        """Drop the boards whose regex the learner has withdrawn, and take back those whose regex has returned."""
        changes = self._run.changes()
        before, self._rules = self._rules, list(self._run.patterns.pages["index"])
        for board in list(self._targets.boards.values()) if before != self._rules else ():
            had, has = (any(it.match(locator(board.url)) for it in rules) for rules in (before, self._rules))
            if had and not has and board.key != ENTRY:
                self.drop(changes, board)
            elif has and not had and board.problem is Problem.NO_BOARD:
                self._targets.queue(changes, board)
        return changes

    def drop(self, changes: Changes, board: Target) -> None:
        """It is no board. Its threads go to its parent, which is read again from the cache."""
        parent = self._targets.boards.get(board.board or ENTRY) or self._targets.boards[ENTRY]
        with self._run.store.writing() as connection:
            urls.move_threads(connection, self._run.forum_id, board.key, parent.key)
            corrections.set_board(
                connection, self._run.forum_id, board.key, parent.key, self._targets.board_name(parent.key)
            )
        for page in {board, *self._targets.pages_of("index", board.key)}:
            page.skip(Problem.NO_BOARD)
            page.round = self._run.round
            changes.targets.append(page)
        for page in self._targets.pages_of("index", parent.key):
            if page.state is State.FETCHED:
                self._targets.queue(changes, page, Purpose.REPAIR)

    def is_dropped(self, page: Target) -> bool:
        """Whether this is a page of a listing that has turned out to be no board."""
        board = self._targets.boards.get(page.key) if page.kind == "index" else None
        return board is not None and board.problem is Problem.NO_BOARD

    def is_above(self, key: str, other: str | None) -> bool:
        """Whether the other is this board, or is somewhere below it."""
        return key in self._lineage(other)

    def _lineage(self, key: str | None) -> Iterator[str]:
        seen = set()
        while key is not None and key not in seen:
            seen.add(key)
            yield key
            key = self._targets.boards[key].board if key in self._targets.boards else None

    def _left_to_parent(self, mention: Listed) -> Target | None:
        """The board, if its parent's page has a row for it, which tells whether it needs a request."""
        board = self.known(mention.url)
        parent = self._targets.boards.get(board.board) if board and board.board and board.counts else None
        is_due = parent is not None and parent.state is State.PENDING and self._targets.scope.covers(parent.key)
        return (
            board if board and is_due and self._run.options.refresh != "all" and self._was_read_lately(board) else None
        )

    def _describe(self, changes: Changes, board: Target, row: Listed, source: Target) -> None:
        """Remember a board's row. The entry's stands, as a category's page may draw it differently."""
        if source.key == ENTRY and (row.counts or row.latest):
            self._on_entry.add(board)
        elif board in self._on_entry:
            return
        self._note_news(changes, board, row)
        board.threads, board.posts, board.latest = row.threads, row.posts, row.latest
        board.counts, board.activity = row.counts, row.activity

    def _note_quiet(self, rows: list[Listed]) -> None:
        """Find the boards whose rows show that nothing in or below them has changed since they were read."""
        if self._run.options.refresh == "all":
            return
        pairs = [(board, row) for row in rows if (board := self.known(row.url))]
        shown = {board for board, _ in pairs}
        children: dict[str | None, list[Target]] = {}
        for board in self._targets.boards.values() if pairs else ():
            children.setdefault(board.board, []).append(board)
        for board, row in pairs:
            is_repeat = board.problem is Problem.DUPLICATE and board.counts == row.counts
            if is_repeat and shown.issuperset(children[board.board]):
                self._quiet.add(board)  # the board that it repeats is still listed
            if not self._was_read_lately(board):
                continue
            below = children.get(board.key, [])
            hidden = [it for it in below if it not in shown and it.problem not in (Problem.DUPLICATE, Problem.NO_BOARD)]
            if not (row.counts or row.latest):
                is_quiet = bool(below) and not hidden and board.shown == 0  # a category, whose boards speak for it
            elif board.shown == 0 and not below and (row.posts or row.latest):
                is_quiet = False  # its row tells of posts, and its page has shown no thread
            else:
                is_quiet = _is_unchanged(board, row) and (not hidden or self._counts_sub_boards(hidden))
            if is_quiet:
                self._quiet.update(
                    [
                        board,
                        *(
                            it
                            for it in self._targets.boards.values()
                            if hidden and self.is_above(board.key, it.key) and it not in shown
                        ),
                    ]
                )

    def _note_news(self, changes: Changes, board: Target, row: Listed) -> None:
        """A row that has changed is remembered only together with the duty to read its board."""
        is_same = (board.threads, board.posts, board.activity) == (row.threads, row.posts, row.activity)
        if board.fetched_at and not (is_same and (board.latest == row.latest or not row.is_dated_exactly)):
            is_waiting = board.state is State.FAILED and board.round < self._run.round
            if is_waiting or (board.state is State.FETCHED and board.fetched_at < self._fetcher.fresh_after):
                self._targets.queue(changes, board, Purpose.UPDATE)

    def _was_read_lately(self, board: Target) -> bool:
        if board.state is not State.FETCHED or not board.fetched_at or board.round == self._run.round:
            return False
        return datetime.now(UTC) - datetime.fromisoformat(board.fetched_at) < self._run.board_interval

    def _counts_sub_boards(self, hidden: list[Target]) -> bool:
        self._meanings = self._meanings or self._run.accounts().meanings
        meaning = next((it for it in self._meanings["boards"] if it.is_trusted and it.name in POST_COUNTS), None)
        return bool(meaning and meaning.counted.endswith(WITH_SUB_BOARDS)) and all(map(self._was_read_lately, hidden))


def _is_unchanged(board: Target, row: Listed) -> bool:
    """A count of threads, or a rounded one, would not show a reply."""
    counts = row.counts or {}
    has_exact_count = any(name.startswith(POST_COUNTS) and least == most for name, (least, most) in counts.items())
    is_telling = has_exact_count or row.is_dated_exactly or (board.posts == 0 == row.posts)
    is_same = board.counts == row.counts and board.activity == row.activity
    return is_telling and is_same and (board.latest == row.latest or not row.is_dated_exactly)
