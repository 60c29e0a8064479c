"""Opens the store, and gives out connections for reading and for writing."""

import os
import socket
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Self

from sqlalchemy import Connection, create_engine, event
from sqlalchemy.exc import DBAPIError

from tradewind.config import paths
from tradewind.model.errors import TradewindError
from tradewind.store import inbox, schema

__all__ = ["Connection", "Store", "StoreError"]

_BUSY_SECONDS = 60


class StoreError(TradewindError):
    """The database could not do it, and nothing was changed."""


def _prepare_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.executescript("PRAGMA synchronous=FULL; PRAGMA foreign_keys=ON")


class Store:
    def __init__(self, url: str) -> None:
        path = paths.sqlite_path(url)
        if path is None:
            raise TradewindError("[database] sql_alchemy_conn must name a SQLite file: sqlite:////path.db")
        self.name = str(path)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT, 0o600))
        # With the driver's own transactions off, `write` can begin one that takes the lock at once.
        options = {"isolation_level": None, "timeout": _BUSY_SECONDS}
        self._engine = create_engine(f"sqlite:///{path}", connect_args=options, hide_parameters=True)
        event.listen(self._engine, "connect", _prepare_sqlite)

    @classmethod
    def open(cls, url: str | None = None) -> Self:
        """The configured store, created or migrated if need be."""
        store = cls(url or paths.store_url())
        with store.read() as db:
            if schema.is_current(db):
                return store
        with paths.lock("migration"):
            with store.read() as db:
                db.exec_driver_sql("PRAGMA journal_mode=WAL")
            with store.write() as db:
                schema.migrate(db)
        return store

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def read(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as db:
                yield db
        except DBAPIError as error:
            raise StoreError(f"The store at {self.name} failed: {error.orig}") from error

    @contextmanager
    def write(self, *, wake: bool = True) -> Iterator[Connection]:
        """One transaction under the write lock. If it leaves word in the inbox, the engine is woken."""
        with self.read() as db:
            db.exec_driver_sql("BEGIN IMMEDIATE")
            yield db
            db.commit()
            if db.info.pop(inbox.POSTED, False) and wake:
                self._wake_engine()

    def _wake_engine(self) -> None:
        # If nobody listens, the next engine to start, or its slow sweep, finds the entry.
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as bell, suppress(OSError):
            bell.sendto(b"!", socket.MSG_DONTWAIT, paths.socket_path("wake"))
