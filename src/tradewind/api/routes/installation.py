"""Import errors, the audit log, and what is installed and configured."""

import json
import os
import zlib
from itertools import groupby
from typing import Any

from fastapi.responses import PlainTextResponse

from tradewind.api.health import is_alive
from tradewind.api.inputs import Count
from tradewind.api.lists import By, Parameters, When, page_of, patterns
from tradewind.api.permissions import READ, Forbidden, Resource
from tradewind.api.routes.versions import BUNDLE, file_token
from tradewind.api.routing import Call, Routes, Shown, collection, nulls
from tradewind.config import conf
from tradewind.config.listing import settings
from tradewind.model.errors import NotFound
from tradewind.store import status
from tradewind.store.listing import Filter, Wanted
from tradewind.store.listings import EVENTS, IMPORT_ERRORS

route = Routes("Installation")
_ERRORS = Parameters(
    patterns(filename="path"),
    {"id": "id", "import_error_id": "id", "timestamp": "parsed_at", "filename": "path"},
)
_EVENT_FIELDS = {name: name for name in ("dag_id", "run_id", "task_id", "event")} | {"owner": "actor"}
_EVENTS = Parameters(
    {
        **{name: By(field) for name, field in _EVENT_FIELDS.items()},
        **patterns(**_EVENT_FIELDS),
        "included_events": By("event", "in", list[str]),
        "excluded_events": By("event", "not_in", list[str]),
        "before": By("at", "lt", When),
        "after": By("at", "gt", When),
    },
    _EVENT_FIELDS | {"id": "id", "event_log_id": "id", "when": "at", "dttm": "at"},
)


def _import_errors(call: Call, wanted: Wanted) -> Shown:
    if (scope := call.who.dags(READ, Resource.IMPORT_ERRORS)) is not None:
        wanted.filters.append(Filter("defines_only", "", scope))
    rows, total = IMPORT_ERRORS.page(call.db, wanted)
    folder = conf.getpath("core", "dags_folder")
    shown = (
        {
            "import_error_id": row.id,
            "timestamp": row.parsed_at,
            "filename": row.path if call.is_v1 else os.path.relpath(row.path, folder),
            "stack_trace": row.failure.traceback or row.failure.message,
            "bundle_name": BUNDLE,
            "source_reference": None,
            "file_token": file_token(row.path),
        }
        for row in rows
    )
    return collection("import_errors", shown, total)


def _only(found: list[Shown], what: str) -> Shown:
    if found:
        return found[0]
    raise NotFound(f"There is no {what}.")


@route("GET /importErrors", READ, Resource.IMPORT_ERRORS, _ERRORS)
def list_import_errors(call: Call) -> Shown:
    return _import_errors(call, call.wanted())


@route("GET /importErrors/{import_error_id}", READ, Resource.IMPORT_ERRORS)
def get_import_error(call: Call, import_error_id: Count) -> Shown:
    found = _import_errors(call, Wanted().only("id", [import_error_id]))
    return _only(found["import_errors"], f"import error {import_error_id}")


def _events(call: Call, wanted: Wanted) -> Shown:
    rows, total = EVENTS.page(call.db, call.in_dags(wanted))
    shown = (
        {
            **nulls("map_index try_number " + ("execution_date" if call.is_v1 else "logical_date")),
            **{name: getattr(row, field) for name, field in _EVENT_FIELDS.items()},
            "event_log_id": row.id,
            "when": row.at,
            "owner_display_name": row.actor,
            "extra": json.dumps({"via": row.via} | row.details),
        }
        for row in rows
    )
    return collection("event_logs", shown, total)


@route("GET /eventLogs", READ, Resource.AUDIT, _EVENTS)
def list_events(call: Call) -> Shown:
    return _events(call, call.wanted())


@route("GET /eventLogs/{event_log_id}", READ, Resource.AUDIT)
def get_event(call: Call, event_log_id: Count) -> Shown:
    return _only(_events(call, Wanted().only("id", [event_log_id]))["event_logs"], f"event {event_log_id}")


@route("GET /jobs", READ, Resource.JOBS, Parameters(job_type=str, hostname=str, is_alive=bool), v1=None)
def list_jobs(call: Call) -> Shown:
    wanted, jobs = call.wanted(), []
    for engine in status.recent(call.db):
        job = nulls("dag_id executor_class unixname") | {
            "id": zlib.crc32(engine.id.encode()) >> 1,
            "job_type": "SchedulerJob",
            "state": "success" if engine.ended_at else "running" if is_alive(engine) else "failed",
            "hostname": engine.hostname,
            "start_date": engine.started_at,
            "end_date": engine.ended_at,
            "latest_heartbeat": engine.heartbeat_at,
        }
        facts = job | {"is_alive": is_alive(engine)}
        if all(facts[name] == value for name, value in call.given.items() if name in facts):
            jobs.append(job)
    return collection("jobs", *page_of(jobs, wanted))


@route("GET /providers", READ, Resource.PROVIDERS, Parameters())
def list_providers(call: Call) -> Shown:
    from tradewind.compat import providers

    found = [
        {
            "package_name": name,
            "version": info.version,
            "description": info.data.get("description", "").strip(),
            "documentation_url": None,
        }
        for name, info in sorted(providers.installed().items())
    ]
    return collection("providers", *page_of(found, call.wanted()))


def _config(call: Call, section: str | None, option: str | None) -> Any:
    if conf.get("api", "expose_config").lower() not in ("true", "t", "1", "non-sensitive-only"):
        raise Forbidden("The configuration is not shown unless [api] expose_config is true.")
    chosen = sorted(
        (each.section, each.key, each.value or "")
        for each in settings()
        if section in (None, each.section) and option in (None, each.key)
    )
    if not chosen:
        raise NotFound(f"There is no [{section}] {option or 'section'}.")
    sections = {name: [row[1:] for row in rows] for name, rows in groupby(chosen, lambda row: row[0])}
    if (
        "text/plain" in call.request.headers.get("accept", "")
        and "json" not in call.request.headers["accept"]
    ):
        blocks = (f"[{name}]\n" + "".join(f"{k} = {v}\n" for k, v in rows) for name, rows in sections.items())
        return PlainTextResponse("\n".join(blocks))
    return {
        "sections": [
            {"name": name, "options": [{"key": key, "value": value} for key, value in rows]}
            for name, rows in sections.items()
        ]
    }


@route("GET /config", READ, Resource.CONFIG)
def get_config(call: Call, section: str | None = None) -> Any:
    return _config(call, section, None)


@route("GET /config/section/{section}/option/{option}", READ, Resource.CONFIG)
def get_option(call: Call, section: str, option: str) -> Any:
    return _config(call, section, option)
