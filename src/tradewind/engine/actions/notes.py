"""Notes on runs and task instances."""

from tradewind.model.errors import Invalid
from tradewind.model.records import RunRecord, TaskRecord
from tradewind.store import audit, runs, tasks
from tradewind.store.audit import Actor
from tradewind.store.database import Connection

LONGEST_NOTE = 10_000


def _checked(note: str | None) -> str | None:
    if note and len(note) > LONGEST_NOTE:
        raise Invalid(f"A note has at most {LONGEST_NOTE} characters, and this has {len(note)}.")
    return note or None


def set_run_note(db: Connection, actor: Actor, run: RunRecord, note: str | None) -> None:
    runs.change(db, run.id, note=_checked(note))
    audit.record(db, actor, "set_note", dag_id=run.dag_id, run_id=run.run_id)


def set_task_note(db: Connection, actor: Actor, run: RunRecord, task: TaskRecord, note: str | None) -> None:
    tasks.save_note(db, task.key, _checked(note))
    audit.record(db, actor, "set_note", dag_id=run.dag_id, run_id=run.run_id, task_id=task.task_id)
