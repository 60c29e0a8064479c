"""Assets, which v1 calls datasets and names by URI, and their events."""

import zlib
from typing import Any

from tradewind.api.inputs import Body, Count, Index
from tradewind.api.lists import By, Parameters, page_of, patterns, ranges
from tradewind.api.permissions import CREATE, DELETE, EDIT, READ, Resource
from tradewind.api.routes.runs import shown_run
from tradewind.api.routes.tasks import RUN
from tradewind.api.routing import Call, Routes, Shown, collection
from tradewind.engine.actions import assets as actions
from tradewind.model.assets import AssetRecord
from tradewind.model.errors import NotFound
from tradewind.secrets.redaction import Redactor
from tradewind.store import asset_events, assets, dags, runs
from tradewind.store.listing import Wanted
from tradewind.store.listings import ALIASED, ASSET_EVENTS, ASSETS

route = Routes("Assets")
_ONE = "/assets/{asset_id:signed}"
_SOURCE = ("source_dag_id", "source_run_id", "source_task_id")
_ASSETS = Parameters(
    patterns(name="name", uri="uri")
    | {"uri": By("uri", "in", list[str]), "dag_ids": By("dag_ids", "", list[str])},
    {name: name for name in ("id", "name", "uri", "created_at")},
    only_active=bool,
)
_EVENTS = Parameters(
    {
        **{name: By(name) for name in (*_SOURCE, "partition_key")},
        **dict.fromkeys(("asset_id", "dataset_id"), By("asset_id", kind=Count)),
        **patterns(name="name"),
        **ranges(timestamp="timestamp"),
        "source_map_index": By("source_map_index", kind=Index),
    },
    {name: name for name in ("id", "timestamp", "source_map_index", *_SOURCE)},
)


class NewEvent(Body):
    unsupported = ("access_control",)
    asset_id: Count
    partition_key: str | None = None
    extra: dict[str, Any] = {}


class NewDatasetEvent(Body):
    dataset_uri: str
    extra: dict[str, Any] | None = None


class Materialize(Body):
    unsupported = (
        *("dag_run_id", "data_interval_start", "data_interval_end", "logical_date", "run_after"),
        *("conf", "note", "partition_key", "bundle_version", "drain_dag"),
    )


def _aliases(call: Call) -> list[Shown]:
    return [
        {"id": zlib.crc32(alias.name.encode()) >> 1, "name": alias.name, "group": alias.group}
        for alias in assets.aliases(call.db)
    ]


def _shown(call: Call, record: AssetRecord) -> Shown:
    dates = {"created_at": record.created_at, "updated_at": record.created_at}
    users: dict[str, list[Shown]] = {"schedule": [], "inlet": [], "outlet": []}
    for use in assets.uses(call.db, record):
        if call.who.can(READ, Resource.DAGS, use.dag_id):
            users[use.role].append(
                {"dag_id": use.dag_id, **({"task_id": use.task_id} if use.task_id else {}), **dates}
            )
    shown = {"id": record.id, "uri": record.uri, "extra": Redactor().value(record.extra), **dates}
    shown["producing_tasks"] = users["outlet"]
    if call.is_v1:
        return shown | {"consuming_dags": users["schedule"]}
    last = ASSET_EVENTS.rows(call.db, Wanted(order=["-timestamp"], limit=1).only("asset_id", [record.id]))
    names = {row.alias for row in ALIASED.having(call.db, asset_id=record.id)}
    return shown | {
        "name": record.name,
        "group": record.group,
        "scheduled_dags": users["schedule"],
        "consuming_tasks": users["inlet"],
        "aliases": [alias for alias in _aliases(call) if alias["name"] in names] if names else [],
        "watchers": [],
        "last_asset_event": {"id": last[0].id, "timestamp": last[0].timestamp} if last else None,
    }


