"""The lists that the REST API serves."""

from collections import Counter, defaultdict
from collections.abc import Collection
from typing import Any

from sqlalchemy import Connection, Float, Table, Text, and_, cast, func, or_, select, tuple_
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.functions import FunctionElement

from tradewind.model.states import RunState, TaskState
from tradewind.store import asset_events
from tradewind.store.assets import use_names
from tradewind.store.listing import Condition, Listing
from tradewind.store.runs import RECORD_COLUMNS
from tradewind.store.scope import DagScope, within
from tradewind.store.tables import (
    asset,
    asset_alias,
    asset_event,
    asset_use,
    audit_entry,
    dag,
    dag_file,
    dag_run,
    dag_source,
    dag_tag,
    dag_version,
    human_input,
    task_detail,
    task_instance,
    xcom,
)


class _Seconds(FunctionElement[float]):
    """From its first argument to its second."""

    type = Float()
    inherit_cache = True


@compiles(_Seconds)
def _seconds(element: _Seconds, compiler: Any, **options: Any) -> str:
    start, end = (compiler.process(each, **options) for each in element.clauses)
    if compiler.dialect.name == "sqlite":
        return f"((julianday({end}) - julianday({start})) * 86400)"
    return f"extract(epoch from {end} - {start})"


def _duration(table: Table) -> _Seconds:
    return _Seconds(table.c.started_at, table.c.ended_at)


def _tagged(tags: list[str]) -> Condition:
    return dag.c.dag_id.in_(select(dag_tag.c.dag_id).where(dag_tag.c.tag.in_(tags)))


def _of_last_run(name: str) -> Any:
    query = select(dag_run.c[name]).where(dag_run.c.dag_id == dag.c.dag_id, ~dag_run.c.is_test)
    return query.order_by(dag_run.c.sort_date.desc()).limit(1).scalar_subquery()


def _owned_by(owners: list[str]) -> Condition:
    return or_(*(cast(dag.c.owners, Text).icontains(owner, autoescape=True) for owner in owners))


def _defines_only(scope: frozenset[str]) -> Condition:
    """A file's text may tell of every DAG in it."""
    path, paths, visible = dag_file.c.path, select(dag.c.path), within(dag.c.dag_id, scope)
    return path.in_(paths.where(visible)) & path.not_in(paths.where(~visible))


