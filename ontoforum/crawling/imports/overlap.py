"""Which of a page's posts the store holds already, whatever the page's URL says."""

from __future__ import annotations

from collections import Counter
from typing import NamedTuple

from ontoforum.crawling.forum.posts.rows import post_rows
from ontoforum.crawling.run.facts import Run
from ontoforum.learning.conventions import Conventions
from ontoforum.learning.extractor import Extractor
from ontoforum.pages.page import Page
from ontoforum.pages.posts.extract import read_posts
from ontoforum.reconcile.identity import number_mark, words_mark
from ontoforum.store.content import held, post_queries

TELLING_TEXT = 40  # characters, from which an author's words identify a post


class Overlap(NamedTuple):
    """How many posts are not held, and the thread that has most of the others."""

    new: int
    thread_id: str | None = None
    thread_url: str | None = None


def overlap_of(run: Run, extractor: Extractor, conventions: Conventions, page: Page) -> Overlap:
    profile, parts = run.profile, extractor.locate(page) if extractor.ready else page.post_parts
    rows = post_rows("", read_posts(page.document, parts, profile.date_order, profile.language), conventions)
    marks = [mark for it in rows for mark in (number_mark(it.key, 0), words_mark(it.author, it.text)) if mark]
    threads: Counter[str] = Counter()
    with run.store.reading() as connection:
        others = held.posts_like(connection, run.forum_id, marks, [it.date for it in rows if it.date])
        for row in rows:
            by_author = (it for it in others if it.author == row.author)
            twins = (
                it.thread_id
                for it in by_author
                if (it.text == row.text and (it.date == row.date or len(row.text) > TELLING_TEXT))
                or (row.is_timed and it.date == row.date and it.text[:TELLING_TEXT] == row.text[:TELLING_TEXT])
            )
            threads.update(set(twins))
        if not threads:
            return Overlap(len(rows))
        thread_id, count = threads.most_common(1)[0]
        return Overlap(len(rows) - count, thread_id, post_queries.thread_url(connection, thread_id))
