"""What the keyword index holds of a post."""

from typing import NamedTuple


class IndexEntry(NamedTuple):
    """The indexed words of one post."""

    number: int  # posts.number
    title: str  # the thread's title for its opening post, and empty for the rest
    text: str
