"""Which board a thread is in, and which boards are above that."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from ontoforum.store.content import urls
from ontoforum.store.schema import threads
from ontoforum.urls.targets import ENTRY, Target


@dataclass(frozen=True, slots=True)
class Tree:
    """A forum's named boards, by their keys."""

    boards: dict[str, Target]

    def trail_to(self, key: str | None) -> list[tuple[str, str]]:
        """The key and name of each board from the top down to this one. Boards may name each other as parents."""
        trail: dict[str, str] = {}
        while key in self.boards and key not in trail:
            trail[key], key = self.boards[key].title or "", self.boards[key].board
        return list(reversed(trail.items()))


def of_forum(connection: Connection, forum_id: str) -> Tree:
    boards = urls.find(connection, forum_id, kind="index", page=1)
    return Tree({board.key: board for board in boards if board.title and board.key != ENTRY})


def board_of(connection: Connection, thread_id: str) -> str | None:
    key: str | None = connection.scalar(select(threads.c.board_key).filter_by(id=thread_id))
    return key
