"""Assets, each with the DAGs that make it and those that it starts."""

from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, func, select

from tradewind.store.assets import use_names
from tradewind.store.scope import DagScope, within
from tradewind.store.tables import asset, asset_event, asset_use


class UsedAsset(NamedTuple):
    name: str
    uri: str
    updated_at: datetime | None
    makers: list[str]
    users: list[str]


def search(db: Connection, visible: DagScope, words: str, limit: int, offset: int) -> list[UsedAsset]:
    last = select(func.max(asset_event.c.timestamp)).where(asset_event.c.asset_id == asset.c.id)
    query = select(asset.c.id, asset.c.name, asset.c.uri, last.scalar_subquery()).where(
        asset.c.name.icontains(words, autoescape=True) | asset.c.uri.icontains(words, autoescape=True)
    )
    rows = db.execute(query.order_by(asset.c.name, asset.c.id).limit(limit).offset(offset))
    found = {number: UsedAsset(name, uri, at, [], []) for number, name, uri, at in rows}
    uses = (
        select(asset.c.id, asset_use.c.dag_id, asset_use.c.role)
        .distinct()
        .join_from(asset, asset_use, use_names(asset.c.name, asset.c.uri))
        .where(asset.c.id.in_(found), asset_use.c.role != "inlet", within(asset_use.c.dag_id, visible))
    )
    for number, dag_id, role in db.execute(uses.order_by(asset_use.c.dag_id)):
        (found[number].makers if role == "outlet" else found[number].users).append(dag_id)
    return list(found.values())
