"""Runs."""

import asyncio
import json
from collections.abc import AsyncIterator, Sequence
from typing import Annotated, Any, Literal

from fastapi import Query
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import StreamingResponse

from tradewind.api.inputs import Body, Count, Fields, Moment, UpdateMask
from tradewind.api.lists import DURATION, By, Parameters, patterns, ranges
from tradewind.api.permissions import CREATE, DELETE, EDIT, READ, Resource
from tradewind.api.routes.task_changes import Note
from tradewind.api.routes.tasks import RUN, require_path, seconds, shown_tasks
from tradewind.api.routes.versions import Versions
from tradewind.api.routing import Call, Routes, Shown, collection, nulls, only_fields, picked
from tradewind.engine.actions import notes
from tradewind.engine.actions import runs as actions
from tradewind.engine.actions import tasks as task_actions
from tradewind.model.errors import Invalid
from tradewind.model.records import RunRecord, TaskKey
from tradewind.model.states import ACTIVE_RUN_STATES, FAILED_STATES, RunState, RunType
from tradewind.secrets.redaction import Redactor
from tradewind.store import dags, runs, tasks, xcoms
from tradewind.store.database import Store
from tradewind.store.listing import Wanted
from tradewind.store.listings import RUNS

route = Routes("Runs")
_SHORTEST_INTERVAL = 0.02
_COPIED_TO_V1 = """dag_run_id dag_id start_date end_date data_interval_start data_interval_end
    last_scheduling_decision state conf note"""
_V1_TYPES = {
    RunType.OPERATOR_TRIGGERED: RunType.MANUAL,
    RunType.ASSET_MATERIALIZATION: RunType.MANUAL,
    RunType.ASSET_TRIGGERED: RunType.DATASET_TRIGGERED,
}
_CAUSES = {
    RunType.SCHEDULED: "timetable",
    RunType.BACKFILL_JOB: "backfill",
    RunType.OPERATOR_TRIGGERED: "operator",
    RunType.ASSET_TRIGGERED: "asset",
}
_DATES = {
    "start_date": "started_at",
    "end_date": "ended_at",
    "run_after": "run_after",
    "logical_date": "logical_date",
    "execution_date": "sort_date",
}
_LIST = Parameters(
    {
        **ranges(**_DATES),
        **DURATION,
        **patterns(
            dag_id="dag_id",
            run_id="run_id",
            triggering_user_name="triggered_by",
            partition_key="partition_key",
        ),
        "state": By("state", "in", list[RunState]),
        "states": By("state", "in", list[RunState | None]),
        "dag_ids": By("dag_id", "in", list[str]),
        "dag_version": By("versions", "", list[Count]),
        "conf_contains": By("conf", "contains"),
    },
    {
        **_DATES,
        **{name: name for name in ("id", "state", "dag_id", "run_id", "duration", "queued_at")},
        "dag_run_id": "run_id",
        "data_interval_start": "interval_start",
        "data_interval_end": "interval_end",
    },
    run_type=list[RunType],
    fields=list[str],
)


class Trigger(Body):
    unsupported = ("bundle_version", "drain_dag")
    dag_run_id: str | None = None
    logical_date: Moment | None = None
    run_after: Moment | None = None
    data_interval_start: Moment | None = None
    data_interval_end: Moment | None = None
    conf: dict[str, Any] | None = None
    partition_key: str | None = None
    note: str | None = None


class OldTrigger(Trigger):
    execution_date: Moment | None = None


class RunPatch(Body):
    state: Literal["queued", "success", "failed"] | None = None
    note: str | None = None


class ClearRun(Body):
    unsupported = ("only_new",)
    dry_run: bool = True
    only_failed: bool = False
    note: str | None = None
    # A task always runs its file as it is now.
    run_on_latest_version: bool | None = None


