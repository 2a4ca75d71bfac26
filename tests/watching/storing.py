"""Adding watches, and storing posts the way that a crawl does."""

from ontoforum.store.changes import Changes
from ontoforum.store.content.posts import PostRow, ThreadPage
from ontoforum.store.sql import timestamp
from ontoforum.store.watches import watch_matches, watch_queries
from ontoforum.watching.definitions import Definer
from tests.pipelines import write


def watch(store, queries, replace=False, **options):
    definer = Definer(["en"], **options)
    with store.writing() as connection:
        return watch_queries.save(
            connection, [definer.watch(name, text) for name, text in queries.items()], replace=replace
        )


def post(store, *texts, thread="t", title="A title", author="Ann", url="https://forum.example/t"):
    """One page with these posts, whose ids are the thread's and their position."""
    ids = [f"{thread}{position}" for position in range(1, len(texts) + 1)]
    rows = [
        PostRow(id_, f"{id_}-spare", None, url, author, None, None, text, "<p></p>", [], [])
        for id_, text in zip(ids, texts, strict=True)
    ]
    page = ThreadPage({"id": thread, "forum_id": "f", "url": url, "title": title}, 1, rows, timestamp())
    write(store, Changes("f", thread=page))


def matched(store):
    with store.reading() as connection:
        return {(row.name, row.id) for row in watch_matches.newest(connection, None, None)}
