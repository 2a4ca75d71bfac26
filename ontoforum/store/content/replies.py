"""Which post of its thread a post answers, and which of the thread's authors it addresses."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from sqlalchemy import Connection, bindparam, select

from ontoforum.pages.content.references import typed_mentions
from ontoforum.store.schema import posts

POSTS_SEARCHED = 100
SHORTEST_UNCREDITED = 12  # characters; fewer might be anyone's
CHARACTERS_COMPARED = 60

_BEFORE = (
    select(posts.c.id, posts.c.author, posts.c.text)
    .where(posts.c.thread_id == bindparam("thread"), posts.c.page < bindparam("page"))
    .order_by(posts.c.page.desc(), posts.c.position.desc())
    .limit(POSTS_SEARCHED)
)


class Reply(Protocol):
    """What is needed of a post that is about to be stored."""

    id: str
    reply_to: str | None
    author: str | None
    text: str
    quotes: list[dict[str, Any]]
    mentions: list[str]


class Earlier(NamedTuple):
    """A post that may have been quoted."""

    id: str
    author: str | None
    text: str


def resolve(connection: Connection, thread_id: str, page: int, stored_as: Sequence[tuple[Reply, str]]) -> None:
    """Settle `reply_to` and `mentions` for a page's posts, each of which comes with the id under which it is stored."""
    ids = {post.id: name for post, name in stored_as}
    # A quotation may link to a post in another thread, or to no post at all.
    if others := {post.reply_to for post, _ in stored_as if post.reply_to} - ids.keys():
        ids |= {name: name for name in connection.scalars(select(posts.c.id).where(posts.c.id.in_(others)))}
    for post, name in stored_as:
        post.reply_to = ids.get(post.reply_to or "") if ids.get(post.reply_to or "") != name else None
    if not any((post.quotes and not post.reply_to) or "@" in post.text for post, _ in stored_as):
        return
    rows = connection.execute(_BEFORE, {"thread": thread_id, "page": page}).all() if page > 1 else []
    earlier = [Earlier(*row) for row in reversed(rows)]
    for post, name in stored_as:
        post.reply_to = post.reply_to or quoted_post(post.quotes, earlier)
        typed = typed_mentions(post.text, (it.author for it in earlier))
        post.mentions = list(dict.fromkeys([*post.mentions, *typed]))
        earlier.append(Earlier(name, post.author, post.text))


def quoted_post(quotes: Sequence[Mapping[str, Any]], earlier: Sequence[Earlier]) -> str | None:
    """The one earlier post that has the words of the first quotation that can be traced."""
    for quote in quotes:
        author = quote["author"]
        words = max(quote["text"].split("\n"), key=len).strip(".…[] ")[:CHARACTERS_COMPARED]
        if words and not quote.get("depth"):
            holders = [post for post in earlier if words in post.text]
            credited = [post for post in holders if author and post.author == author]
            found = credited or (holders if len(words) >= SHORTEST_UNCREDITED else [])
            if len(found) == 1:
                return found[0].id
    return None