def _shown(call: Call, versions: Versions, row: Any) -> Shown:
    run_type = RunType.ASSET_TRIGGERED if row.run_type is RunType.DATASET_TRIGGERED else row.run_type
    version = versions.shown(row.version_id)
    shown = nulls("last_scheduling_decision bundle_version") | {
        "dag_id": row.dag_id,
        "dag_run_id": row.run_id,
        "run_type": run_type,
        "state": row.state,
        "logical_date": row.logical_date,
        "run_after": row.run_after,
        "data_interval_start": row.interval_start,
        "data_interval_end": row.interval_end,
        "queued_at": row.queued_at,
        "start_date": row.started_at,
        "end_date": row.ended_at,
        "duration": seconds(row.started_at, row.ended_at),
        "triggered_by": "test" if row.is_test else _CAUSES.get(run_type),
        "triggering_user_name": row.triggered_by,
        "conf": Redactor().value(json.loads(row.conf)),
        "note": row.note,
        "partition_key": row.partition_key,
        "partition_date": row.partition_date,
        "dag_versions": [version],
        "dag_display_name": version["dag_display_name"],
    }
    if not call.is_v1:
        return shown
    date, run_type = row.logical_date or row.run_after, _V1_TYPES.get(run_type, run_type)
    own = {"logical_date": date, "execution_date": date, "run_type": run_type}
    return picked(shown, _COPIED_TO_V1) | own | {"external_trigger": run_type == "manual"}


def shown_run(call: Call, run: RunRecord) -> Shown:
    return _shown(call, Versions(call.db), RUNS.one(call.db, "such run", id=run.id))


def _page(call: Call, wanted: Wanted, dag_id: str) -> Shown:
    require_path(call, dag_id)
    if types := call.given.get("run_type"):
        by_assets = {RunType.ASSET_TRIGGERED, RunType.DATASET_TRIGGERED}
        wanted.only("run_type", {*types, *by_assets} if by_assets & {*types} else types)
    rows, total = RUNS.page(call.db, call.in_dags(wanted, dag_id))
    versions = Versions(call.db)
    shown = (only_fields(_shown(call, versions, row), call.given.get("fields")) for row in rows)
    return collection("dag_runs", shown, total)


@route("GET /dags/{dag_id}/dagRuns", READ, Resource.RUNS, _LIST)
def list_runs(call: Call, dag_id: str) -> Shown:
    return _page(call, call.wanted(), dag_id)


@route("POST /dags/{dag_id}/dagRuns/list", READ, Resource.RUNS, _LIST)
def search_runs(call: Call, dag_id: str, body: Shown) -> Shown:
    return _page(call, call.wanted(body), dag_id)


def _trigger(call: Call, dag_id: str, body: Trigger) -> Shown:
    start, end = body.data_interval_start, body.data_interval_end
    if (start is None) != (end is None) or (start and end and start > end):
        raise Invalid(
            "Give both data_interval_start and a data_interval_end that is not before it, or neither."
        )
    run = actions.trigger(
        call.db,
        call.actor,
        dag_id,
        run_id=body.dag_run_id,
        logical_date=body.logical_date,
        run_after=body.run_after,
        interval=(start, end) if start and end else None,
        conf=json.dumps(body.conf or {}, ensure_ascii=False),
        note=body.note,
        partition_key=body.partition_key,
    )
    return shown_run(call, run)


@route("POST /dags/{dag_id}/dagRuns", CREATE, Resource.RUNS, v1=None)
def trigger_run(call: Call, dag_id: str, body: Trigger) -> Shown:
    if "logical_date" not in body.model_fields_set:
        problem = {
            "type": "missing",
            "loc": ("body", "logical_date"),
            "msg": "Field required; it may be null",
        }
        raise RequestValidationError([problem])
    return _trigger(call, dag_id, body)


@route("POST /dags/{dag_id}/dagRuns", CREATE, Resource.RUNS, v2=None)
def trigger_dated_run(call: Call, dag_id: str, body: OldTrigger) -> Shown:
    if body.logical_date and body.execution_date and body.logical_date != body.execution_date:
        raise Invalid("logical_date and execution_date differ.")
    body.logical_date = body.logical_date or body.execution_date
    return _trigger(call, dag_id, body)


