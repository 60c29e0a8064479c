"""Which engines there are, and when each was last heard of."""

from datetime import datetime

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Connection, select

from tradewind.store.sql import upsert
from tradewind.store.tables import engine_status

HEARTBEAT_SECONDS = 5


class EngineStatus(Struct):
    id: str
    hostname: str
    pid: int
    started_at: datetime
    heartbeat_at: datetime
    ended_at: datetime | None = None


def save(db: Connection, status: EngineStatus) -> None:
    upsert(db, engine_status, [asdict(status)])


def recent(db: Connection, limit: int | None = None) -> list[EngineStatus]:
    query = select(engine_status).order_by(engine_status.c.heartbeat_at.desc()).limit(limit)
    return [EngineStatus(**row._mapping) for row in db.execute(query)]