DAGS = Listing(
    select(
        *(dag.c[name] for name in ("dag_id", "path", "version_id", "spec", "display_name", "is_paused")),
        *(dag.c[name] for name in ("is_draining", "is_stale", "has_import_error", "next_run_after")),
        dag.c.next_interval_start,
        dag.c.next_interval_end,
        dag_file.c.parsed_at,
        dag_file.c.record,
    ).select_from(dag.outerjoin(dag_file, dag.c.path == dag_file.c.path)),
    [dag.c.dag_id],
    hidden={
        "last_run_state": _of_last_run("state"),
        "last_run_start": _of_last_run("started_at"),
        "waits_for_assets": dag.c.dag_id.in_(
            select(asset_use.c.dag_id).where(asset_use.c.role == "schedule")
        ),
    },
    conditions={
        "tags": _tagged,
        "all_tags": lambda tags: and_(*(_tagged([tag]) for tag in tags)),
        "owners": _owned_by,
    },
)
VERSIONS = Listing(
    select(
        *(dag_version.c[name] for name in ("id", "dag_id", "number", "created_at", "source_digest")),
        dag.c.display_name,
    ).join(dag),
    [dag_version.c.id],
)
VERSION_SPECS = Listing(select(dag_version), [dag_version.c.id])
SOURCES = Listing(select(dag_source), [dag_source.c.digest])
RUNS = Listing(
    select(*RECORD_COLUMNS, dag_run.c.conf, dag_run.c.note, dag_run.c.triggered_by),
    [dag_run.c.id],
    hidden={"duration": _duration(dag_run), "sort_date": dag_run.c.sort_date},
    conditions={
        "versions": lambda numbers: dag_run.c.version_id.in_(
            select(dag_version.c.id).where(dag_version.c.number.in_(numbers))
        )
    },
)
_OF_RUN = [dag_run.c[name] for name in ("dag_id", "run_id", "logical_date", "run_after", "version_id")]
TASKS = Listing(
    select(task_instance, *_OF_RUN, task_detail.c.rendered, task_detail.c.note).select_from(
        task_instance.join(dag_run).outerjoin(
            task_detail, and_(*(task_detail.c[key.name] == key for key in task_instance.primary_key))
        )
    ),
    list(task_instance.primary_key),
    narrower=[task_instance, task_instance.join(dag_run)],
    hidden={"duration": _duration(task_instance), "sort_date": dag_run.c.sort_date},
    conditions={"tasks": lambda pairs: tuple_(dag_run.c.dag_id, task_instance.c.task_id).in_(pairs)},
)
XCOMS = Listing(
    select(*xcom.primary_key, xcom.c.created_at, *_OF_RUN).join(dag_run),
    list(xcom.primary_key),
    narrower=[xcom],
)
IMPORT_ERRORS = Listing(
    select(dag_file.c.id, dag_file.c.path, dag_file.c.parsed_at, dag_file.c.failure).where(
        dag_file.c.failure.is_not(None)
    ),
    [dag_file.c.id],
    conditions={"defines_only": _defines_only},
)
EVENTS = Listing(select(audit_entry), [audit_entry.c.id])
_USE = select(asset_use.c.dag_id).where(use_names(asset.c.name, asset.c.uri))
ASSETS = Listing(
    select(asset),
    [asset.c.id],
    hidden={
        "is_active": _USE.join(dag).where(~dag.c.is_stale).exists()
        | asset.c.id.in_(select(asset_alias.c.asset_id))
    },
    conditions={"dag_ids": lambda dag_ids: _USE.where(asset_use.c.dag_id.in_(dag_ids)).exists()},
)
ASSET_EVENTS = Listing(asset_events.EVENTS, [asset_event.c.id], narrower=[asset_event])
ALIASED = Listing(select(asset_alias), list(asset_alias.primary_key))
QUESTIONS = Listing(
    select(
        human_input, dag_run.c.dag_id, dag_run.c.run_id, dag_run.c.run_after, task_instance.c.state
    ).select_from(
        human_input.join(dag_run).join(
            task_instance, and_(*(task_instance.c[key.name] == key for key in human_input.primary_key))
        )
    ),
    list(human_input.primary_key),
    hidden={"is_answered": human_input.c.responded_at.is_not(None)},
)


def tags(db: Connection, scope: DagScope) -> list[str]:
    query = select(dag_tag.c.tag).join(dag).where(within(dag.c.dag_id, scope), ~dag.c.is_stale)
    return list(db.scalars(query.distinct().order_by(dag_tag.c.tag)))


def run_counts(db: Connection, scope: DagScope) -> dict[str, Counter[RunState]]:
    query = select(dag_run.c.dag_id, dag_run.c.state, func.count()).where(within(dag_run.c.dag_id, scope))
    counts: dict[str, Counter[RunState]] = defaultdict(Counter)
    for dag_id, state, count in db.execute(query.group_by(dag_run.c.dag_id, dag_run.c.state)):
        counts[dag_id][state] = count
    return counts


def task_counts(db: Connection, states: Collection[TaskState]) -> list[tuple[str, str, TaskState, int]]:
    """By DAG, task and state."""
    groups = (dag_run.c.dag_id, task_instance.c.task_id, task_instance.c.state)
    query = select(*groups, func.count()).select_from(task_instance.join(dag_run))
    query = query.where(task_instance.c.state.in_(states), ~dag_run.c.is_test)
    return list(db.execute(query.group_by(*groups)).tuples())
