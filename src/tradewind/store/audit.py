"""Who changed what."""

from datetime import UTC, datetime
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Connection, select

from tradewind.secrets.redaction import Redactor
from tradewind.store.tables import audit_entry


class Actor(Struct, frozen=True):
    name: str
    via: Literal["cli", "api", "ui", "task", "scheduler"]


def record(
    db: Connection,
    actor: Actor,
    event: str,
    *,
    dag_id: str | None = None,
    run_id: str | None = None,
    task_id: str | None = None,
    **details: Any,
) -> None:
    """Details under sensitive names are masked. Pass no Variable's value and no password at all."""
    row = {
        "at": datetime.now(UTC),
        "actor": actor.name,
        "via": actor.via,
        "event": event,
        "dag_id": dag_id,
        "run_id": run_id,
        "task_id": task_id,
        "details": Redactor().value(details),
    }
    db.execute(audit_entry.insert(), row)


def has_happened(db: Connection, event: str) -> bool:
    return db.scalar(select(audit_entry.c.id).where(audit_entry.c.event == event).limit(1)) is not None
