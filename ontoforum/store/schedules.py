"""The latest job of each scheduled forum. The scheduler writes it before it submits, and the job reports to it."""

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Connection, Row, delete, select, update

from ontoforum.store.schema import scheduled_jobs
from ontoforum.store.sql import upsert


def latest_jobs(connection: Connection) -> dict[str, Row[Any]]:
    return {row.key: row for row in connection.execute(select(scheduled_jobs).order_by(scheduled_jobs.c.key))}


def save_job(connection: Connection, job: Mapping[str, Any]) -> None:
    connection.execute(upsert(connection, scheduled_jobs, ("key",)), dict(job))


def change_job(connection: Connection, job_id: str, **values: Any) -> bool:
    """Set a job's columns. False if the store does not know the job, as when another has taken its place."""
    return bool(
        connection.execute(update(scheduled_jobs).where(scheduled_jobs.c.job_id == job_id).values(values)).rowcount
    )


def remove_job(connection: Connection, key: str) -> None:
    connection.execute(delete(scheduled_jobs).where(scheduled_jobs.c.key == key))
