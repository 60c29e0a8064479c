"""Health and version, which need no sign-in, and Prometheus metrics, which do."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from tradewind import __version__
from tradewind.api import auth
from tradewind.api.health import is_alive
from tradewind.api.permissions import READ, Principal, Resource
from tradewind.api.routes.pools import shown_pools
from tradewind.api.routing import Shown, encoded
from tradewind.compat.version import version
from tradewind.model.states import FINISHED_STATES, RunState, TaskState
from tradewind.store import files, listings, status
from tradewind.store.database import Connection, StoreError

router = APIRouter(tags=["Monitoring"])


def _word(is_healthy: bool) -> str:
    return "healthy" if is_healthy else "unhealthy"


@router.get("/api/v2/monitor/health")
@router.get("/api/v1/health")
@router.get("/health")
def health(request: Request, store: auth.TheStore) -> Response:
    """The scheduler also parses files and runs triggers, so those share its status."""
    try:
        with store.read() as db:
            engines, is_reachable = status.recent(db, 10), True
    except StoreError:
        engines, is_reachable = [], False
    is_up = any(map(is_alive, engines))
    shown: Shown = {"metadatabase": {"status": _word(is_reachable)}}
    for part in ("scheduler", "triggerer", "dag_processor"):
        shown[part] = {
            "status": _word(is_up),
            "detailed_status": "healthy" if is_up else "down",
            f"latest_{part}_heartbeat": engines[0].heartbeat_at if engines else None,
        }
    return encoded(shown, is_v1="/api/v2/" not in request.url.path)


@router.get("/api/v2/version")
@router.get("/api/v1/version")
async def versions() -> Shown:
    """`version` is the Airflow release whose interface this is: clients choose their calls by it."""
    return {"version": version, "git_version": f"tradewind-{__version__}"}


def _gauge(name: str, text: str, labels: str, values: Mapping[Any, float]) -> Metric:
    family = GaugeMetricFamily(f"tradewind_{name}", text, labels=labels.split())
    for key, value in values.items():
        family.add_metric(key, value)
    return family


class _Snapshot(Collector):
    def __init__(self, db: Connection, who: Principal) -> None:
        self._db, self._who = db, who

    def collect(self) -> Iterator[Metric]:
        db, who = self._db, self._who
        is_up = any(map(is_alive, status.recent(db, 10)))
        yield _gauge("scheduler_up", "1 while a scheduler's heartbeat is fresh.", "", {(): is_up})
        by_dag = listings.run_counts(db, who.dags(READ, Resource.RUNS))
        runs = {(dag_id, state): counts[state] for dag_id, counts in by_dag.items() for state in RunState}
        yield _gauge("dag_runs", "Stored runs.", "dag_id state", runs)
        tasks: Counter[tuple[str, ...]] = Counter()
        scope = who.dags(READ, Resource.TASKS)
        for dag_id, _, state, count in listings.task_counts(db, set(TaskState) - FINISHED_STATES):
            if scope is None or dag_id in scope:
                tasks[dag_id, state] += count
        yield _gauge("task_instances", "Task instances under way.", "dag_id state", tasks)
        if who.dags(READ, Resource.IMPORT_ERRORS) is None:
            yield _gauge("import_errors", "Files that fail to import.", "", {(): len(files.failed(db))})
        if who.can(READ, Resource.POOLS):
            uses = ("open", "running", "queued", "scheduled", "deferred")
            slots = {
                (name, use): pool[f"{use}_slots"] for name, pool in shown_pools(db).items() for use in uses
            }
            yield _gauge("pool_slots", "Slots by use. Without a limit, open is -1.", "pool use", slots)


@router.get("/metrics")
def metrics(store: auth.TheStore, who: Annotated[Principal, auth.needs(READ, Resource.JOBS)]) -> Response:
    with store.read() as db:
        return Response(generate_latest(_Snapshot(db, who)), media_type=CONTENT_TYPE_LATEST)
