"""Reading again the boards and threads whose counts are off. One that stays off is read ever more rarely."""

from ontoforum.coverage.holdings import Standing
from ontoforum.crawling.forum.context import Context
from ontoforum.store.changes import Changes
from ontoforum.store.sql import timestamp
from ontoforum.urls.states import Purpose, State
from ontoforum.urls.targets import Target


def queue_recounts(context: Context) -> Changes:
    """Only what an earlier round read: the same request would only bring the same page, if a cache has served it."""
    changes = context.changes()
    if context.round == 1:
        return changes
    accounts = context.accounts()
    stale = [it for it in context.find(state=State.FETCHED, reason=Purpose.RECHECK) if _is_due(context, it)]
    for target in stale:
        context.queue(changes, target, Purpose.RECHECK)
    off = [it for it in accounts.threads if it.deserves_recount and it.holding.standing is Standing.READ]
    threads = context.threads(sorted({it.holding.key for it in off} - {it.key for it in stale}))
    overgrown = {it.holding.key for it in off if not it.lacking and it.holding.pages > 1}
    boards = [context.boards[it.holding.key] for it in accounts.boards if it.deserves_recount]
    for target in (*boards, *threads.values()):
        if _is_due(context, target):
            # Too many posts may be another thread's, stored by a wrong pager, which the cache suffices to show.
            is_repair = target.kind == "thread" and target.key in overgrown and not target.attempts
            target.postpone(context.round)
            context.queue(changes, target, Purpose.REPAIR if is_repair else Purpose.RECOUNT)
    return changes


def _is_due(context: Context, target: Target) -> bool:
    is_older = (target.fetched_at or "") < timestamp(context.round_started)
    return target.state is State.FETCHED and is_older and target.is_due(context.round)
