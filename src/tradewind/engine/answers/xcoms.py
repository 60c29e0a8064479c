"""Answers about XComs."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from msgspec import DecodeError, Raw, json

from tradewind.model.records import TaskKey
from tradewind.model.requests.xcoms import GetXComIndexes, GetXComItem, GetXComs, SetXCom, XComItem
from tradewind.model.sealed import unseal
from tradewind.store import runs, xcoms
from tradewind.store.audit import Actor
from tradewind.store.database import Connection

_RESULT = "return_value"
_ITEMS = json.Decoder(list[Raw] | dict[str, Raw])


class _Source:
    """A result as it is now. Equal sources are the same stored value, so its items are split only once."""

    def __init__(self, db: Connection, wanted: GetXComItem) -> None:
        self.db, self.wanted = db, wanted
        self._identity = (
            wanted.run,
            wanted.task_id,
            xcoms.last_change(db, wanted.run, wanted.task_id, _RESULT),
        )

    def __hash__(self) -> int:
        return hash(self._identity)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Source) and self._identity == other._identity


@lru_cache(maxsize=16)
def _items(source: _Source) -> list[tuple[str | None, Raw]] | None:
    text = xcoms.nth(source.db, source.wanted.run, source.wanted.task_id, _RESULT, 0)
    if unseal(text or ""):
        return None
    try:
        whole = _ITEMS.decode(text or "")
    except DecodeError:
        return None
    if isinstance(whole, list):
        return [(None, item) for item in whole]
    return None if "__classname__" in whole else list(whole.items())


def _get_item(db: Connection, wanted: GetXComItem) -> XComItem | None:
    index = wanted.index
    if wanted.is_mapped:
        if index is None:
            return XComItem(len(xcoms.indexes_in_run(db, wanted.run, wanted.task_id, _RESULT)))
        return XComItem(0, xcoms.nth(db, wanted.run, wanted.task_id, _RESULT, index))
    if (items := _items(_Source(db, wanted))) is None:
        return None
    if index is None or index >= len(items):
        return XComItem(len(items))
    return XComItem(len(items), bytes(items[index][1]).decode(), items[index][0])


def _set(db: Connection, actor: Actor, new: SetXCom) -> None:
    task = TaskKey(runs.require(db, new.dag_id, new.run_id).id, new.task_id, new.map_index)
    if new.value is None:
        xcoms.remove(db, task, new.key)
    else:
        xcoms.save(db, {task: {new.key: new.value}}, datetime.now(UTC))


READS: dict[type, Callable[..., Any]] = {
    GetXComs: xcoms.find,
    GetXComIndexes: xcoms.indexes,
    GetXComItem: _get_item,
}
WRITES: dict[type, Callable[..., Any]] = {SetXCom: _set}
