"""Connections, whose passwords and extras are encrypted."""

from collections.abc import Iterable

from msgspec.structs import asdict
from sqlalchemy import Connection, select

from tradewind.model.requests.variables import ConnectionRecord
from tradewind.secrets import fernet
from tradewind.store.sql import upsert
from tradewind.store.tables import connection

_FLAGS = {"password": "is_encrypted", "extra": "is_extra_encrypted"}


def get(db: Connection, conn_id: str) -> ConnectionRecord | None:
    row = db.execute(select(connection).where(connection.c.conn_id == conn_id)).first()
    if row is None:
        return None
    fields = dict(row._mapping)
    for name, flag in _FLAGS.items():
        if fields.pop(flag):
            fields[name] = fernet.decrypt(fields[name], f"Connection {conn_id!r}")
    return ConnectionRecord(**fields)


def save(db: Connection, connections: Iterable[ConnectionRecord]) -> None:
    rows = [asdict(each) for each in connections]
    for row in rows:
        for name, flag in _FLAGS.items():
            row[flag] = bool(row[name])
            row[name] = row[name] and fernet.encrypt(row[name])
    upsert(db, connection, rows)
