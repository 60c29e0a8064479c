"""A cheap way to learn that anything in the store has changed."""

from sqlalchemy import Connection

_MARKS = {"sqlite": "PRAGMA data_version", "postgresql": "SELECT pg_current_snapshot()::text"}


def mark(db: Connection) -> object:
    """Differs from this connection's last answer if another has committed since."""
    value = db.exec_driver_sql(_MARKS[db.dialect.name]).scalar()
    db.rollback()
    return value
