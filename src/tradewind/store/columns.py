"""The column types that our tables share."""

from datetime import UTC, datetime
from typing import Any

from msgspec import json
from sqlalchemy import BigInteger, DateTime, Dialect, Integer, MetaData, Table, Text, TypeDecorator, event
from sqlalchemy.types import TypeEngine

from tradewind.model.wire import plain

metadata = MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)
Id = BigInteger().with_variant(Integer(), "sqlite")
"""SQLite numbers rows itself only in a column declared INTEGER."""
_encode = json.Encoder(enc_hook=plain).encode
_AS_IN_SQLITE: dict[type, TypeEngine[Any]] = {
    Integer: Integer().with_variant(BigInteger(), "postgresql"),
    Text: Text().with_variant(Text(collation="C"), "postgresql"),
}


@event.listens_for(Table, "after_parent_attach")
def _match_sqlite(table: Table, parent: MetaData) -> None:
    """In both databases, numbers have 64 bits, and text sorts by code point whatever the server's locale."""
    if parent is metadata:
        for column in table.columns:
            column.type = _AS_IN_SQLITE.get(type(column.type), column.type)


class UtcTime(TypeDecorator[datetime]):
    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and (value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC))


class Json(TypeDecorator[Any]):
    """A value of the given type, as JSON text."""

    impl = Text
    cache_ok = True

    def __init__(self, shape: Any = Any) -> None:
        super().__init__()
        self.shape = shape

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else _encode(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else json.decode(value, type=self.shape)


class Word(TypeDecorator[Any]):
    """A member of a string enum, as plain text: a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, words: Any = str) -> None:
        super().__init__()
        self.words = words

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else self.words(value)
