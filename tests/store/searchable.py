"""A small real store for the tests of search and export."""

from ontoforum.store.index import keyword_index
from ontoforum.store.index.entry import IndexEntry
from ontoforum.store.schema import forums, posts, threads

FORUMS = {
    "a1": ("https://health.example/forum/", "Health Talk"),
    "b2": ("https://health.example/forum/archive/", None),
    "c3": ("http://cars.example:8080/", "Motors"),
}


def fill(store, specs):
    """Store and index one post for each dict of fields. The ids are p1, p2 and so on, by default in a thread each."""
    with store.writing() as connection:
        for forum_id, (entry, name) in FORUMS.items():
            connection.execute(
                forums.insert().values(id=forum_id, entry=entry, name=name, language="en", profile={}, options={})
            )
        known_threads = set()
        for number, spec in enumerate(specs, 1):
            post = _defaults(number) | spec
            thread = {field: post.pop(field, None) for field in ("title", "board", "rank")}
            if post["thread_id"] not in known_threads:
                known_threads.add(post["thread_id"])
                connection.execute(
                    threads.insert().values(id=post["thread_id"], forum_id=post["forum_id"], url=post["url"], **thread)
                )
            connection.execute(posts.insert().values(post))
            title = (thread["title"] or "") if post["position"] == 1 else ""
            keyword_index.add(connection, [IndexEntry(number, title, post["text"])])


def _defaults(number):
    return {
        "number": number,
        "id": f"p{number}",
        "forum_id": "a1",
        "thread_id": f"t{number:05}",
        "page": 1,
        "position": 1,
        "url": f"https://health.example/forum/post/{number}",
        "first_seen": "2025-01-01T00:00:00Z",
        "fetched_at": "2025-01-01T00:00:00Z",
        "revision": 1,
        "status": "live",
        "members_only": False,
        "text": "fever",
        "html": "<p>fever</p>",
        "quotes": [],
        "concepts": [],
    }
