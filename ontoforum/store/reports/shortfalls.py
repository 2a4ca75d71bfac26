"""Whether the store has only part of a thread, and why."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ontoforum.coverage.holdings import Holding, Standing
from ontoforum.urls.targets import Target


@dataclass(frozen=True, slots=True)
class Shortfall:
    """Why the store has only part of a thread, and how many posts the forum lists."""

    cause: str
    listed: int | None


def shortfall_of(pages: Sequence[Target], held: int, listed_at: Callable[[str], int | None]) -> Shortfall | None:
    """By the state of the thread's pages, or else by the forum's accounts, which know which counts can be trusted.

    `listed_at` gives the number of posts of the thread at a URL, if the accounts find it short.
    """
    if not pages:
        return None
    holding, listed = Holding.of(pages), pages[0].posts
    if holding.standing in (Standing.LEFT_OUT, Standing.FAILED, Standing.WAITING) and holding.pages < pages[-1].page:
        cause = holding.problem.sentence if holding.problem else "The crawl has not come to its next page yet."
        return Shortfall(cause, listed if listed and listed > held else None)
    if holding.standing is Standing.READ and (listed := listed_at(holding.url)):
        return Shortfall("The pages that were fetched show no more.", listed)
    return None