@route(f"GET {RUN}", READ, Resource.RUNS)
def get_run(call: Call, dag_id: str, dag_run_id: str, fields: Fields = None) -> Shown:
    return only_fields(shown_run(call, runs.require(call.db, dag_id, dag_run_id)), fields)


def _progress(store: Store, run_id: int, task_ids: Sequence[str]) -> Shown | None:
    """None if the run has been deleted."""
    with store.read() as db:
        if not (found := runs.by_ids(db, [run_id])):
            return None
        if found[0].state in ACTIVE_RUN_STATES or not task_ids:
            return {"state": found[0].state}
        results = {}
        for task_id in task_ids:
            indexes = xcoms.indexes_in_run(db, run_id, task_id, "return_value")
            texts = (xcoms.get(db, TaskKey(run_id, task_id, index), "return_value") for index in indexes)
            if values := [json.loads(text or "null") for text in texts]:
                results[task_id] = values[0] if indexes == [-1] else values
        return {"state": found[0].state, "results": results}


@route(f"GET {RUN}/wait", READ, Resource.RUNS, v1=None)
def wait_for_run(
    call: Call,
    dag_id: str,
    dag_run_id: str,
    interval: Annotated[float, Query(gt=0, le=3600)] = 1,
    result: Annotated[list[str] | None, Query(max_length=500)] = None,
) -> StreamingResponse:
    run = runs.require(call.db, dag_id, dag_run_id)
    if result:
        call.who.require(READ, Resource.XCOMS, dag_id)
    may_see = call.who.can(READ, Resource.XCOMS, dag_id)
    task_ids = result or (dags.require(call.db, dag_id).spec.result_tasks if may_see else ())

    async def lines() -> AsyncIterator[str]:
        while progress := await run_in_threadpool(_progress, call.store, run.id, task_ids):
            yield f"{json.dumps(progress)}\n"
            if progress["state"] not in ACTIVE_RUN_STATES:
                return
            await asyncio.sleep(max(interval, _SHORTEST_INTERVAL))

    return StreamingResponse(lines(), media_type="application/x-ndjson")


@route(f"DELETE {RUN}", DELETE, Resource.RUNS, v1=204, v2=204)
def delete_run(call: Call, dag_id: str, dag_run_id: str) -> None:
    actions.delete(call.db, call.actor, runs.require(call.db, dag_id, dag_run_id))


@route(f"PATCH {RUN}", EDIT, Resource.RUNS)
def patch_run(
    call: Call, dag_id: str, dag_run_id: str, body: RunPatch, update_mask: UpdateMask = None
) -> Shown:
    run, changes = runs.require(call.db, dag_id, dag_run_id), body.changes(update_mask)
    if changes.get("state"):
        task_actions.mark_run(call.db, call.actor, run, RunState(changes["state"]))
    if "note" in changes:
        notes.set_run_note(call.db, call.actor, run, body.note)
    return shown_run(call, run)


@route(f"PATCH {RUN}/setNote", EDIT, Resource.RUNS, v2=None)
def set_run_note(call: Call, dag_id: str, dag_run_id: str, body: Note) -> Shown:
    return patch_run(call, dag_id, dag_run_id, RunPatch(note=body.note))


@route(f"POST {RUN}/clear", EDIT, Resource.RUNS)
def clear_run(call: Call, dag_id: str, dag_run_id: str, body: ClearRun) -> Shown:
    run = runs.require(call.db, dag_id, dag_run_id)
    chosen = [
        task for task in tasks.of_run(call.db, run.id) if not body.only_failed or task.state in FAILED_STATES
    ]
    if body.dry_run:
        return collection("task_instances", shown_tasks(call, chosen))
    if chosen or not body.only_failed:
        task_actions.clear(call.db, call.actor, run, chosen)
    if body.note is not None:
        notes.set_run_note(call.db, call.actor, run, body.note)
    return shown_run(call, run)
