"""Answers about Variables and connections."""

from collections.abc import Callable
from typing import Any

from tradewind.engine.actions import variables as actions
from tradewind.model.requests.variables import (
    DeleteVariable,
    GetConnection,
    GetVariable,
    GetVariableKeys,
    SetVariable,
    UpdateVariable,
)
from tradewind.store import connections, variables

READS: dict[type, Callable[..., Any]] = {
    GetVariable: lambda db, wanted: variables.get(db, wanted.key),
    GetVariableKeys: lambda db, wanted: variables.keys(db, wanted.prefix),
    GetConnection: lambda db, wanted: connections.get(db, wanted.conn_id),
}
WRITES: dict[type, Callable[..., Any]] = {
    SetVariable: lambda db, actor, new: actions.set_variables(
        db, actor, [(new.key, new.value, new.description)]
    ),
    UpdateVariable: lambda db, actor, new: actions.update_variable(db, actor, new.key, new.value),
    DeleteVariable: lambda db, actor, old: actions.delete_variable(db, actor, old.key),
}
