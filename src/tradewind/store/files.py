"""What is known of each DAG file."""

from collections.abc import Sequence

from sqlalchemy import Connection, delete, select

from tradewind.model.files import FileRecord
from tradewind.store.sql import batches, upsert
from tradewind.store.tables import dag_file


def load(db: Connection, paths: Sequence[str] | None = None) -> dict[str, FileRecord]:
    query = select(dag_file.c.path, dag_file.c.record)
    queries = (
        [query] if paths is None else [query.where(dag_file.c.path.in_(some)) for some in batches(paths)]
    )
    return {row.path: row.record for each in queries for row in db.execute(each)}


def failed(db: Connection) -> list[FileRecord]:
    return list(
        db.scalars(select(dag_file.c.record).where(dag_file.c.failure.is_not(None)).order_by(dag_file.c.path))
    )


def save(db: Connection, record: FileRecord) -> None:
    row = {
        "path": record.file.path,
        "record": record,
        "failure": record.failure,
        "parsed_at": record.parsed_at,
    }
    upsert(db, dag_file, [row], keys=("path",))


def remove(db: Connection, path: str) -> None:
    db.execute(delete(dag_file).where(dag_file.c.path == path))
