"""A forum's accounts as plain data: each board, each thread that is off, the links left over, and what to do next."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row

from ontoforum.coverage.accounts import Account, Accounts, Finding
from ontoforum.coverage.holdings import Standing
from ontoforum.coverage.verdict import Coverage, Verdict, board_shortfalls
from ontoforum.learning.itf.patterns import Patterns
from ontoforum.learning.links.evidence import Table
from ontoforum.learning.profile import Profile
from ontoforum.store.content import files
from ontoforum.store.reports.coverage import accounts_of, coverage_of
from ontoforum.urls.states import Problem
from ontoforum.urls.targets import ENTRY

HOPES = {"boards": "boards", "index_flip": "a board's next page", "thread_flip": "a thread's next page"}
MOST_EXAMPLES = 100
FILE_STEPS = {
    Problem.OFF_SITE: "Some files are on other hosts. '--all-files' fetches them too.",
    Problem.TOO_LARGE: "For the files that are too large, raise ONTOFORUM_FILE_MAXSIZE and crawl with '--files'.",
    Problem.NO_ROOM: "For the files that found no room, raise ONTOFORUM_FILES_MAXSIZE and crawl with '--files'.",
    Problem.LOGIN_WALL: "Some files are for members. To sign in, see ONTOFORUM_COOKIES.",
    Problem.NOT_ARCHIVED: "The archive lacks some files. If the forum still runs, a crawl with '--files' adds them.",
}


def audit_of(connection: Connection, forum: Row[Any]) -> dict[str, Any]:
    accounts = accounts_of(connection, forum.id)
    coverage, links = coverage_of(connection, forum, accounts), forum.unexplained or {}
    names = {it.holding.key: it.holding.title for it in accounts.boards}
    off = [it for it in accounts.threads if it.lacking and it.holding.standing is not Standing.LEFT_OUT]
    failures = files.failures(connection, forum.id)
    return {
        "forum_id": forum.id,
        "entry": forum.entry,
        "coverage": asdict(coverage),
        "boards": list(_boards(accounts)),
        "threads": [_thread(it, names.get(it.holding.board or "")) for it in sorted(off, key=lambda it: -it.lacking)],
        "counts": [{"rows_of": rows} | asdict(it) for rows, meanings in accounts.meanings.items() for it in meanings],
        "sitemap": links.get("sitemap"),
        "unexplained": _unexplained(Table().load(links), Profile.from_dict(forum.profile).patterns),
        "files": _files(connection, forum.id, failures),
        "next_steps": [*_next_steps(accounts, coverage, forum), *(FILE_STEPS[it] for it in FILE_STEPS if failures[it])],
    }


def _files(connection: Connection, forum_id: str, failures: Counter[Problem]) -> dict[str, Any] | None:
    """None if no file was ever asked for."""
    held, size = files.totals(connection, forum_id)
    failed = [
        {"reason": problem, "files": count, "examples": files.failed_urls(connection, forum_id, problem, MOST_EXAMPLES)}
        for problem, count in failures.most_common()
    ]
    return {"held": held, "bytes": size, "failed": failed} if held or failed else None


def _boards(accounts: Accounts) -> Iterator[dict[str, Any]]:
    """Each before its sub-boards. The entry is among them only if it has threads of its own, or is at fault."""
    lacking = board_shortfalls(accounts)
    with_posts = Counter(it.holding.board for it in accounts.threads if it.holding.held)
    without = Counter(it.holding.board for it in accounts.threads if it.lacking and not it.holding.held)
    left_out: Counter[str | None] = Counter()
    for thread in accounts.threads:
        left_out[thread.holding.board] += thread.holding.standing is Standing.LEFT_OUT and not thread.holding.held
    for board, depth in _tree(accounts.boards):
        key = board.holding.key
        is_blank = key == ENTRY and not board.is_missing_something
        if board.holding.held or not (is_blank or board.holding.standing is Standing.NONE):
            yield _described(board) | {
                "key": key,
                "depth": depth,
                "threads_held": with_posts[key],
                "threads_listed": with_posts[key] + without[key] - left_out[key] + lacking[key].threads,
                "threads_left_out": left_out[key],
                "posts_held": board.posts,
                "posts_listed": board.posts + lacking[key].posts,
            }


def _tree(boards: list[Account]) -> Iterator[tuple[Account, int]]:
    keys = {it.holding.key for it in boards} - {ENTRY}
    children: defaultdict[str | None, list[Account]] = defaultdict(list)
    for board in sorted(boards, key=lambda it: (it.holding.title or "").casefold(), reverse=True):
        children[board.holding.board if board.holding.board in keys else None].append(board)
    waiting = [(it, 0) for it in children.pop(None, ())]
    while waiting or children:
        # Boards that name each other as parents have no top.
        board, depth = (waiting := waiting or [(it, 0) for it in children.popitem()[1]]).pop()
        yield board, depth
        waiting += [(it, depth + 1) for it in children.pop(board.holding.key, ())]


def _thread(thread: Account, board: str | None) -> dict[str, Any]:
    held = thread.holding.held
    return _described(thread) | {"board": board, "posts_held": held, "posts_listed": held + thread.lacking}


def _described(account: Account) -> dict[str, Any]:
    holding = account.holding
    return {
        "title": holding.title,
        "url": holding.url,
        "finding": holding.standing if account.finding is Finding.UNREAD else account.finding,
        "witness": account.witness or None,
        "reason": holding.problem,
    }


def _unexplained(table: Table, patterns: Patterns) -> list[dict[str, Any]]:
    """By shape, wherever they stand, the most promising first. Some may have been explained since they were met."""
    shapes: dict[tuple[str, str], dict[str, Any]] = {}
    for group in sorted(table.groups(), key=lambda group: -max((it.promise for it in group.examples), default=0)):
        examples = [it.url for it in group.examples if group.hope != "boards" or not patterns.allows(it.url)]
        if examples and group.hope in HOPES and not group.has_yielded:
            blank = {"shape": group.shape, "might_lead_to": HOPES[group.hope], "links": 0, "tried": 0}
            shape = shapes.setdefault((group.hope, group.shape), blank | {"examples": examples})
            shape["links"] += group.seen
            shape["tried"] += len(group.outcomes)
    return list(shapes.values())


def _next_steps(accounts: Accounts, coverage: Coverage, forum: Row[Any]) -> Iterator[str]:
    every = [*accounts.boards, *accounts.threads]
    standings, findings = {it.holding.standing for it in every}, {it.finding for it in every}
    if Standing.WAITING in standings or forum.round_started or not forum.unexplained:
        yield "Run the same crawl again: it goes on from here."
    if coverage.doubts:
        yield (
            "Compare a doubt's page with its stored posts. If they are wrong, mend the template with 'ontoforum "
            "profile -o FILE' and '--load FILE', and crawl with '--refresh cache'."
        )
    if Standing.FAILED in standings:
        yield "Later crawls try the failed pages again, at growing intervals. '--refresh all' tries them at once."
    if forum.unexplained and forum.unexplained["untried"]:
        yield "Crawl again, or raise ONTOFORUM_PROBES, to have the remaining links tried."
    if Finding.SHORT in findings:
        yield (
            "Open a short board or thread in a browser. If a script turns its pages, try '--render browser'. If a "
            "link does, add its pattern: 'ontoforum profile -o FILE', then '--load FILE'."
        )
    if Finding.DISPUTED in findings or Standing.DEAD_LINK in standings:
        yield "Compare a disputed thread with its page in a browser. Forums often count posts that they have hidden."
    if Finding.UNWITNESSED in findings and coverage.verdict is Verdict.UNVERIFIED:
        yield "The forum's counts do not vouch for every board and thread. Compare the longest with a browser."
    if any(it.holding.problem is Problem.GATE for it in every):
        yield "Some pages ask for consent first. Give it in a browser, and name its cookies in ONTOFORUM_COOKIES."
    if Problem.LOGIN_WALL in coverage.left_out:
        yield "Some pages are for members. To sign in, see ONTOFORUM_COOKIES."
