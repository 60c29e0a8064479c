"""The first page, which answers: is anything wrong?"""

import linecache
from datetime import UTC, datetime, timedelta
from typing import Any

from fastapi import Response

from tradewind.api.auth import READ, Resource
from tradewind.engine import lease, why
from tradewind.model.files import FileRecord
from tradewind.model.states import RunState
from tradewind.store import dags, files, human, overview, runs, status
from tradewind.store.database import Connection
from tradewind.web.trouble import trouble_in
from tradewind.web.view import SignedIn, View, new_router

router = new_router()
_MOST = 8


def _scheduler_is_up(db: Connection, now: datetime) -> bool:
    recently = now - timedelta(seconds=6 * status.HEARTBEAT_SECONDS)
    return lease.is_held(db) or any(
        not each.ended_at and each.heartbeat_at > recently for each in status.recent(db, 3)
    )


def _import_errors(view: View, db: Connection) -> list[FileRecord]:
    scope = view.who.dags(READ, Resource.IMPORT_ERRORS)
    if scope is None:
        return files.failed(db)
    # An error may quote any part of its file.
    return [each for each in files.failed(db) if set(dags.defined_in(db, each.file.path) or [""]) <= scope]


def _failing_line(record: FileRecord) -> str:
    if not (record.failure and record.failure.line):
        return ""
    linecache.checkcache(record.file.path)
    line = linecache.getline(record.file.path, record.failure.line).strip()
    # The traceback is redacted, and the file is not.
    return line if line in record.failure.traceback else ""


def _problems(view: View, db: Connection, since: datetime, most: int) -> dict[str, Any]:
    scope = view.who.dags(READ, Resource.TASKS)
    failing = overview.failing(db, scope, since)
    failed = [(runs.by_id(db, run), count) for run, count in failing[:most]]
    held = [each for each in overview.held(db, scope, most) if each.hold.kind != "paused"]
    asking = view.who.dags(READ, Resource.HUMAN_INPUT)
    return {
        "failing": len(failing),
        "troubles": [(trouble_in(db, dags.require(db, run.dag_id), run), count) for run, count in failed],
        "held": [(each, why.why_task(db, each.run, each.task_id)) for each in held],
        "paused": overview.in_paused_dags(db, scope, most),
        "overdue": overview.overdue(db, scope, most),
        "import_errors": [(each, _failing_line(each)) for each in _import_errors(view, db)],
        "questions": [
            (each, runs.by_id(db, each.key.run))
            for each in human.find(db, dag_ids=asking, waiting=True, limit=most)
        ],
    }


@router.get("/")
def home(view: SignedIn, more: bool = False) -> Response:
    now, scope = datetime.now(UTC), view.who.dags(READ, Resource.RUNS)
    since, most = now - timedelta(days=1), 200 if more else _MOST
    with view.store.read() as db:
        active, active_count = overview.active(db, scope, _MOST)
        return view.page(
            "home",
            **_problems(view, db, since, most),
            most=most,
            is_up=_scheduler_is_up(db, now),
            active=active,
            active_count=active_count,
            progress=overview.progress(db, [run.id for run in active]),
            upcoming=overview.upcoming(db, view.who.dags(), _MOST),
            succeeded=overview.ended_since(db, scope, RunState.SUCCESS, since),
            dag_count=overview.search_dags(db, view.who.dags(), limit=0)[1],
        )
