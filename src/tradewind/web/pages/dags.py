"""The lists of DAGs and of runs, and a DAG's own pages."""

from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from typing import Annotated

from fastapi import Response

from tradewind.api.auth import DELETE, EDIT, READ, Resource
from tradewind.engine.actions import dags as actions
from tradewind.store import dags, overview, overview_dag
from tradewind.web.forms import Posted
from tradewind.web.grid import heading, with_grid
from tradewind.web.trouble import trouble_in
from tradewind.web.view import PAGE_SIZE, PageNumber, View, needs, new_router, offset_of
from tradewind.web.wording import seconds_of

router = new_router()
Reader = Annotated[View, needs(READ, Resource.DAGS)]
RunReader = Annotated[View, needs(READ, Resource.RUNS)]


@router.get("/dags")
def dag_list(view: Reader, q: str = "", tag: str = "", show: str = "", page: PageNumber = 1) -> Response:
    with view.store.read() as db:
        found, total = overview.search_dags(
            db, view.who.dags(), words=q, tag=tag, show=show, limit=PAGE_SIZE, offset=offset_of(page)
        )
        readable = [each.dag_id for each in found if view.who.can(READ, Resource.RUNS, each.dag_id)]
        recent = overview.recent_runs(db, readable, 8)
    filters = {"q": q, "tag": tag, "show": show, "shows": overview.DAG_FILTERS}
    return view.page("dags", found=found, total=total, recent=recent, page=page, **filters)


@router.get("/runs")
def run_list(view: RunReader, state: str = "", dag_id: str = "", page: PageNumber = 1) -> Response:
    scope = view.who.dags(READ, Resource.RUNS)
    if dag_id:
        view.who.require(READ, Resource.RUNS, dag_id)
        scope = frozenset([dag_id])
    with view.store.read() as db:
        found = overview.list_runs(db, scope, state=state, limit=PAGE_SIZE, offset=offset_of(page))
    return view.page("runs", found=found, state=state, dag_id=dag_id, page=page)


@router.get("/dags/{dag_id}")
def dag_page(view: Reader, dag_id: str) -> Response:
    with view.store.read() as db:
        dag = dags.require(db, dag_id)
        around = with_grid(view, db, dag)
        recent = [run for run, _ in around["grid"]["columns"]][::-1]
        is_told = recent and view.who.can(READ, Resource.TASKS, dag_id)
        trouble = trouble_in(db, dag, recent[0]) if is_told else None
    return view.page("dag", **around, recent=recent, trouble=trouble)


@router.get("/dags/{dag_id}/history")
def history(view: RunReader, dag_id: str) -> Response:
    today = datetime.now(view.zone).replace(hour=0, minute=0, second=0, microsecond=0)
    first = today - timedelta(weeks=52, days=today.weekday())
    days: dict[date, Counter[str]] = defaultdict(Counter)
    with view.store.read() as db:
        around = heading(view, db, dags.require(db, dag_id))
        for moment, state in overview_dag.run_dates(db, dag_id, first):
            days[moment.astimezone(view.zone).date()][state] += 1
        timed = [(run, seconds_of(run)) for run in overview_dag.runs_up_to(db, dag_id, None, 100)]
    dates = [first.date() + timedelta(days) for days in range((today - first).days + 1)]
    calendar = [
        (day, min(days[day], key=overview_dag.URGENCY.index, default="none"), days[day]) for day in dates
    ]
    return view.page("history", **around, calendar=calendar, timed=timed)


@router.post("/dags/{dag_id}/pause")
def pause(view: Annotated[View, needs(EDIT, Resource.DAGS)], dag_id: str, form: Posted) -> Response:
    with view.store.write() as db:
        actions.set_paused(db, view.who.actor, dag_id, bool(form["paused"]))
    return view.go(form["next"] or view.to.dag(dag_id))


@router.post("/dags/{dag_id}/delete")
def delete(view: Annotated[View, needs(DELETE, Resource.DAGS)], dag_id: str) -> Response:
    with view.store.write() as db:
        actions.delete(db, view.who.actor, dag_id)
    return view.go(view.to("/dags"), f"Deleted {dag_id} and its history.")
