"""Reads about one DAG, shaped for people: its grid, its tasks' details, and its versions."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Text, case, func, select, true, type_coerce

from tradewind.model.records import RunRecord, TaskKey, TaskRecord
from tradewind.model.states import TaskState
from tradewind.store import runs, tasks
from tradewind.store.tables import (
    dag_run,
    dag_source,
    dag_version,
    task_detail,
    task_instance,
    task_try,
    xcom,
)

_Row = Row[*tuple[Any, ...]]
URGENCY = (
    *("failed", "upstream_failed", "up_for_retry", "awaiting_input", "running", "restarting", "deferred"),
    *("up_for_reschedule", "queued", "scheduled", "none", "success", "skipped", "removed"),
)
"""Of several instances' states, the earliest here stands for them all."""
_STATE = func.coalesce(type_coerce(task_instance.c.state, Text), "none")
_RANK = case({state: rank for rank, state in enumerate(URGENCY)}, value=_STATE)


def runs_up_to(db: Connection, dag_id: str, until: datetime | None, count: int) -> list[RunRecord]:
    """The last `count` runs, oldest first."""
    query = select(*runs.RECORD_COLUMNS).where(
        dag_run.c.dag_id == dag_id, dag_run.c.sort_date <= until if until else true()
    )
    rows = db.execute(query.order_by(dag_run.c.sort_date.desc(), dag_run.c.id.desc()).limit(count))
    return [runs.record_of(row) for row in rows][::-1]


def states_by_task(db: Connection, run_ids: Sequence[int]) -> dict[str, dict[int, str]]:
    """Each task's most urgent state in each run."""
    columns = (task_instance.c.run, task_instance.c.task_id)
    query = select(*columns, func.min(_RANK)).where(task_instance.c.run.in_(run_ids)).group_by(*columns)
    found: dict[str, dict[int, str]] = defaultdict(dict)
    for run, task_id, rank in db.execute(query).all():
        found[task_id][run] = URGENCY[rank]
    return found


def spans(db: Connection, run: int) -> Sequence[_Row]:
    """For each task of the run, over all its instances: its times, count and rank in URGENCY."""
    each = task_instance.c
    query = select(
        each.task_id,
        func.min(_RANK).label("rank"),
        func.count().filter(each.map_index >= 0).label("mapped"),
        func.max(each.try_number).label("try_number"),
        func.min(each.scheduled_at).label("scheduled_at"),
        func.min(each.started_at).label("started_at"),
        func.max(each.ended_at).label("ended_at"),
    )
    return db.execute(query.where(each.run == run).group_by(each.task_id)).all()


def state_counts(db: Connection, run: int, task_id: str) -> Counter[str]:
    query = select(task_instance.c.state, func.count()).where(
        task_instance.c.run == run, task_instance.c.task_id == task_id
    )
    return Counter({state or "none": n for state, n in db.execute(query.group_by(task_instance.c.state))})


def instances(
    db: Connection, run: int, *, task_id: str = "", state: str = "", limit: int, offset: int = 0
) -> list[tuple[TaskRecord, str | None]]:
    """Each with the label of its mapped input."""
    query = select(*tasks.RECORD_COLUMNS).where(task_instance.c.run == run)
    if task_id:
        query = query.where(task_instance.c.task_id == task_id)
    if state:
        query = query.where(_STATE.in_([state]))
    rows = db.execute(query.order_by(*task_instance.primary_key).limit(limit).offset(offset)).all()
    records = [TaskRecord(*row) for row in rows]
    details = select(task_detail.c.task_id, task_detail.c.map_index, task_detail.c.rendered).where(
        task_detail.c.run == run,
        task_detail.c.task_id.in_({task.task_id for task in records}),
        task_detail.c.map_index.in_({task.map_index for task in records} - {-1}),
    )
    labels = {(name, index): shown and shown.map_label for name, index, shown in db.execute(details)}
    return [(task, labels.get((task.task_id, task.map_index))) for task in records]


def failed_tasks(db: Connection, run: int) -> Counter[str]:
    """How many instances of each task failed, or could not run for a failure upstream."""
    query = select(task_instance.c.task_id, func.count()).where(
        task_instance.c.run == run, _STATE.in_([TaskState.FAILED, TaskState.UPSTREAM_FAILED])
    )
    return Counter(dict(db.execute(query.group_by(task_instance.c.task_id)).tuples().all()))


def run_extras(db: Connection, run: int) -> _Row:
    query = select(dag_run.c.conf, dag_run.c.note, dag_run.c.triggered_by, dag_version.c.number)
    query = query.outerjoin(dag_version, dag_version.c.id == dag_run.c.version_id)
    return db.execute(query.where(dag_run.c.id == run)).one()


def first_failed_attempt(db: Connection, run: int) -> _Row | None:
    """Of the tries that have been replaced, the one that failed first."""
    query = select(task_try).where(task_try.c.run == run, task_try.c.state == TaskState.FAILED)
    return db.execute(query.order_by(task_try.c.ended_at).limit(1)).first()


def recent_confs(db: Connection, dag_id: str) -> dict[str, str]:
    """The different confs of its last runs, each with the id of a run that had it."""
    query = select(dag_run.c.conf, dag_run.c.run_id).where(dag_run.c.dag_id == dag_id)
    rows = db.execute(query.order_by(dag_run.c.sort_date.desc()).limit(50))
    return {conf: run_id for conf, run_id in rows if conf != "{}"}


def run_dates(db: Connection, dag_id: str, since: datetime) -> Sequence[_Row]:
    query = select(dag_run.c.sort_date, dag_run.c.state).where(dag_run.c.dag_id == dag_id)
    return db.execute(query.where(dag_run.c.sort_date >= since)).all()


def xcoms_of(db: Connection, task: TaskKey, longest: int) -> Sequence[_Row]:
    """A value past `longest` characters comes as None, since half of it could not be masked."""
    size = func.length(xcom.c.value)
    query = select(xcom.c.key, case((size <= longest, xcom.c.value)).label("value"), size.label("size"))
    return db.execute(query.where(tasks.has_key(xcom)).order_by(xcom.c.key), task._asdict()).all()


def versions(db: Connection, dag_id: str) -> Sequence[_Row]:
    query = select(dag_version.c.number, dag_version.c.created_at, dag_version.c.source_digest)
    return db.execute(query.where(dag_version.c.dag_id == dag_id).order_by(dag_version.c.number.desc())).all()


def source(db: Connection, digest: str) -> str:
    return db.scalar(select(dag_source.c.source).where(dag_source.c.digest == digest)) or ""
