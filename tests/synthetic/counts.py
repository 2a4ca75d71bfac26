"""The counts that listings advertise, right or wrong."""

from random import Random

from tests.synthetic.model import Board, Thread
from tests.synthetic.view import View

_STALE_SHARE = 0.2


def thread_counts(view: View, thread: Thread) -> dict[str, int]:
    size = _advertised_size(view, thread.number)
    counts = {"replies": {"replies": size - 1}, "posts": {"posts": size}, "none": {}}[view.traits.counts]
    is_rounded = view.traits.wrong_counts == "rounded"
    if counts and (view.skin.likes("views") or is_rounded):
        counts["views"] = (size * 37 + thread.id * 53 % 900) * (9 if is_rounded else 1)
    return counts


def board_counts(view: View, board: Board) -> dict[str, int]:
    traits, content = view.traits, view.content
    if traits.counts == "none":
        return {}
    boards = (
        [other for other in content.boards if board in other.lineage] if traits.counts_include_children else [board]
    )
    threads = sum(len(content.listed[board]) for board in boards)
    if traits.wrong_counts not in ("high", "stale"):
        return {"threads": threads, "posts": sum(map(content.post_count, boards))}
    posts = sum(_advertised_size(view, number) for board in boards for number in content.listed[board])
    removed = 2 + threads // 3 if traits.wrong_counts == "high" else 0
    return {"threads": threads + removed, "posts": posts + 2 * removed}


def figure(view: View, count: int) -> str:
    """A count as it is written. Rounding starts at ten, so that a small forum has some."""
    if view.traits.wrong_counts == "rounded" and count >= 10:
        return f"{count / 1000:.1f}K" if count >= 1000 else f"{count // 10 * 10}+"
    return f"{count:,}" if view.traits.language == "en" else str(count)


def _advertised_size(view: View, number: int) -> int:
    """A thread's posts by the forum's counter, which may include removed spam or have missed a change."""
    size, style = view.content.sizes[number], view.traits.wrong_counts
    if style not in ("high", "stale"):
        return size
    rng = Random(f"{view.content.seed}/count/{number}")
    if style == "high":
        return size + rng.randint(1, 3) + size // 4
    return max(1, size + rng.choice((-2, -1, 1, 2))) if rng.random() < _STALE_SHARE else size
