"""Setting and deleting Variables."""

from collections.abc import Sequence

from tradewind.store import audit, inbox, variables
from tradewind.store.audit import Actor
from tradewind.store.database import Connection


def set_variables(db: Connection, actor: Actor, entries: Sequence[tuple[str, str, str | None]]) -> None:
    """Takes key, value and description. Files that read one are parsed again, if its value has changed."""
    changed = [key for key, value, _ in entries if not variables.has_value(db, key, value)]
    variables.save(db, entries)
    if changed:
        audit.record(db, actor, "set_variable", keys=changed[:100])
        inbox.post(db, "variable", *changed)


def delete_variable(db: Connection, actor: Actor, key: str) -> bool:
    if existed := variables.remove(db, key):
        audit.record(db, actor, "delete_variable", keys=[key])
        inbox.post(db, "variable", key)
    return existed
