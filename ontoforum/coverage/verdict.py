"""From a forum's accounts to its verdict, with the figures and the reasons behind it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple

from ontoforum.coverage.accounts import Account, Accounts, Finding
from ontoforum.coverage.doubts import LOSSES, Doubt
from ontoforum.coverage.holdings import Standing
from ontoforum.urls.states import Problem

MOSTLY_DISPUTED = 0.02  # of all posts; more than a few stale counts would explain


class Verdict(StrEnum):
    """Whether a crawl holds all that a guest can read, apart from what was left out on purpose."""

    COMPLETE = "complete"
    INCOMPLETE = "incomplete"
    UNVERIFIED = "unverified"


@dataclass(frozen=True, slots=True)
class Coverage:
    """The verdict and its figures. What is listed leaves out what is `left_out`, and is never less than is held."""

    verdict: Verdict
    posts_held: int
    posts_listed: int
    threads_held: int
    threads_listed: int
    left_out: dict[str, dict[str, int]]  # by reason: boards, threads, and posts as far as they are known
    reasons: list[str]  # why it is not complete, each doubt among them
    doubts: list[dict[str, Any]] = field(default_factory=list)

    @property
    def headline(self) -> str:
        posts, threads = (
            f"{self.posts_held:,} of {self.posts_listed:,}",
            f"{self.threads_held:,} of {self.threads_listed:,}",
        )
        return f"{self.verdict}: {posts} listed posts, in {threads} threads"

    @property
    def examples(self) -> dict[str, Doubt]:
        """The doubts, by their reasons."""
        return {doubt.reason: doubt for doubt in (Doubt(**it) for it in self.doubts)}

    def lines(self) -> list[str]:
        """The headline, the reasons, and what was left out on purpose."""
        apart = []
        for reason, figures in self.left_out.items():
            amounts = [_counted(number, name[:-1]) for name, number in figures.items() if number]
            apart.append(f"{', '.join(amounts)} ({reason.replace('_', ' ')})")
        return [
            self.headline,
            *(f"  {self.examples.get(it, it)}" for it in self.reasons),
            *[f"left out on purpose: {'; '.join(apart)}"] * bool(apart),
        ]


class Shortfall(NamedTuple):
    """What a board lacks: the threads that no listing has named, and posts in all."""

    threads: int
    posts: int


def judge(accounts: Accounts, untried: int | None, is_round_open: bool, misread: Sequence[Doubt] = ()) -> Coverage:
    """`untried` is the number of promising groups of links that no probe has looked at, if that is known."""
    boards, threads = accounts.boards, accounts.threads
    held, left_out = sum(it.holding.held - it.holding.forgotten for it in threads), _left_out(accounts)
    missing = [
        *_sentences(accounts, Finding.SHORT, "short of what the forum says"),
        *_sentences(accounts, Standing.FAILED, "not read, as a page failed"),
        *_sentences(accounts, Standing.WAITING, "still to be read"),
        *(it.reason for it in misread if it.check in LOSSES),
    ]
    doubts = [
        *(it.reason for it in misread if it.check not in LOSSES),
        *_sentences(accounts, Finding.DISPUTED, "counted higher than the pages show"),
        *_sentences(accounts, Standing.DEAD_LINK, "listed but not found"),
        *_sentences(accounts, Finding.UNWITNESSED, "without a count that can be trusted"),
    ]
    if untried:
        doubts.append(f"{_counted(untried, 'promising group')} of links not tried")
    if is_round_open and not missing:
        doubts.append("the last crawl did not reach its end")
    elif untried is None and not is_round_open:
        doubts.append("no crawl has checked it yet")
    if not (held or missing or left_out):
        doubts.append("no post is held")
    is_far_off = sum(it.lacking for it in threads if it.finding is Finding.DISPUTED) > max(MOSTLY_DISPUTED * held, 10)
    verdict = Verdict.INCOMPLETE if missing or is_far_off else Verdict.UNVERIFIED if doubts else Verdict.COMPLETE
    lacking, wanted = board_shortfalls(accounts), _wanted(threads)
    boardless = sum(it.lacking for it in wanted if it.holding.board not in lacking)
    with_posts = sum(it.holding.held > it.holding.forgotten for it in threads)
    posts_listed = held + boardless + sum(lacking[it.holding.key].posts for it in boards)
    threads_listed = with_posts + sum(not it.holding.held for it in wanted) + sum(it.threads for it in lacking.values())
    return Coverage(
        verdict, held, posts_listed, with_posts, threads_listed, left_out, missing + doubts, list(map(asdict, misread))
    )


def board_shortfalls(accounts: Accounts) -> dict[str, Shortfall]:
    """By each board's key. Its threads' counts and its own speak of the same posts, so the higher one stands."""
    in_threads: Counter[str | None] = Counter()
    for thread in _wanted(accounts.threads):
        in_threads[thread.holding.board] += thread.lacking
    shortfalls = {}
    for board in accounts.boards:
        unread = board.holding.standing in (Standing.WAITING, Standing.FAILED)
        threads = max(_advertised(board, "threads") - board.holding.held, 0) if unread else board.lacking
        posts = max(_advertised(board, "posts") - board.posts, 0) if unread or threads else board.posts_lacking
        shortfalls[board.holding.key] = Shortfall(threads, max(in_threads[board.holding.key] + threads, posts))
    return shortfalls


def _wanted(threads: list[Account]) -> list[Account]:
    return [it for it in threads if it.holding.standing not in (Standing.LEFT_OUT, Standing.NONE)]


def _advertised(board: Account, name: str) -> int:
    return board.holding.counts.get(name, [0])[0]


def _sentences(accounts: Accounts, state: Finding | Standing, words: str) -> list[str]:
    numbers = (
        sum(it.finding is state or it.holding.standing is state for it in some)
        for some in (accounts.boards, accounts.threads)
    )
    named = [_counted(number, noun) for number, noun in zip(numbers, ("board", "thread"), strict=True) if number]
    return [f"{' and '.join(named)} {words}"] if named else []


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _left_out(accounts: Accounts) -> dict[str, dict[str, int]]:
    left_out: dict[str, dict[str, int]] = {}
    for name, some in (("boards", accounts.boards), ("threads", accounts.threads)):
        for account in some:
            if account.holding.standing is Standing.LEFT_OUT:
                figures = left_out.setdefault(str(account.holding.problem), {"boards": 0, "threads": 0, "posts": 0})
                figures[name] += 1
                figures["posts"] += (
                    account.lacking if name == "threads" else _advertised(account, "posts") * (not account.holding.held)
                )
    if forgotten := sum(it.holding.forgotten for it in accounts.threads):
        left_out.setdefault(Problem.FORGOTTEN.value, {"boards": 0, "threads": 0, "posts": 0})["posts"] += forgotten
    return left_out