def _shown_event(call: Call, event: Any) -> Shown:
    started = [
        {
            **{name: getattr(run, name) for name in ("run_id", "dag_id", "state", "partition_key")},
            "logical_date": run.order[0] if call.is_v1 else run.logical_date,
            "start_date": run.started_at,
            "end_date": run.ended_at,
            "data_interval_start": run.interval_start,
            "data_interval_end": run.interval_end,
            "triggering": True,
        }
        for run in asset_events.runs_started_by(call.db, event.id)
        if call.who.can(READ, Resource.RUNS, run.dag_id)
    ]
    shown = {name: getattr(event, name) for name in ("id", "timestamp", "source_map_index", *_SOURCE)}
    shown |= {"extra": Redactor().value(event.extra), "created_dagruns": started}
    if call.is_v1:
        return shown | {"dataset_id": event.asset_id, "dataset_uri": event.uri}
    return shown | {
        name: getattr(event, name) for name in ("asset_id", "name", "uri", "group", "partition_key")
    }


def _events(call: Call, wanted: Wanted) -> Shown:
    scope = call.who.dags()
    rows, total = ASSET_EVENTS.page(
        call.db, wanted.only("source_dag_id", None if scope is None else [*scope, None])
    )
    return collection(
        "dataset_events" if call.is_v1 else "asset_events", (_shown_event(call, r) for r in rows), total
    )


@route("GET /assets", READ, Resource.ASSETS, _ASSETS, v1=None)
@route("GET /datasets", READ, Resource.ASSETS, _ASSETS, v2=None)
def list_assets(call: Call) -> Shown:
    wanted = call.wanted()
    rows, total = ASSETS.page(
        call.db, wanted.only("is_active", [True] if call.given.get("only_active", 1) else None)
    )
    shown = (_shown(call, assets.by_id(call.db, row.id)) for row in rows)
    return collection("datasets" if call.is_v1 else "assets", shown, total)


@route("GET /assets/aliases", READ, Resource.ASSETS, Parameters({}, {"id": "id", "name": "name"}), v1=None)
def list_aliases(call: Call) -> Shown:
    return collection("asset_aliases", *page_of(_aliases(call), call.wanted()))


@route("GET /assets/events", READ, Resource.ASSETS, _EVENTS, v1=None)
@route("GET /datasets/events", READ, Resource.ASSETS, _EVENTS, v2=None)
def list_asset_events(call: Call) -> Shown:
    return _events(call, call.wanted())


@route(f"GET {RUN}/upstreamAssetEvents", READ, Resource.RUNS, v1=None)
@route(f"GET {RUN}/upstreamDatasetEvents", READ, Resource.RUNS, v2=None)
def list_upstream_events(call: Call, dag_id: str, dag_run_id: str) -> Shown:
    call.who.require(READ, Resource.ASSETS)
    events = asset_events.of_run(call.db, runs.require(call.db, dag_id, dag_run_id).id)
    return collection(
        "dataset_events" if call.is_v1 else "asset_events", (_shown_event(call, e) for e in events)
    )


@route("POST /assets/events", CREATE, Resource.ASSETS, v1=None)
def create_asset_event(call: Call, body: NewEvent) -> Shown:
    record = assets.by_id(call.db, body.asset_id)
    return _shown_event(call, actions.post_event(call.db, call.actor, record, body.extra, body.partition_key))


@route("POST /datasets/events", CREATE, Resource.ASSETS, v2=None)
def create_dataset_event(call: Call, body: NewDatasetEvent) -> Shown:
    record = assets.require(call.db, uri=body.dataset_uri)
    return _shown_event(call, actions.post_event(call.db, call.actor, record, body.extra or {}))


@route(f"GET {_ONE}", READ, Resource.ASSETS, v1=None)
def get_asset(call: Call, asset_id: int) -> Shown:
    return _shown(call, assets.by_id(call.db, asset_id))


@route(f"POST {_ONE}/materialize", CREATE, Resource.ASSETS, v1=None)
def materialize(call: Call, asset_id: int, body: Materialize | None = None) -> Shown:
    run = actions.materialize(call.db, call.actor, assets.by_id(call.db, asset_id))
    # A refusal undoes the transaction.
    call.who.require(CREATE, Resource.RUNS, run.dag_id)
    return shown_run(call, run)


def _queued(call: Call, dag_id: str | None, asset_id: int | None) -> list[asset_events.Queued]:
    found = asset_events.queued(call.db, dag_id, asset_id)
    return [each for each in found if call.who.can(READ, Resource.DAGS, each.dag_id)]


