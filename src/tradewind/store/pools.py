"""Pools."""

from collections.abc import Iterable

from msgspec.structs import asdict
from sqlalchemy import Connection, delete, select

from tradewind.model.errors import NotFound, suggest
from tradewind.model.records import PoolRecord
from tradewind.store.sql import upsert
from tradewind.store.tables import pool


def load(db: Connection) -> list[PoolRecord]:
    return [PoolRecord(**row._mapping) for row in db.execute(select(pool).order_by(pool.c.name))]


def require(db: Connection, name: str) -> PoolRecord:
    pools = {each.name: each for each in load(db)}
    if name not in pools:
        raise NotFound(f"There is no pool {name!r}.{suggest(name, pools)}")
    return pools[name]


def save(db: Connection, pools: Iterable[PoolRecord]) -> None:
    upsert(db, pool, [asdict(each) for each in pools])


def remove(db: Connection, name: str) -> None:
    db.execute(delete(pool).where(pool.c.name == name))
