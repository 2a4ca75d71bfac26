"""The latest job of each scheduled forum. The scheduler writes it before it submits, and the job reports to it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from sqlalchemy import Boolean, Column, Connection, Integer, Row, Table, Text, delete, select, update

from ontoforum.store.schema import metadata
from ontoforum.store.sql import upsert

scheduled_jobs = Table(
    "scheduled_jobs",
    metadata,
    Column("key", Text, primary_key=True),  # the spider and the address
    Column("source", Text, nullable=False),  # the schedule file
    Column("url", Text, nullable=False),
    Column("turn", Text, nullable=False),  # the time up to which this job serves the schedule
    Column("attempt", Integer, nullable=False),  # at this turn
    Column("job_id", Text, nullable=False, index=True),
    Column("node", Text, nullable=False),
    Column("seen_at", Text, nullable=False),  # the latest sign of life, by the scheduler's clock
    Column("is_open", Boolean, nullable=False),  # until the scheduler is done with this turn
    # What the job reports
    Column("has_started", Boolean, nullable=False),
    Column("pulse", Boolean, nullable=False),  # set by the job and cleared by the scheduler: no clocks have to agree
    Column("outcome", Text),
    Column("problem", Text),
    Column("forum_id", Text),
)


def latest_jobs(connection: Connection) -> dict[str, Row[Any]]:
    return {row.key: row for row in connection.execute(select(scheduled_jobs).order_by(scheduled_jobs.c.key))}


def save_job(connection: Connection, job: Mapping[str, Any]) -> None:
    connection.execute(upsert(connection, scheduled_jobs, ("key",)), dict(job))


def change_job(connection: Connection, job_id: str, **values: Any) -> bool:
    """False if the store does not know the job, as when another has taken its place."""
    return bool(
        connection.execute(update(scheduled_jobs).where(scheduled_jobs.c.job_id == job_id).values(values)).rowcount
    )


def remove_job(connection: Connection, key: str) -> None:
    connection.execute(delete(scheduled_jobs).where(scheduled_jobs.c.key == key))
