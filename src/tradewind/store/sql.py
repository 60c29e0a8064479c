"""The few statements whose spelling differs between SQLite and PostgreSQL."""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

from sqlalchemy import Connection, Insert, Table

T = TypeVar("T")
_BATCH = 500


@cache
def _on_conflict(dialect: str, table: Table, keys: tuple[str, ...], updated: tuple[str, ...]) -> Insert:
    statement = import_module(f"sqlalchemy.dialects.{dialect}").insert(table)
    if updated:
        values = {name: statement.excluded[name] for name in updated}
        return statement.on_conflict_do_update(index_elements=keys, set_=values)  # type: ignore[no-any-return]
    return statement.on_conflict_do_nothing()  # type: ignore[no-any-return]


def insert_new(db: Connection, table: Table) -> Insert:
    """An insert that passes over rows which clash with any that exists."""
    return _on_conflict(db.dialect.name, table, (), ())


def upsert(db: Connection, table: Table, rows: Sequence[dict[str, Any]], keys: tuple[str, ...] = ()) -> None:
    """Insert the rows, or else change only the columns that they name. `keys` default to the primary key."""
    if rows:
        keys = keys or tuple(table.primary_key.columns.keys())
        updated = tuple(name for name in rows[0] if name not in keys)
        db.execute(_on_conflict(db.dialect.name, table, keys, updated), rows)


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Slices that are short enough for `IN (...)`."""
    for start in range(0, len(items), _BATCH):
        yield items[start : start + _BATCH]
