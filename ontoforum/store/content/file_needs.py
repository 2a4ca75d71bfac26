"""Which files a forum's posts and cached pages need. A crawl fetches these, and `forget` keeps no others."""

from collections.abc import Iterator, Sequence
from typing import Any

from selectolax.lexbor import LexborHTMLParser
from sqlalchemy import Connection, Row, Select, Text, cast, select

from ontoforum.pages import requisites
from ontoforum.pages.decoding import decode
from ontoforum.store.content import files
from ontoforum.store.content.page_cache import decompress
from ontoforum.store.schema import pages, posts, threads
from ontoforum.urls.normalize import address

AT_ONCE = 50
STYLE = "text/css"


def of_posts(connection: Connection, forum_id: str, after: int, wanted_only: bool) -> tuple[int, list[str]] | None:
    """The URLs of the next posts' files, and the number after which to go on. None past the last."""
    query = select(posts.c.number, posts.c.files).where(posts.c.forum_id.concat("") == forum_id)
    query = query.where(posts.c.number > after, cast(posts.c.files, Text) != "[]").order_by(posts.c.number)
    rows = _next(connection, query, posts.c.thread_id, wanted_only)
    return (rows[-1].number, [file["url"] for row in rows for file in row.files]) if rows else None


def of_pages(connection: Connection, forum_id: str, after: int, wanted_only: bool) -> tuple[int, list[str]] | None:
    """The same for the styles and images of the next cached pages."""
    query = select(pages).where(pages.c.forum_id.concat("") == forum_id, pages.c.number > after)
    rows = _next(connection, query.order_by(pages.c.number), pages.c.thread_id, wanted_only)
    trees = ((LexborHTMLParser(decode(decompress(row.body), None, row.encoding)[0]), row.url) for row in rows)
    return (rows[-1].number, [url for page in trees for url in requisites.of_page(*page)]) if rows else None


def of_file(connection: Connection, forum_id: str, url: str) -> list[str]:
    """What a file needs in turn, if it is a style sheet that is held."""
    file = files.find(connection, forum_id, url)
    if file is None or not file.content_type.lower().startswith(STYLE):
        return []
    return list(requisites.of_style(files.content(connection, file.digest).decode(errors="replace"), file.final_url))


def drop_unneeded(connection: Connection, forum_id: str) -> int:
    """Remove the files that no post or page needs any longer. Returns how many there were."""
    needed: set[str] = set()
    for url in _directly_needed(connection, forum_id) if files.problems(connection, forum_id) else ():
        waiting = [url]
        while waiting:
            if (name := address(url := waiting.pop())) not in needed:
                needed.add(name)
                waiting += of_file(connection, forum_id, url)
    return files.keep_only(connection, forum_id, needed)


def _directly_needed(connection: Connection, forum_id: str) -> Iterator[str]:
    for source in (of_posts, of_pages):
        after = 0
        while batch := source(connection, forum_id, after, False):
            after, urls = batch
            yield from urls


def _next(connection: Connection, query: Select[Any], thread_id: Any, wanted_only: bool) -> Sequence[Row[Any]]:
    """`wanted_only` leaves out the threads that are off the topic."""
    is_off_topic = select(threads.c.id).where(threads.c.id == thread_id, threads.c.relevant.is_(False)).exists()
    return connection.execute((query.where(~is_off_topic) if wanted_only else query).limit(AT_ONCE)).all()
