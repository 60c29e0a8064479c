"""Answers user code's requests. Each kind of request has one entry in a table, for reading or for writing."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any

from msgspec import msgpack

from tradewind.engine.answers import assets, runs, variables, xcoms
from tradewind.engine.turn import Turn
from tradewind.model.errors import Conflict, TradewindError
from tradewind.model.messages import Answer, Ask
from tradewind.model.requests import Request
from tradewind.model.requests.assets import DeleteState, SetState
from tradewind.model.requests.xcoms import SetXCom
from tradewind.model.wire import encode
from tradewind.store.audit import Actor
from tradewind.store.database import Connection, Store

_AREAS = (assets, runs, variables, xcoms)
READS: dict[type, Callable[[Connection, Any], Any]] = {
    kind: answer for area in _AREAS for kind, answer in area.READS.items()
}
WRITES: dict[type, Callable[[Connection, Actor, Any], Any]] = {
    kind: answer for area in _AREAS for kind, answer in area.WRITES.items()
}
_KINDS = {kind.__name__: kind for kind in (*READS, *WRITES)}
log = logging.getLogger("tradewind.engine")


@cache
def _decoder(name: str) -> "msgpack.Decoder[Request[Any]]":
    return msgpack.Decoder(_KINDS[name])


def writes(ask: Ask) -> bool:
    return _KINDS.get(ask.request) in WRITES


def _refusal(ask: Ask, error: Exception) -> Answer:
    return Answer(ask.job, error=(type(error).__name__, str(error)))


def read(store: Store, ask: Ask) -> Answer:
    try:
        request = _decoder(ask.request).decode(ask.body)
        with store.read() as db:
            return Answer(ask.job, encode(READS[type(request)](db, request)))
    except Exception as error:
        return _refusal(ask, error)


def write(turn: Turn, ask: Ask) -> Answer:
    """A refused request changes nothing, and costs the others in its transaction nothing."""
    current = turn.scheduler.current(ask.job)
    task = (
        current
        and f"{current.run.dag_id}/{current.run.run_id}/{current.task.task_id}/{current.task.map_index}"
    )
    try:
        request = _decoder(ask.request).decode(ask.body)
        if isinstance(request, SetXCom | SetState | DeleteState) and not (
            current or ask.job.startswith(("callback-", "triggers"))
        ):
            raise Conflict("Only a task's current attempt can change XComs and stored state.")
        with turn.db.begin_nested():
            return Answer(
                ask.job, encode(WRITES[type(request)](turn.db, Actor(task or "DAG code", "task"), request))
            )
    except Exception as error:
        if not isinstance(error, TradewindError):
            log.exception("A task's %s failed.", ask.request)
        return _refusal(ask, error)
