"""The crawls, previews and imports that the web page has started."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, Row, select, update

from ontoforum.store.schema import launches, runs
from ontoforum.store.sql import timestamp


def add(connection: Connection, command: str, url: str, fields: Mapping[str, str]) -> int:
    row = {"command": command, "url": url, "fields": dict(fields), "started_at": timestamp()}
    return int(connection.execute(launches.insert().values(row).returning(launches.c.number)).scalar_one())


def attach_run(connection: Connection, number: int, run_id: int) -> None:
    forum_id = connection.scalar(select(runs.c.forum_id).filter_by(id=run_id))
    connection.execute(update(launches).filter_by(number=number).values(run_id=run_id, forum_id=forum_id))


def end(connection: Connection, number: int, report: Mapping[str, Any]) -> None:
    connection.execute(update(launches).filter_by(number=number).values(report=dict(report)))


def load(connection: Connection, number: int) -> Row[Any] | None:
    return connection.execute(select(launches).filter_by(number=number)).first()


def latest(connection: Connection, limit: int, **columns: Any) -> Sequence[Row[Any]]:
    """Of those whose columns have these values."""
    newest_first = select(launches).filter_by(**columns).order_by(launches.c.number.desc())
    return connection.execute(newest_first.limit(limit)).all()
