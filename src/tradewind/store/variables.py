"""Variables, encrypted on the way in and decrypted on the way out."""

from collections.abc import Iterable, Sequence
from typing import Any

from msgspec import Struct
from sqlalchemy import Connection, Row, bindparam, delete, select

from tradewind.model.requests.variables import VariableEntry
from tradewind.secrets import fernet
from tradewind.secrets.shown import hide
from tradewind.store import encryption, keyed
from tradewind.store.sql import upsert
from tradewind.store.tables import variable

_ONE = select(variable).where(variable.c.key == bindparam("key"))


class ShownVariable(Struct, frozen=True):
    """With its secrets masked. If it cannot be decrypted, it has an error in place of a value."""

    key: str
    value: str | None
    description: str | None
    is_encrypted: bool
    error: str | None = None


def _value(row: Row[Any]) -> str:
    return fernet.decrypt(row.val, f"Variable {row.key!r}") if row.is_encrypted else str(row.val)


def _shown(row: Row[Any]) -> ShownVariable:
    try:
        return ShownVariable(row.key, hide(_value(row), row.key), row.description, row.is_encrypted)
    except fernet.WrongKey as error:
        return ShownVariable(row.key, None, row.description, row.is_encrypted, str(error))


def get(db: Connection, key: str) -> str | None:
    row = db.execute(_ONE, {"key": key}).first()
    return None if row is None else _value(row)


def shown(db: Connection, key: str) -> ShownVariable | None:
    row = db.execute(_ONE, {"key": key}).first()
    return None if row is None else _shown(row)


def listing(
    db: Connection, *, search: str = "", order_by: str = "key", limit: int | None = None, offset: int = 0
) -> tuple[list[ShownVariable], int]:
    rows, total = keyed.page(db, variable, search, order_by, limit, offset)
    return [_shown(row) for row in rows], total


def keys(db: Connection, prefix: str = "") -> list[str]:
    # SQLite's LIKE ignores case.
    wanted = select(variable.c.key).where(variable.c.key.startswith(prefix, autoescape=True))
    return [key for key in db.scalars(wanted.order_by(variable.c.key)) if key.startswith(prefix)]


def entries(db: Connection, keys: Sequence[str] | None = None) -> list[VariableEntry]:
    return [VariableEntry(row.key, _value(row), row.description) for row in keyed.rows(db, variable, keys)]


def existing(db: Connection, keys: Sequence[str]) -> dict[str, VariableEntry | None]:
    """Those of the keys that are stored. None stands for one that cannot be decrypted."""
    found: dict[str, VariableEntry | None] = {}
    for row in keyed.rows(db, variable, keys):
        try:
            found[row.key] = VariableEntry(row.key, _value(row), row.description)
        except fernet.WrongKey:
            found[row.key] = None
    return found


def save(db: Connection, variables: Iterable[tuple[str, str, str | None]]) -> None:
    """Takes key, value and description."""
    encrypts = fernet.is_on()
    rows = [
        {
            "key": key,
            "val": fernet.encrypt(value) if encrypts else value,
            "description": description,
            "is_encrypted": encrypts,
        }
        for key, value, description in variables
    ]
    upsert(db, variable, rows)
    if rows and encrypts:
        encryption.note_key(db)


def remove(db: Connection, key: str) -> bool:
    return bool(db.execute(delete(variable).where(variable.c.key == key)).rowcount)