def _shown_queue(call: Call, dag_id: str | None, asset_id: int | None) -> Shown:
    if call.is_v1:
        listed = [
            {
                "dag_id": each.dag_id,
                "uri": assets.by_id(call.db, each.asset_id).uri,
                "created_at": each.created_at,
            }
            for each in _queued(call, dag_id, asset_id)
        ]
        # Airflow 2 documents the one name, and sends the other.
        return collection("queued_events", listed) | {"datasets": listed}
    shown = (
        {"dag_id": each.dag_id, "asset_id": each.asset_id, "created_at": each.created_at}
        | {"dag_display_name": dags.require(call.db, each.dag_id).spec.display_name or each.dag_id}
        for each in _queued(call, dag_id, asset_id)
    )
    return collection("queued_events", shown)


def _drop(call: Call, dag_id: str | None, asset_id: int | None) -> None:
    if not (found := _queued(call, dag_id, asset_id)):
        raise NotFound("No such event is queued.")
    for each in found:
        call.who.require(EDIT, Resource.DAGS, each.dag_id)
        actions.drop_queued(call.db, call.actor, each.dag_id, each.asset_id)


@route(f"GET {_ONE}/queuedEvents", READ, Resource.ASSETS, v1=None)
def list_queued_of_asset(call: Call, asset_id: int) -> Shown:
    return _shown_queue(call, None, asset_id)


@route("GET /dags/{dag_id}/assets/queuedEvents", READ, Resource.ASSETS, v1=None)
@route("GET /dags/{dag_id}/datasets/queuedEvent", READ, Resource.ASSETS, v2=None)
def list_queued_of_dag(call: Call, dag_id: str) -> Shown:
    return _shown_queue(call, dag_id, None)


@route(f"DELETE {_ONE}/queuedEvents", DELETE, Resource.ASSETS, v1=None, v2=204)
def drop_queued_of_asset(call: Call, asset_id: int) -> None:
    _drop(call, None, asset_id)


@route("DELETE /dags/{dag_id}/assets/queuedEvents", DELETE, Resource.ASSETS, v1=None, v2=204)
@route("DELETE /dags/{dag_id}/datasets/queuedEvent", DELETE, Resource.ASSETS, v1=204, v2=None)
def drop_queued_of_dag(call: Call, dag_id: str) -> None:
    _drop(call, dag_id, None)


@route(f"DELETE /dags/{{dag_id}}{_ONE}/queuedEvents", DELETE, Resource.ASSETS, v1=None, v2=204)
def drop_queued(call: Call, dag_id: str, asset_id: int) -> None:
    _drop(call, dag_id, asset_id)


@route(f"GET /dags/{{dag_id}}{_ONE}/queuedEvents", READ, Resource.ASSETS, v1=None)
def get_queued(call: Call, dag_id: str, asset_id: int) -> Any:
    if found := _shown_queue(call, dag_id, asset_id)["queued_events"]:
        return found[0]
    raise NotFound("No such event is queued.")


@route("GET /dags/{dag_id}/datasets/queuedEvent/{uri:path}", READ, Resource.ASSETS, v2=None)
def get_queued_by_uri(call: Call, dag_id: str, uri: str) -> Any:
    return get_queued(call, dag_id, assets.require(call.db, uri=uri).id)


@route("DELETE /dags/{dag_id}/datasets/queuedEvent/{uri:path}", DELETE, Resource.ASSETS, v1=204, v2=None)
def drop_queued_by_uri(call: Call, dag_id: str, uri: str) -> None:
    _drop(call, dag_id, assets.require(call.db, uri=uri).id)


@route("GET /datasets/queuedEvent/{uri:path}", READ, Resource.ASSETS, v2=None)
def list_queued_of_dataset(call: Call, uri: str) -> Shown:
    return _shown_queue(call, None, assets.require(call.db, uri=uri).id)


@route("DELETE /datasets/queuedEvent/{uri:path}", DELETE, Resource.ASSETS, v1=204, v2=None)
def drop_queued_of_dataset(call: Call, uri: str) -> None:
    _drop(call, None, assets.require(call.db, uri=uri).id)


# Last, since its path also matches those above.
@route("GET /datasets/{uri:path}", READ, Resource.ASSETS, v2=None)
def get_dataset(call: Call, uri: str) -> Shown:
    return _shown(call, assets.require(call.db, uri=uri))
