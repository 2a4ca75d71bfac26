"""Deleting only on proof: healthy pages lack it, no listing has it, the site is well, and the login holds."""

from __future__ import annotations

from ontoforum.crawling.engine.fetcher import Steps
from ontoforum.crawling.engine.messages import Fetch
from ontoforum.crawling.forum.checks.login import Login
from ontoforum.crawling.forum.context import Context
from ontoforum.crawling.forum.revisits import RECHECKS, Revisits
from ontoforum.store.changes import Changes
from ontoforum.store.content import deletions, post_queries
from ontoforum.store.content.deletions import Vanished
from ontoforum.store.sql import timestamp
from ontoforum.urls.states import Problem, Purpose, State, Trait
from ontoforum.urls.targets import ENTRY, Target

MANY = 3  # threads with deletions in one run
PATIENCE = 3  # rounds for which a page that fails can hold up the deletions


class Deletions:
    """Gathers the evidence that threads and posts are gone, and then has them marked."""

    def __init__(self, context: Context, revisits: Revisits, login: Login) -> None:
        self.context = context
        self.revisits = revisits
        self.login = login
        self._asked: set[tuple[str, str]] = set()

    def prove(self) -> Steps[bool]:
        """Returns whether pages were queued that have to be read first."""
        context = self.context
        if context.round == 1:
            return False
        gone = [
            it
            for it in context.find(
                kind="thread", page=1, state=State.FAILED, reason=Problem.NOT_FOUND, round=context.round
            )
            if it.fetched_at
        ]
        changes = context.changes()
        self._queue_evidence(changes, gone)
        yield changes
        if changes.targets:
            return True
        with context.store.reading() as connection:
            unseen = deletions.awaiting_proof(connection, context.forum_id)
        unlisted = [it for it in gone if it.listed_round != context.round and self._is_known_whole(it.board)]
        # A post that seems to be gone may have moved to a page that could not be read.
        is_proved = bool(unseen or unlisted) and not self._is_work_owed(gone)
        # What an earlier run lacked was not proved then, so its reading may have been a bad day's.
        doubtful = [it.thread_id for it in unseen if (it.unseen_since or "") < timestamp(context.fetcher.started)]
        changes = context.changes()
        for thread_id in doubtful if is_proved else ():
            for thread in context.find(thread_id=thread_id, page=1, state=State.FETCHED):
                self._queue_once(changes, thread)
        if is_proved:
            self._queue_old_listings(changes, [*(it.thread_id for it in unseen), *map(context.thread_id, unlisted)])
            self._queue_short_boards(changes)
        if changes.targets:
            yield changes
            return True
        unseen = [it for it in unseen if it.thread_id not in doubtful]
        are_many = len(unseen) + len(unlisted) >= MANY
        is_proved = is_proved and (not are_many or (yield from self._is_site_well()))
        is_member = is_proved and (yield from self._is_member(are_many))
        if context.frontier:
            return True  # the login was lost meanwhile
        changes = context.changes(*gone)
        changes.vanished = [it._replace(spares_members=not is_member) for it in unseen if is_proved]
        self._recheck_page_breaks(changes)
        for thread in gone:
            if not (is_proved and thread in unlisted):
                self._spare(thread, Problem.ERROR_PAGE)
            elif not is_member and self._is_for_members(thread):
                self._spare(thread, Problem.LOGIN_LOST if self.login.is_given else Problem.LOGIN_WALL)
            else:
                changes.vanished.append(Vanished(context.thread_id(thread)))
                self.revisits.retire(changes, thread.key, 1, Problem.NOT_FOUND)
        yield changes
        return False

    def _recheck_page_breaks(self, changes: Changes) -> None:
        """Have the next round read again the threads in which a stale page could have feigned the deletion."""
        context = self.context
        with context.store.reading() as connection:
            doubtful = [it.thread_id for it in changes.vanished if deletions.is_between_pages(connection, it)]
        for thread_id in doubtful:
            for thread in context.find(thread_id=thread_id, page=1, state=State.FETCHED):
                self.revisits.recheck(thread, Purpose.REFRESH, 0)
                changes.targets.append(thread)

    def _is_member(self, are_many: bool) -> Steps[bool]:
        """A login that opens nothing more than a guest sees cannot be checked, and is believed for a few deletions."""
        holds = yield from self.login.check()
        return not (are_many or self.login.has_witnesses) if holds is None else holds

    def _is_for_members(self, thread: Target) -> bool:
        with self.context.store.reading() as connection:
            return post_queries.has_members_posts(connection, self.context.forum_id, self.context.thread_id(thread))

    def _spare(self, thread: Target, problem: Problem) -> None:
        """That it was not found is put down to this problem, and it is owed."""
        thread.give_up(problem)
        self.context.count(f"failed/{Problem.NOT_FOUND}", -1)
        self.context.count(f"failed/{problem}")

    def _queue_evidence(self, changes: Changes, gone: list[Target]) -> None:
        """Read to their ends the boards of threads that are not found, and ask for those that boards have lost."""
        context = self.context
        for key in {thread.board or ENTRY for thread in gone if thread.listed_round != context.round}:
            board = context.boards.get(key)
            if board and board.state is State.FETCHED and not self._is_known_whole(key):
                self._queue_once(changes, board)
        started = timestamp(context.round_started)
        # Without counts, only a refresh shows whether a lost thread's posts have gone into an older one.
        is_counted = any(board.posts for board in context.boards.values())
        for key in [
            key for key, board in context.boards.items() if board.round == context.round and self._is_read_whole(board)
        ]:
            for thread in context.find(kind="thread", page=1, state=State.FETCHED, board=key, fetched_before=started):
                if (
                    thread.listed_round != context.round
                    and thread.purpose is not Purpose.UNLISTED
                    and context.scope.covers(key)
                    and thread.listed_round is not None
                    and (is_counted or thread.posts is not None or context.options.refresh_age is not None)
                ):
                    thread.listed_round = None  # so that it is asked for only once, should it still be there
                    self._queue_once(changes, thread)

    def _queue_old_listings(self, changes: Changes, thread_ids: list[str]) -> None:
        """Listings that an earlier run has read know nothing of where the posts may have gone since."""
        context = self.context
        boards = {it.board or ENTRY for name in thread_ids for it in context.find(thread_id=name, page=1)}
        for board in filter(None, map(context.boards.get, [ENTRY, *sorted(boards)])):
            is_old = (board.fetched_at or "") < timestamp(context.fetcher.started)
            # Without a count, nothing tells of a thread that was split off and is listed far down.
            may_hide_one = board.threads is None and bool(board.shown) and not self._is_read_whole(board)
            if board.state is State.FETCHED and (is_old or may_hide_one):
                self._queue_once(changes, board, Purpose.RECOUNT if may_hide_one else Purpose.UPDATE)

    def _queue_short_boards(self, changes: Changes) -> None:
        """A board that counts more than it has shown may hold the posts, in a thread that is listed far down."""
        context = self.context
        for board in (context.boards[it.holding.key] for it in context.accounts().boards if it.deserves_recount):
            if board.state is State.FETCHED and not board.attempts and not self._is_read_whole(board):
                self._queue_once(changes, board)

    def _queue_once(self, changes: Changes, target: Target, purpose: Purpose = Purpose.RECOUNT) -> None:
        if (target.kind, target.key) not in self._asked:
            self._asked.add((target.kind, target.key))
            self.context.queue(changes, target, purpose)

    def _is_known_whole(self, key: str | None) -> bool:
        """Whether this round has seen all that a board lists, or has found the board itself to be gone."""
        board = self.context.boards.get(key or ENTRY) or self.context.boards[ENTRY]
        if len(self.context.boards) == 1 and not board.shown:
            return False  # no list of threads has been found yet
        if board.problem is Problem.NO_LISTING:
            return self._is_read_whole(self.context.boards[ENTRY])
        is_gone = board.problem is Problem.NOT_FOUND and board.key != ENTRY and board.listed_round != self.context.round
        return is_gone or self._is_read_whole(board)

    def _is_read_whole(self, board: Target) -> bool:
        pages = [
            it
            for it in self.context.pages_of("index", board.key)
            if it.problem not in (Problem.NOTHING_NEW, Problem.ANOTHER_THREAD)
        ]
        return bool(pages) and all(page.state is State.FETCHED and page.round == self.context.round for page in pages)

    def _is_work_owed(self, gone: list[Target]) -> bool:
        context = self.context
        if any(due for key, due in context.news_due.items() if context.boards[key].state is State.FETCHED):
            return True  # a board counts a new thread that its listing has not shown
        if any(it.attempts <= PATIENCE for it in context.threads(list(self.revisits.ended_early)).values()):
            return True
        if any(it.posts and it.attempts < RECHECKS for it in context.find(state=State.FETCHED, reason=Purpose.RECHECK)):
            return True  # a thread has grown by its row, and not yet by its pages
        for page in context.find(state=State.FAILED):
            if (
                (page.kind == "thread" and page.key in {it.key for it in gone})
                or page.attempts > PATIENCE
                or page.problem in (Problem.LOGIN_WALL, Problem.GATE, *Problem.having(Trait.FINAL))
            ):
                continue
            is_unlisted = page.page == 1 and page.listed_round != context.round
            if page.problem is Problem.NOT_FOUND and (page.kind == "index" or is_unlisted):
                continue
            with context.store.reading() as connection:
                held = len(post_queries.texts_of(connection, context.thread_id(page))) if page.kind == "thread" else 0
            if page.kind == "index" or (
                page.title is not None
                and (page.posts is None or held != page.posts or page.purpose is not Purpose.REFRESH)
            ):
                return True
        return False

    def _is_site_well(self) -> Steps[bool]:
        """Whether a thread that this round has listed shows its posts now."""
        context = self.context
        for thread in context.find(kind="thread", page=1, state=State.FETCHED, listed_round=context.round, most=2):
            result = yield Fetch(thread.url)
            page = result.page if result else None
            if (
                page
                and not context.fetcher.endings.is_cut_short(page)
                and context.extractor.read(page, context.extractor.locate(page))
            ):
                return True
        return False
