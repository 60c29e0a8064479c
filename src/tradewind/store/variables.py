"""Variables, encrypted on the way in and decrypted on the way out."""

from collections.abc import Iterable

from sqlalchemy import Connection, bindparam, delete, select

from tradewind.secrets import fernet
from tradewind.store.sql import upsert
from tradewind.store.tables import variable

_ONE = select(variable).where(variable.c.key == bindparam("key"))


def get(db: Connection, key: str) -> str | None:
    row = db.execute(_ONE, {"key": key}).first()
    if row is None:
        return None
    return fernet.decrypt(row.val, f"Variable {key!r}") if row.is_encrypted else str(row.val)


def keys(db: Connection) -> list[str]:
    return list(db.scalars(select(variable.c.key).order_by(variable.c.key)))


def save(db: Connection, variables: Iterable[tuple[str, str, str | None]]) -> None:
    """Takes key, value and description."""
    rows = [
        {"key": key, "val": fernet.encrypt(value), "description": description, "is_encrypted": True}
        for key, value, description in variables
    ]
    upsert(db, variable, rows)


def remove(db: Connection, key: str) -> bool:
    return bool(db.execute(delete(variable).where(variable.c.key == key)).rowcount)


def has_value(db: Connection, key: str, value: str) -> bool:
    try:
        return get(db, key) == value
    except fernet.WrongKey:
        return False
