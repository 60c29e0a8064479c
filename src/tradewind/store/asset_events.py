"""Assets' events, and their delivery to the DAGs that wait for them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Struct, json
from sqlalchemy import ColumnElement, Connection, Select, Text, delete, func, or_, select, type_coerce, update

from tradewind.model.assets import AliasSpec, AssetEvent, AssetRecord, AssetSpec
from tradewind.model.records import RunRecord, TaskRecord
from tradewind.model.requests.assets import FindAssetEvents
from tradewind.store import inbox, runs
from tradewind.store.assets import use_names
from tradewind.store.sql import batches, upsert
from tradewind.store.tables import asset, asset_alias, asset_delivery, asset_event, asset_use, dag, dag_run

EVENTS = select(asset_event, asset.c.name, asset.c.uri, asset.c.group).select_from(asset_event.join(asset))
_DELIVERED = EVENTS.join(asset_delivery).order_by(asset_delivery.c.id)


class Queued(Struct, frozen=True):
    dag_id: str
    asset_id: int
    created_at: datetime


def _events(db: Connection, query: Select[Any]) -> list[AssetEvent]:
    return [AssetEvent(**row._mapping) for row in db.execute(query)]


def record(
    db: Connection,
    changed: AssetRecord,
    extra: dict[str, Any],
    now: datetime,
    aliases: Sequence[str] = (),
    source: tuple[RunRecord, TaskRecord] | None = None,
) -> AssetEvent:
    """Stores the event, and queues it for the DAGs that are scheduled on it and not paused."""
    row = {
        "asset_id": changed.id,
        "extra": extra,
        "aliases": list(aliases),
        "timestamp": now,
        "source_map_index": -1,
    }
    if source:
        run, task = source
        row |= {
            "source_dag_id": run.dag_id,
            "source_run_id": run.run_id,
            "source_task_id": task.task_id,
            "source_map_index": task.map_index,
            "source_interval_start": run.interval_start,
            "source_interval_end": run.interval_end,
        }
    event_id = db.execute(asset_event.insert().returning(asset_event.c.id), row).scalar_one()
    upsert(db, asset_alias, [{"alias": alias, "asset_id": changed.id} for alias in aliases])
    by_alias = asset_use.c.is_alias & asset_use.c.name.in_(aliases)
    waiting = (
        select(asset_use.c.dag_id)
        .join(dag)
        .where(or_(use_names(changed.name, changed.uri), by_alias), asset_use.c.role == "schedule")
        .where(~dag.c.is_paused, ~dag.c.is_stale)
    )
    if dag_ids := db.scalars(waiting.distinct()).all():
        db.execute(asset_delivery.insert(), [{"dag_id": each, "event_id": event_id} for each in dag_ids])
        inbox.post(db, "assets", *dag_ids)
    named: dict[str, Any] = {"name": changed.name, "uri": changed.uri, "group": changed.group}
    return AssetEvent(id=event_id, **named, **row)


def _is_of(named: AssetSpec | AliasSpec) -> ColumnElement[bool]:
    if isinstance(named, AssetSpec):
        return asset.c.uri == named.uri if named.uri else asset.c.name == named.name
    members = select(asset_alias.c.asset_id).where(asset_alias.c.alias == named.name)
    quoted, listed = json.encode(named.name).decode(), type_coerce(asset_event.c.aliases, Text)
    # Not LIKE, which ignores case in SQLite.
    return asset_event.c.asset_id.in_(members) & (func.replace(listed, quoted, "") != listed)


def find(db: Connection, wanted: FindAssetEvents) -> list[AssetEvent]:
    query, time = EVENTS, asset_event.c.timestamp
    if wanted.alias:
        query = query.where(_is_of(AliasSpec(wanted.alias)))
    if wanted.name or wanted.uri:
        query = query.where(_is_of(AssetSpec(wanted.name, wanted.uri)))
    if wanted.after:
        query = query.where(time >= wanted.after)
    if wanted.before:
        query = query.where(time <= wanted.before)
    order = (time, asset_event.c.id) if wanted.ascending else (time.desc(), asset_event.c.id.desc())
    return _events(db, query.order_by(*order).limit(wanted.limit))


def of_run(db: Connection, run: int) -> list[AssetEvent]:
    return _events(db, _DELIVERED.where(asset_delivery.c.run == run))


def runs_started_by(db: Connection, event_id: int) -> list[RunRecord]:
    query = select(*runs.RECORD_COLUMNS).join(asset_delivery, asset_delivery.c.run == dag_run.c.id)
    return [runs.record_of(row) for row in db.execute(query.where(asset_delivery.c.event_id == event_id))]


def _is_queued(dag_id: str | None) -> ColumnElement[bool]:
    untaken = asset_delivery.c.run.is_(None)
    return untaken if dag_id is None else untaken & (asset_delivery.c.dag_id == dag_id)


def has_queued(db: Connection, dag_id: str, named: AssetSpec | AliasSpec) -> bool:
    query = select(asset_delivery.c.id).select_from(asset_delivery.join(asset_event).join(asset))
    return db.execute(query.where(_is_queued(dag_id), _is_of(named)).limit(1)).first() is not None


def queued_events(
    db: Connection, dag_id: str, named: Sequence[AssetSpec | AliasSpec], limit: int | None
) -> list[AssetEvent]:
    """Oldest first."""
    return _events(db, _DELIVERED.where(_is_queued(dag_id), or_(*map(_is_of, named))).limit(limit))


def hand_to(db: Connection, run: RunRecord, events: Sequence[AssetEvent]) -> None:
    for ids in batches([event.id for event in events]):
        taken = asset_delivery.c.event_id.in_(ids) & (asset_delivery.c.dag_id == run.dag_id)
        db.execute(update(asset_delivery).where(taken).values(run=run.id))


def queued(db: Connection, dag_id: str | None = None, asset_id: int | None = None) -> list[Queued]:
    """One entry for each DAG and asset, dated at the latest event."""
    key = (asset_delivery.c.dag_id, asset_event.c.asset_id)
    query = select(*key, func.max(asset_event.c.timestamp)).select_from(asset_delivery.join(asset_event))
    if asset_id is not None:
        query = query.where(asset_event.c.asset_id == asset_id)
    return [Queued(*row) for row in db.execute(query.where(_is_queued(dag_id)).group_by(*key).order_by(*key))]


def drop_queued(db: Connection, dag_id: str | None, asset_id: int | None) -> list[str]:
    """Returns the DAG of each delivery that it has dropped."""
    statement = delete(asset_delivery).where(_is_queued(dag_id))
    if asset_id is not None:
        events = select(asset_event.c.id).where(asset_event.c.asset_id == asset_id)
        statement = statement.where(asset_delivery.c.event_id.in_(events))
    return list(db.scalars(statement.returning(asset_delivery.c.dag_id)))
