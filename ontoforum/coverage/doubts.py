"""A doubt: something that looks wrong in how a forum's posts were read."""

from dataclasses import dataclass

LOSSES = ("unread_text", "no_posts")  # the checks whose failure means that posts are missing


@dataclass(frozen=True, slots=True)
class Doubt:
    """A check that fails, for about how many posts, and a page that shows it."""

    check: str
    message: str
    posts: int
    example: str

    @property
    def reason(self) -> str:
        """The doubt as one of the verdict's reasons."""
        return f"doubt: {self.message} (about {self.posts:,} post{'s' * (self.posts != 1)})"

    def __str__(self) -> str:
        return f"{self.reason}, as on {self.example}"
