"""Addresses of Airflow's pages, which live on in bookmarks and in alerts."""

from fastapi import Response

from tradewind.api.auth import READ, Resource
from tradewind.store import runs
from tradewind.web.view import SignedIn, new_router

router = new_router()
_MOVED = {
    "/home": "/",
    "/dag_runs": "/runs",
    "/variable/list/": "/variables",
    "/connection/list/": "/connections",
    "/pool/list/": "/pools",
}


def moved(view: SignedIn) -> Response:
    return view.go(view.to(_MOVED[view.path]))


for old in _MOVED:
    router.add_api_route(old, moved)


@router.get("/dags/{dag_id}/grid")
def grid(
    view: SignedIn, dag_id: str, dag_run_id: str = "", task_id: str = "", map_index: int = -1
) -> Response:
    if not dag_run_id:
        return view.go(view.to.dag(dag_id))
    view.who.require(READ, Resource.RUNS, dag_id)
    with view.store.read() as db:
        run = runs.require(db, dag_id, dag_run_id)
    return view.go(view.to.task(run, task_id, map_index) if task_id else view.to.run(run))
