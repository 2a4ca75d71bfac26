"""Removing posts, threads and forums, with every trace of them, and leaving the marks that keep them out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, Table, Text, cast, delete, func, or_, select, update

from ontoforum.pages.content.redact import SIGNS_OF_TYPED_QUOTES, texts_shown, typed_quotes
from ontoforum.pages.decoding import decode
from ontoforum.pages.document import letters
from ontoforum.reconcile.observations import FORGOTTEN, REMOVED
from ontoforum.store import corrections, schema
from ontoforum.store.content import file_needs, files, page_cache, tombstones
from ontoforum.store.content import outbox as outbox_store
from ontoforum.store.content.page_cache import compress, download_of
from ontoforum.store.content.posts import Written
from ontoforum.store.content.tombstones import (
    FORUM,
    Forgotten,
    mark,
    passage_mark,
    post_marks,
    sentence_marks,
)
from ontoforum.store.forget.pages import PageScan, redacted, shows_forgotten
from ontoforum.store.forget.quotations import unquoted
from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.schema import forums, metadata, pages, posts, revisions, runs, threads, urls
from ontoforum.store.sql import batches
from ontoforum.store.updates import identities, observations
from ontoforum.store.updates import threads as thread_store
from ontoforum.urls.normalize import address, host_of
from ontoforum.urls.states import Problem, State

SHORTEST_TITLE = 15  # letters; a shorter one may be any page's link to "Help"
SHORTEST_EXCERPT = 8


class Eraser:
    """Forgets parts of one forum within the caller's transaction. `finish` has to follow."""

    def __init__(self, connection: Connection, forum: Row[Any]) -> None:
        self.connection = connection
        self.forum = forum
        self.removed: Counter[str] = Counter()
        self._host = host_of(forum.entry)
        self._forgotten = Forgotten(connection, forum.id)
        self._spared: dict[str, set[str]] = {}  # for each thread that lost a post, the fetches that showed none
        # By thread and fetch, the texts of the posts and quotations that have gone.
        self._gone: defaultdict[tuple[str, str], list[str]] = defaultdict(list)
        self._stand_ins: dict[str, str] = {}  # by each forgotten post's id, what the observations keep in its place
        self._numbers: dict[str, str] = {}
        self._authors: list[str] = []
        self._own_pages = or_(
            pages.c.forum_id == forum.id,
            pages.c.forum_id.is_(None) & pages.c.address.startswith(self._host + "/", autoescape=True),
        )

    def forget_post(self, post_id: str) -> None:
        self._forget_posts(posts.c.id == post_id)

    def forget_author(self, name: str) -> None:
        self._mark([mark("author", name)])
        self._authors.append(name)
        self._forget_posts((posts.c.forum_id == self.forum.id) & (posts.c.author == name))
        signatures = {author: known for author, known in self.forum.signatures.items() if author != name}
        self.connection.execute(update(forums).where(forums.c.id == self.forum.id).values(signatures=signatures))

    def forget_thread(self, thread_id: str) -> None:
        self._mark([mark("thread", thread_id)])
        self._forget_posts(posts.c.thread_id == thread_id)
        self._drop_thread(thread_id)
        thread_store.drop(self.connection, self.forum.id, thread_id)
        listed = update(urls).where(urls.c.forum_id == self.forum.id, urls.c.thread_id == thread_id)
        self.connection.execute(
            listed.values(state=State.SKIPPED, reason=Problem.FORGOTTEN, url="", first_url=None, messages=None)
        )

    def finish(self) -> Counter[str]:
        """Remove the quotations, mentions, reply links and cached pages that show what was forgotten."""
        connection, own = self.connection, posts.c.forum_id == self.forum.id
        self._forgotten.load()
        self._erase_observations()
        for post in chain.from_iterable(self._rows(posts, own, _has_quotes(posts))):
            if self._unquote(posts, posts.c.number == post.number, post):
                outbox_store.add(connection, post.forum_id, post.thread_id, [post.number])
        earlier = select(revisions, posts.c.thread_id, posts.c.reply_to).join(posts).where(own, _has_quotes(revisions))
        for row in connection.execute(earlier).all():
            self._unquote(revisions, (revisions.c.post_id == row.post_id) & (revisions.c.revision == row.revision), row)
        for post in chain.from_iterable(self._rows(posts, own, cast(posts.c.mentions, Text) != "[]")):
            if (mentions := self._forgotten.without_authors(post.mentions)) != post.mentions:
                connection.execute(update(posts).where(posts.c.number == post.number).values(mentions=mentions))
                outbox_store.add(connection, post.forum_id, post.thread_id, [post.number])
        connection.execute(delete(schema.launches).filter_by(forum_id=self.forum.id))  # any URL may have a title in it
        answered = posts.alias()
        is_dangling = ~select(answered.c.id).where(answered.c.id == posts.c.reply_to).exists()
        connection.execute(update(posts).where(own, posts.c.reply_to.is_not(None), is_dangling).values(reply_to=None))
        scan = PageScan(self._forgotten, self._authors)
        for batch in self._rows(pages, self._own_pages):
            self._drop_pages(
                pages.c.number.in_([it.number for it in batch if self._shows_any(it, scan) and not self._cut(it)])
            )
        self._drop_examples()
        if links := self.forum.unexplained:
            # Any of their labels or addresses may name what was forgotten. The next crawl notes them anew.
            connection.execute(update(forums).filter_by(id=self.forum.id).values(unexplained=links | {"groups": []}))
        self.removed["files"] += file_needs.drop_unneeded(connection, self.forum.id)
        return self.removed

    def forget_forum(self) -> Counter[str]:
        """Delete the whole forum. Earlier marks stay, so that allowing it again brings back no forgotten author."""
        connection, forum_id = self.connection, self.forum.id
        self._mark([FORUM])
        for batch in self._rows(posts, posts.c.forum_id == forum_id):
            self._delete(batch)
        self._drop_pages(self._own_pages)
        self.removed["files"] += files.keep_only(connection, forum_id, ())
        self.removed["threads"] += connection.execute(delete(threads).where(threads.c.forum_id == forum_id)).rowcount
        # The newest run stays as a blank, or else its number would be given out again.
        newest = update(runs).where(
            runs.c.forum_id == forum_id, runs.c.id == select(func.max(runs.c.id)).scalar_subquery()
        )
        blank = newest.values(forum_id=None, url="(a forgotten forum)", options={}, topic=None, counts={})
        connection.execute(blank.values(outcome="forgotten"))
        for table in reversed(metadata.sorted_tables):
            if "forum_id" in table.c and table is not schema.tombstones:
                connection.execute(delete(table).where(table.c.forum_id == forum_id))
        connection.execute(delete(forums).where(forums.c.id == forum_id))
        return self.removed

    def _drop_examples(self) -> None:
        """An example quotes its page, and so goes with that, or with its words. What it has taught stays."""

        def stays(example: dict[str, Any]) -> bool:
            marks = {mark("author", example.get("author", "")), *chain(*sentence_marks(example.get("words", "")))}
            return page_cache.load(self.connection, example["url"]) is not None and not self._forgotten.among(marks)

        profile = self.forum.profile
        kept = list(filter(stays, profile.get("examples", ())))
        if len(kept) < len(profile.get("examples", ())):
            self.connection.execute(
                update(forums).filter_by(id=self.forum.id).values(profile=profile | {"examples": kept})
            )

    def _erase_observations(self) -> None:
        """The others keep their positions, and the accounts know how many are left out."""
        connection, forum_id, written = self.connection, self.forum.id, Written()
        for thread_id in observations.replace_entries(connection, forum_id, self._stand_ins, [REMOVED]):
            thread_store.settle(connection, forum_id, thread_id, None, written)
        corrections.reindex(connection, written)
        observations.drop_listings(connection, forum_id)
        identities.drop_unused(connection, forum_id)

    def _forget_posts(self, chosen: ColumnElement[bool]) -> None:
        ids = set(self.connection.scalars(select(posts.c.id).where(chosen)))
        self._numbers |= {
            name: it for name, it in identities.numbers_by_post(self.connection, self.forum.id) if name in ids
        }
        for thread_id in self.connection.scalars(select(posts.c.thread_id).where(chosen).distinct()).all():
            in_thread = posts.c.thread_id == thread_id
            rows = self.connection.execute(select(posts).where(in_thread, chosen)).all()
            self._mark_posts(thread_id, rows)
            self._note_pages(thread_id, rows)
            self._delete(rows)
            if self.connection.execute(select(posts.c.id).where(in_thread).limit(1)).first() is None:
                self._drop_thread(thread_id)

    def _mark_posts(self, thread_id: str, rows: Sequence[Row[Any]]) -> None:
        marks: set[str] = set()
        texts: list[str] = []
        for post in rows:
            self._stand_ins[post.id] = FORGOTTEN + mark("post", post.id)
            marks |= {mark("post", post.id), mark("post", post.alias or post.id), mark("credit", post.id, post.author)}
            earlier = self.connection.scalars(select(revisions.c.text).where(revisions.c.post_id == post.id)).all()
            number, is_timed = self._numbers.get(post.id), "T" in (post.date or "")
            for text in (post.text, *earlier):
                marks.update(post_marks(thread_id, number, post.author, post.date, text, is_timed))
                marks.update([passage_mark(thread_id, text)], *sentence_marks(text))
                texts.append(letters(text))
        # While the words are still here, any excerpt of them can be found, however it was cut.
        current = select(posts.c.quotes, posts.c.text).where(posts.c.thread_id == thread_id)
        former = select(revisions.c.quotes, revisions.c.text).join(posts).where(posts.c.thread_id == thread_id)
        words, authors = "\n".join(texts), {None, *(post.author for post in rows)}
        for other in self.connection.execute(current.union_all(former)).all():
            for quote in (*other.quotes, *typed_quotes(other.text)):
                excerpt = letters(quote["text"])
                is_telling = len(excerpt) >= (
                    SHORTEST_EXCERPT if quote["author"] in authors else tombstones.SHORTEST_SENTENCE
                )
                if is_telling and excerpt in words:
                    marks.add(passage_mark(thread_id, quote["text"]))
        self._mark(marks)

    def _note_pages(self, thread_id: str, rows: Sequence[Row[Any]]) -> None:
        """A post carries the time of the fetch that showed it. The opening post may be repeated on every page."""
        untouched = select(posts.c.fetched_at).where(
            posts.c.thread_id == thread_id, posts.c.fetched_at.not_in({post.fetched_at for post in rows})
        )
        for post in rows:
            self._gone[thread_id, post.fetched_at].append(post.text)
        is_whole = any(post.position == 1 for post in rows)
        self._spared[thread_id] = set() if is_whole else set(self.connection.scalars(untouched))

    def _drop_thread(self, thread_id: str) -> None:
        """With no post left, the title goes too."""
        listed = (urls.c.forum_id == self.forum.id, urls.c.thread_id == thread_id)
        names = self.connection.execute(
            select(urls.c.url, urls.c.title)
            .where(*listed)
            .union(select(threads.c.url, threads.c.title).where(threads.c.id == thread_id))
        ).all()
        self._mark({mark("link", address(row.url)) for row in names if row.url})
        self._mark({mark("title", bare) for row in names if len(bare := letters(row.title or "")) >= SHORTEST_TITLE})
        self.connection.execute(update(urls).where(*listed).values(title=None))
        self._spared[thread_id] = set()
        self.removed["threads"] += self.connection.execute(delete(threads).where(threads.c.id == thread_id)).rowcount

    def _delete(self, rows: Sequence[Row[Any]]) -> None:
        corrections.remove(self.connection, rows)
        self.removed["posts"] += len(rows)

    def _unquote(self, table: Table, which: ColumnElement[bool], row: Row[Any]) -> bool:
        values, gone = unquoted(self._forgotten, row._asdict(), row.thread_id)
        if gone:
            self.connection.execute(update(table).where(which).values(values))
            self._gone[row.thread_id, row.fetched_at] += gone
            self.removed["quotations"] += len(gone)
        if table is posts and "text" in values:
            keyword_index.remove(self.connection, [IndexEntry(row.number, row.indexed_title, row.text)])
            keyword_index.add(self.connection, [IndexEntry(row.number, row.indexed_title, values["text"])])
        return bool(gone)

    def _shows_any(self, page: Row[Any], scan: PageScan) -> bool:
        return (
            (page.kind == "thread" and page.thread_id is None)  # fetched for learning: its posts are not known
            or page.fetched_at not in self._spared.get(page.thread_id, {page.fetched_at})
            or (page.thread_id, page.fetched_at) in self._gone
            or scan.shows_forgotten(download_of(page, page.url), page.encoding)
        )

    def _cut(self, page: Row[Any]) -> bool:
        """Keep the page for the sake of its other posts, if all that was forgotten can be cut out of it."""
        gone = self._gone.get((page.thread_id, page.fetched_at), [])
        shown = select(posts.c.text).filter_by(thread_id=page.thread_id, fetched_at=page.fetched_at)
        if not (staying := self.connection.scalars(shown).all() if page.thread_id else []):
            return False
        original = download_of(page, page.url)
        elsewhere = [
            text for (thread_id, _), texts in self._gone.items() if thread_id == page.thread_id for text in texts
        ]
        # A page may repeat a post of another, as the opening one.
        repeated = texts_shown(decode(original.body, None, page.encoding)[0], elsewhere)
        if not (gone or repeated):
            return not shows_forgotten(self._forgotten, original, page.encoding)
        if download := redacted(self._forgotten, original, page.encoding, [*gone, *repeated], staying):
            values = {"body": compress(download.body), "headers": download.headers}
            self.connection.execute(update(pages).filter_by(number=page.number).values(values))
            self.removed["redacted_pages"] += 1
        return download is not None

    def _drop_pages(self, *conditions: ColumnElement[bool]) -> None:
        self.removed["pages"] += self.connection.execute(delete(pages).where(*conditions)).rowcount

    def _mark(self, marks: Iterable[str]) -> None:
        tombstones.add(self.connection, self.forum.id, self._host, marks)

    def _rows(self, table: Table, *conditions: ColumnElement[bool]) -> Iterator[Sequence[Row[Any]]]:
        """In batches. No cursor stays open, so that the rows may be changed on the way."""
        numbers = self.connection.scalars(select(table.c.number).where(*conditions).order_by(table.c.number)).all()
        for batch in batches(numbers):
            yield self.connection.execute(select(table).where(table.c.number.in_(batch))).all()


def _has_quotes(table: Table) -> ColumnElement[bool]:
    """Those that may have any, marked as such or typed."""
    is_typed = or_(*(table.c.text.contains(sign) for sign in SIGNS_OF_TYPED_QUOTES))
    return (cast(table.c.quotes, Text) != "[]") | is_typed
