"""The step from format 1 to format 2. It has its own tables, so that no later change of the schema alters it."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import (
    JSON,
    Boolean,
    Column,
    Connection,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    bindparam,
    column,
    func,
    select,
    table,
    update,
)
from sqlalchemy.schema import CreateColumn

from ontoforum.pages.content.references import body_fields, files_in_markup, typed_mentions
from ontoforum.pages.content.text import Boilerplate, compose, lines_of_markup
from ontoforum.store.content.tombstones import Forgotten
from ontoforum.store.schema import LongKey, RowId

_added = MetaData()
_forums = Table(
    "forums",
    _added,
    Column("id", Text, primary_key=True),
    Column("options", JSON),
    Column("signatures", JSON),
    Column("is_site", Boolean),
)
_launches = Table(
    "launches",
    _added,
    Column("number", RowId, primary_key=True),
    Column("command", Text, nullable=False),
    Column("url", Text, nullable=False),
    Column("fields", JSON, nullable=False),
    Column("started_at", Text, nullable=False),
    Column("forum_id", Text),
    Column("run_id", RowId),
    Column("report", JSON),
    sqlite_autoincrement=True,
)
_file_contents = Table(
    "file_contents",
    _added,
    Column("digest", Text, primary_key=True),
    Column("size", Integer, nullable=False),
    Column("body", LargeBinary, nullable=False),
)
_file_urls = Table(
    "file_urls",
    _added,
    Column("forum_id", Text, ForeignKey("forums.id"), primary_key=True),
    Column("address", LongKey, primary_key=True),
    Column("url", Text, nullable=False),
    Column("final_url", Text),
    Column("digest", Text, ForeignKey("file_contents.digest"), index=True),
    Column("content_type", Text),
    Column("members_only", Boolean),
    Column("problem", Text),
    Column("fetched_at", Text, nullable=False),
)
_urls = table("urls", *map(column, ("kind", "state", "thread_id", "page", "shown", "fetched_at")))
_threads = table("threads", *map(column, ("id", "forum_id", "score", "relevant")))
_posts = table(
    "posts",
    *map(column, ("number", "thread_id", "page", "position", "status", "url", "author", "text", "html")),
    *(column(name, JSON) for name in ("quotes", "links", "files", "mentions")),
)


def upgrade(connection: Connection) -> None:
    """Add what the accounts need, and have the next crawl read every listing to its end to fill that in."""
    _add_columns(connection, "forums", *(Column(it, JSON) for it in ("unexplained", "login", "conventions")))
    _add_columns(
        connection,
        "urls",
        *(Column(it, JSON) for it in ("counts", "messages")),
        *(Column(it, Integer) for it in ("shown", "last_page", "last_number", "retry_round", "listed_round")),
        Column("attempts", Integer, nullable=False, server_default="0"),
    )
    _add_columns(connection, "threads", Column("unseen_since", Text))
    lists = (Column(it, JSON, nullable=False, server_default="[]") for it in ("links", "files", "mentions"))
    _add_columns(connection, "posts", Column("alias", Text), *lists, Column("poll", JSON))
    _add_columns(connection, "term_sets", Column("links", LargeBinary))
    _add_columns(connection, "runs", Column("settings", JSON))
    _added.create_all(connection, [_launches, _file_contents, _file_urls], checkfirst=False)
    connection.exec_driver_sql("DROP INDEX posts_by_date")
    connection.exec_driver_sql("CREATE INDEX posts_in_time ON posts (date, thread_id, position, forum_id)")
    on_page = (_posts.c.thread_id == _urls.c.thread_id, _posts.c.page == _urls.c.page, _posts.c.status == "live")
    shown = select(func.count()).where(*on_page).scalar_subquery()
    connection.execute(update(_urls).filter_by(kind="thread", state="fetched").values(shown=shown))
    connection.execute(update(_urls).filter_by(kind="index").values(fetched_at=None))
    _fill_from_markup(connection)
    _keep_verdicts_of_topics(connection)


def _add_columns(connection: Connection, name: str, *columns: Column[Any]) -> None:
    for added in Table(name, MetaData(), *columns).columns:
        connection.exec_driver_sql(f"ALTER TABLE {name} ADD COLUMN {CreateColumn(added).compile(connection)}")


def _fill_from_markup(connection: Connection) -> None:
    """Give the posts their links, files and mentions, and their quotations a place. Their text stays."""
    for forum in connection.execute(select(_forums).where(~_forums.c.is_site)).all():
        forgotten, boilerplate = Forgotten(connection, forum.id), Boilerplate(signatures=forum.signatures)
        for thread_id in connection.scalars(select(_threads.c.id).filter_by(forum_id=forum.id)).all():
            rows, authors = [], set[str | None]()
            for row in connection.execute(select(_posts).filter_by(thread_id=thread_id).order_by("position")).all():
                fields = body_fields(compose(lines_of_markup(row.html, row.url), boilerplate, row.author))
                mentions = dict.fromkeys([*fields["mentions"], *typed_mentions(row.text, authors)])
                authors.add(row.author)
                rows.append(
                    {
                        "post": row.number,
                        "links": fields["links"],
                        "files": [asdict(file) for file in files_in_markup(row.html, row.url)],
                        "mentions": forgotten.without_authors(list(mentions)),
                        "quotes": [quote | _place_of(quote, fields, row.text) for quote in row.quotes],
                    }
                )
            if rows:
                connection.execute(update(_posts).where(_posts.c.number == bindparam("post")), rows)


def _place_of(quote: dict[str, Any], fields: dict[str, Any], text: str) -> dict[str, int]:
    """Where a quotation stands in a text that an earlier release read, which may differ a little from today's."""
    same = next((it for it in fields["quotes"] if it["text"] == quote["text"]), {"offset": 0, "depth": 0})
    before = fields["text"][: same["offset"]]
    last_line = before.rpartition("\n")[2]
    found = text.find(last_line)
    offset = len(before) if text.startswith(before) else found + len(last_line) if found >= 0 else 0
    return {"offset": offset, "depth": same["depth"]}


def _keep_verdicts_of_topics(connection: Connection) -> None:
    """Format 1 called every thread relevant unless `tunnel` had judged it. Its summaries drew these lines instead."""
    for forum in connection.execute(select(_forums)).all():
        least = {"order": 1.6, "average": 1.0}.get(forum.options.get("focus"))
        if least or not forum.options.get("terms"):
            verdict = _threads.c.score >= least if least and forum.options.get("terms") else None
            connection.execute(update(_threads).filter_by(forum_id=forum.id).values(relevant=verdict))
