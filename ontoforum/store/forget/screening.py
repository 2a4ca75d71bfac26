"""Keeping what was forgotten out of what a crawl stores."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from urllib.parse import urljoin

from sqlalchemy import Connection, delete, select, update

from ontoforum.pages.decoding import decode
from ontoforum.pages.document import fold_spaces, letters
from ontoforum.pages.outline import INLINE
from ontoforum.pages.posts.redact import without_quotes
from ontoforum.store.content import posts as post_store
from ontoforum.store.content.page_cache import CacheEntry
from ontoforum.store.content.posts import PostRow, ThreadPage, Written
from ontoforum.store.content.tombstones import FORUM, Forgotten, content_mark, mark, passage_mark, sentence_marks
from ontoforum.store.schema import gaps, outbox, posts, revisions, threads
from ontoforum.store.sql import upsert
from ontoforum.urls.normalize import address

WORDS_IN_A_BYLINE = 16
WORDS_IN_A_NAME = 5
_STAND_IN = "forgotten"  # as its URL
_UNTOUCHED = -1  # as its run
_TAG = re.compile(r"<[^<>]*>")
_INLINE_TAG = re.compile(rf"</?(?:{'|'.join(INLINE)})\b[^<>]*>", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(href|title|alt|content)=(?:"([^"]*)"|'([^']*)')""", re.IGNORECASE)


def shows_forgotten(forgotten: Forgotten, body: bytes, encoding: str, url: str) -> bool:
    """Whether a page has a forgotten sentence or name, or a forgotten thread's title or link."""
    return bool(forgotten.among(_marks_of_page(decode(body, None, encoding)[0], url)))


def may_cache(forgotten: Forgotten, entry: CacheEntry, thread: ThreadPage | None) -> bool:
    if thread is None and entry.kind == "thread":
        return False  # fetched for learning: its posts are not known yet
    if thread is not None and (is_forgotten_thread(forgotten, thread) or _screened(forgotten, thread) != thread.posts):
        return False
    download = entry.download
    return not (forgotten.among([FORUM]) or shows_forgotten(forgotten, download.body, entry.encoding, download.url))


def is_forgotten_thread(forgotten: Forgotten, page: ThreadPage) -> bool:
    return bool(forgotten.among([mark("thread", page.thread["id"])]))


def save_page(forgotten: Forgotten, page: ThreadPage, run_id: int | None, written: Written) -> bool:
    """Store a page without what was forgotten. Returns whether its thread has any post left.

    Positions, repeated posts and deletions are all worked out from the stored neighbours. So for the length of this
    write, each forgotten post has a stand-in, which holds only its place and its mark.
    """
    connection, thread_id = forgotten.connection, page.thread["id"]
    before = _put_stand_ins(connection, page)
    post_store.save_page(connection, replace(page, posts=_screened(forgotten, page)), run_id, written)
    stand_ins = (posts.c.thread_id == thread_id, posts.c.url == _STAND_IN)
    rows = connection.execute(select(posts).where(*stand_ins)).all()
    if rows:
        places = [{name: getattr(row, name) for name in gaps.columns.keys()} for row in rows]  # noqa: SIM118
        connection.execute(upsert(connection, gaps, ("id",)), places)
        ids = select(posts.c.id).where(*stand_ins)
        replies = update(posts).where(posts.c.thread_id == thread_id, posts.c.reply_to.in_(ids))
        connection.execute(replies.values(reply_to=None))
        connection.execute(delete(outbox).where(outbox.c.number.in_(select(posts.c.number).where(*stand_ins))))
        connection.execute(delete(revisions).where(revisions.c.post_id.in_(ids)))
        connection.execute(delete(posts).where(*stand_ins))
    numbers = {row.number for row in rows}
    written.index = [entry for entry in written.index if entry.number not in numbers]
    written.unindex = [entry for entry in written.unindex if entry.number not in numbers]
    for row in rows:
        if row.run_id != _UNTOUCHED:
            count = "new" if row.id not in before else "deleted" if row.status == "deleted" else "changed"
            setattr(written, count, getattr(written, count) - 1)
    is_empty = ~select(posts.c.id).where(posts.c.thread_id == thread_id).exists()
    return not (
        page.is_last and connection.execute(delete(threads).where(threads.c.id == thread_id, is_empty)).rowcount
    )


def _screened(forgotten: Forgotten, page: ThreadPage) -> list[PostRow]:
    thread_id, screened = page.thread["id"], []
    for post in page.posts:
        marks = [mark("post", post.id), mark("post", post.spare_id), mark("author", post.author)]
        marks += [mark("author", post.shown_author)] if post.shown_author else []
        if forgotten.among([*marks, content_mark(thread_id, post.author, post.date, post.text)]):
            words = passage_mark(thread_id, post.text)
            screened.append(PostRow(post.id, post.spare_id, None, _STAND_IN, None, None, None, words, "", [], []))
        elif gone := [quote for quote in post.quotes if forgotten.is_quoted(quote, thread_id, post.reply_to)]:
            kept = [quote for quote in post.quotes if quote not in gone]
            screened.append(replace(post, quotes=kept, html=without_quotes(post.html, post.text, gone, kept)))
        else:
            screened.append(post)
        if (mentions := forgotten.without_authors(screened[-1].mentions)) != screened[-1].mentions:
            screened[-1] = replace(screened[-1], mentions=mentions)
    return screened


def _put_stand_ins(connection: Connection, page: ThreadPage) -> set[str]:
    places = connection.execute(select(gaps).where(gaps.c.thread_id == page.thread["id"])).all()
    if places:
        blank = {"forum_id": page.thread["forum_id"], "url": _STAND_IN, "run_id": _UNTOUCHED, "html": ""}
        blank |= {"first_seen": page.fetched_at, "revision": 1, "members_only": False, "quotes": [], "concepts": []}
        connection.execute(upsert(connection, threads, ("id",), ()), page.thread)
        connection.execute(posts.insert(), [blank | place._asdict() for place in places])
    return {place.id for place in places}


def _marks_of_page(markup: str, url: str) -> Iterator[str]:
    yield mark("link", address(url))
    labels = _TAG.split(markup)
    for name, *spellings in _ATTRIBUTE.findall(markup):
        if name.lower() == "href":
            with suppress(ValueError):
                yield mark("link", address(urljoin(url, html.unescape("".join(spellings)))))
        else:
            labels.append("".join(spellings))
    for text in {fold_spaces(html.unescape(text)) for text in {*labels, *_TAG.split(_INLINE_TAG.sub("", markup))}} - {
        ""
    }:
        yield mark("title", letters(text))
        for ends in sentence_marks(text):
            yield from ends
        if len(words := text.split()) <= WORDS_IN_A_BYLINE:
            for start in range(len(words)):
                for end in range(start + 1, min(start + WORDS_IN_A_NAME, len(words)) + 1):
                    name = " ".join(words[start:end])
                    yield from (mark("author", spelling) for spelling in {name, name.strip("@,:;.()»«：，")})
