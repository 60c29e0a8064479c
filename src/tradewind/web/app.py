"""Adds the pages to the server."""

from typing import Any

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles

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
    pools,
    runs,
    session,
    tasks,
    trigger,
    variables,
)


class _Files(StaticFiles):
    def file_response(self, *args: Any, **options: Any) -> Response:
        response = super().file_response(*args, **options)
        # Short, so that an upgrade's pages soon get their own styles.
        response.headers["Cache-Control"] = "max-age=300"
        return response


def mount(app: FastAPI, store: Store) -> None:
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
    for module in (variables, connections, pools, admin):
        app.include_router(module.router)
