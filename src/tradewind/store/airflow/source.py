"""Airflow's rows as our records. Its tables are reflected, since their columns differ between releases."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection, MetaData, Select, create_engine, exc, make_url, select

from tradewind.model.errors import Invalid
from tradewind.model.records import PoolRecord, RunRecord, TaskRecord
from tradewind.model.requests.variables import ConnectionRecord, VariableEntry
from tradewind.model.states import RunState, RunType, TaskState
from tradewind.secrets import fernet
from tradewind.store.airflow import plain_pickle

_TABLES = """
    connection dag dag_run dag_run_note slot_pool task_instance variable xcom xcom_v1 xcom_v2
"""
Row = Mapping[Any, Any]
XComs = dict[tuple[str, int], dict[str, str]]


class OldRun(NamedTuple):
    run: RunRecord
    """With Airflow's own id."""
    conf: str
    note: str | None


def _utc(moment: datetime | None) -> datetime | None:
    return moment and (moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC))


def _plain(row: Row, column: str, flag: str, what: str) -> Any:
    """Airflow encrypts with `[core] fernet_key`, which is one of our keys too."""
    return fernet.decrypt(row[column], what) if row[flag] and row[column] else row[column]


def _index(row: Row) -> int:
    return int(row.get("map_index", row.get("region_index", -1)))


class AirflowDatabase:
    def __init__(self, db: Connection) -> None:
        self._db, metadata = db, MetaData()
        metadata.reflect(db, only=lambda name, _: name in _TABLES.split(), resolve_fks=False)
        self._tables = metadata.tables
        columns = self._tables["task_instance"].c if "task_instance" in self._tables else ()
        if "dag_id" not in columns or not ("map_index" in columns or "region_index" in columns):
            raise Invalid("That is not a database of Airflow 2.3 or later.")
        self.major = 3 if "logical_date" in self._tables["dag_run"].c else 2
        self.left_out: Counter[str] = Counter()

    def _select(self, table: str, **values: Any) -> Select[Any]:
        return select(self._tables[table]).filter_by(**values)

    def _rows(self, table: str, **values: Any) -> list[Row]:
        """None from a table that this release does not have."""
        return (
            list(self._db.execute(self._select(table, **values)).mappings()) if table in self._tables else []
        )

    def variables(self) -> list[VariableEntry]:
        return [
            VariableEntry(
                row["key"],
                _plain(row, "val", "is_encrypted", f"Airflow's Variable {row['key']!r}") or "",
                row["description"],
            )
            for row in self._rows("variable")
        ]

    def connections(self) -> Iterator[ConnectionRecord]:
        for row in self._rows("connection"):
            what = f"Airflow's connection {row['conn_id']!r}"
            yield replace(
                ConnectionRecord(**{name: row[name] for name in ConnectionRecord.__struct_fields__}),
                password=_plain(row, "password", "is_encrypted", what),
                extra=_plain(row, "extra", "is_extra_encrypted", what),
            )

    def pools(self) -> list[PoolRecord]:
        return [
            PoolRecord(row["pool"], row["slots"], row["description"], bool(row.get("include_deferred")))
            for row in self._rows("slot_pool")
        ]

    def paused_flags(self) -> dict[str, bool]:
        return {row["dag_id"]: bool(row["is_paused"]) for row in self._rows("dag")}

    def runs_under_way(self) -> list[tuple[str, str]]:
        query = self._select("dag_run", state=RunState.RUNNING.value)
        return [(row.dag_id, row.run_id) for row in self._db.execute(query)]

    def _conf(self, stored: Any) -> str:
        try:
            return json.dumps((plain_pickle.read(stored) if isinstance(stored, bytes) else stored) or {})
        except ValueError:
            self.left_out["runs' confs, which are pickled objects"] += 1
            return "{}"

    def runs(self, dag_id: str, version_id: int) -> Iterator[OldRun]:
        for row in self._rows("dag_run", dag_id=dag_id):
            date = _utc(row.get("logical_date") or row.get("execution_date"))
            due = _utc(row.get("run_after") or row["data_interval_end"] or date)
            assert due
            run = RunRecord(
                id=row["id"],
                dag_id=dag_id,
                run_id=row["run_id"],
                run_type=RunType(row["run_type"]),
                state=RunState(row["state"]),
                version_id=version_id,
                logical_date=date,
                interval_start=_utc(row["data_interval_start"]),
                interval_end=_utc(row["data_interval_end"]),
                run_after=due,
                queued_at=_utc(row["queued_at"] or row["start_date"]) or due,
                started_at=_utc(row["start_date"]),
                ended_at=_utc(row["end_date"]),
                partition_key=row.get("partition_key"),
                clear_number=row.get("clear_number", 0),
            )
            notes = self._rows("dag_run_note", dag_run_id=run.id)
            yield OldRun(run, self._conf(row["conf"]), notes[0]["content"] if notes else None)

    def _current_instances(self, run: RunRecord) -> list[Row]:
        """From 3.4 on, earlier tries are rows of the same table."""
        rows = self._rows("task_instance", dag_id=run.dag_id, run_id=run.run_id)
        return [row for row in rows if row.get("working_set", True)]

    def tasks(self, run: RunRecord) -> list[TaskRecord]:
        return [
            TaskRecord(
                run.id,
                row["task_id"],
                _index(row),
                TaskState.__members__.get((row["state"] or "").upper()),
                row["try_number"] or 0,
                max(row["max_tries"] or 0, 0),
                hostname=row["hostname"] or None,
                queued_at=_utc(row["queued_dttm"]),
                started_at=_utc(row["start_date"]),
                ended_at=_utc(row["end_date"]),
            )
            for row in self._current_instances(run)
        ]

    def xcoms(self, run: RunRecord) -> XComs:
        """As JSON text, by task and map index."""
        rows = [(row, row) for table in ("xcom", "xcom_v1") for row in self._rows(table, dag_run_id=run.id)]
        if "xcom_v2" in self._tables:
            rows += [
                (task, row)
                for task in self._current_instances(run)
                for row in self._rows("xcom_v2", task_instance_id=task["id"])
            ]
        found: XComs = {}
        for task, row in rows:
            try:
                value = json.loads(row["value"]) if isinstance(row["value"], bytes) else row["value"]
            except ValueError:
                self.left_out["XComs, which are pickled"] += 1
            else:
                found.setdefault((task["task_id"], _index(task)), {})[row["key"]] = json.dumps(value)
        return found


@contextmanager
def opened(address: str) -> Iterator[AirflowDatabase]:
    """`address` is Airflow's `sql_alchemy_conn`, or the path of its SQLite file."""
    try:
        url = make_url(address if "://" in address else f"sqlite:///{address}")
        options: dict[str, Any] = {}
        if url.get_backend_name() == "sqlite":
            file = Path(url.database or "").expanduser().absolute()
            engine = create_engine(
                "sqlite://", creator=lambda: sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
            )
        elif url.get_backend_name() in ("postgres", "postgresql"):
            engine = create_engine(url.set(drivername="postgresql+psycopg"))
            options = {"postgresql_readonly": True, "isolation_level": "REPEATABLE READ"}
        else:
            raise Invalid(f"Only SQLite and PostgreSQL can be imported, not {url.get_backend_name()}.")
        with engine.connect().execution_options(**options) as db:
            yield AirflowDatabase(db)
    except exc.DBAPIError as error:
        raise Invalid(f"Cannot read Airflow's database: {error.orig}") from None
    except exc.ArgumentError:
        raise Invalid("Give Airflow's sql_alchemy_conn, or the path of its SQLite file.") from None
