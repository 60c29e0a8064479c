"""Adds the pages to the server."""

from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.staticfiles import StaticFiles

from tradewind.api.errors import refusal
from tradewind.store.database import Store
from tradewind.web.pages import (
    admin,
    assets,
    backfills,
    changes,
    code,
    connections,
    dags,
    events,
    graph,
    home,
    old_addresses,
    pools,
    runs,
    session,
    tasks,
    trigger,
    variables,
)
from tradewind.web.view import Visit


class _Files(StaticFiles):
    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        # Short, so that an upgrade's pages soon get their own styles.
        response.headers["Cache-Control"] = "max-age=300"
        return response


def _nowhere(request: Request, error: Exception) -> Response:
    if "text/html" not in request.headers.get("accept", ""):
        return refusal(request, 404, getattr(error, "detail", "Not Found"))
    return Visit(request).page("error", 404, title="Not Found", message="There is no page at this address.")


def mount(app: FastAPI, store: Store) -> None:
    app.add_exception_handler(404, _nowhere)
    app.state.changes = events.Changes(store)
    app.mount("/ui/static", _Files(packages=[("tradewind.web", "static")]))
    for module in (
        session,
        home,
        events,
        dags,
        runs,
        tasks,
        trigger,
        changes,
        backfills,
        graph,
        code,
        assets,
    ):
        app.include_router(module.router)
    for module in (variables, connections, pools, admin, old_addresses):
        app.include_router(module.router)
