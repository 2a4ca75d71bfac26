"""The tables. Times are ISO 8601 text in UTC, so that they sort and compare alike in every database."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Float,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData()

# SQLite only makes a column the row id if its type is spelt INTEGER.
RowId = BigInteger().with_variant(Integer, "sqlite")

forums = Table(
    "forums",
    metadata,
    Column("id", Text, primary_key=True),
    Column("entry", Text, nullable=False),
    Column("name", Text),
    Column("language", Text),
    Column("profile", JSON, nullable=False),
    Column("options", JSON, nullable=False),  # the topic and scope, which a later run reuses
)

threads = Table(
    "threads",
    metadata,
    Column("id", Text, primary_key=True),
    Column("forum_id", Text, ForeignKey("forums.id"), nullable=False, index=True),
    Column("url", Text, nullable=False),
    Column("title", Text),
    Column("board", Text),
    Column("rank", Float),
    Column("relevant", Boolean),  # null until the thread is judged
    Index("threads_by_board", "board", "forum_id"),
)

posts = Table(
    "posts",
    metadata,
    Column("number", RowId, primary_key=True),  # private to this store; the keyword index refers to it
    Column("id", Text, nullable=False, unique=True),
    Column("forum_id", Text, ForeignKey("forums.id"), nullable=False),
    Column("thread_id", Text, ForeignKey("threads.id"), nullable=False),
    Column("page", Integer, nullable=False),  # which page of the thread showed it, from 1
    Column("position", Integer, nullable=False),
    Column("reply_to", Text),
    Column("url", Text, nullable=False),
    Column("author", Text),
    Column("date", Text),
    Column("date_text", Text),
    Column("first_seen", Text, nullable=False),
    Column("fetched_at", Text, nullable=False),
    Column("revision", Integer, nullable=False),
    Column("status", Text, nullable=False),  # live or deleted
    Column("members_only", Boolean, nullable=False),
    Column("text", Text, nullable=False),
    Column("html", Text, nullable=False),
    Column("quotes", JSON, nullable=False),
    Column("concepts", JSON, nullable=False),
    Index("posts_by_thread", "thread_id", "page"),
    Index("posts_by_author", "forum_id", "author"),
    Index("posts_deleted", "status", sqlite_where=text("status = 'deleted'")),  # lets search skip them unread
)

pages = Table(
    "pages",
    metadata,
    Column("number", RowId, primary_key=True),
    Column("address", Text, nullable=False, unique=True),  # the URL, reduced for comparing
    Column("url", Text, nullable=False),
    Column("fetched_at", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
)
