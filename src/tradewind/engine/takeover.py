"""Takes over an Airflow's history, so that each schedule goes on where Airflow stopped."""

import json
from collections import Counter
from datetime import UTC, datetime

from msgspec.structs import replace

from tradewind.config import conf
from tradewind.engine.actions.connections import import_connections
from tradewind.engine.actions.importing import OnExisting
from tradewind.engine.actions.pools import set_pools
from tradewind.engine.actions.variables import import_variables
from tradewind.model.errors import Conflict
from tradewind.model.records import DagRecord, RunPlan, RunRecord, TaskRecord
from tradewind.model.spec import DEFAULT_POOL, DagSpec
from tradewind.model.states import FINISHED_STATES, RunState, RunType, TaskState
from tradewind.store import audit, dags, inbox, pools, runs, tasks, xcoms
from tradewind.store.airflow.source import AirflowDatabase, OldRun
from tradewind.store.database import Connection, Store
from tradewind.store.sql import batches
from tradewind.timetables import specs

_INTERRUPTED = "It was under way when Airflow stopped. Clear its failed tasks to go on."


def _map_length(task: TaskRecord, pushed: dict[str, str]) -> int | None:
    result = json.loads(pushed.get("return_value", "null"))
    if task.map_index >= 0:
        return int(result is not None)
    if isinstance(result, dict) and "__classname__" in result:
        result = result.get("__data__")
    return len(result) if isinstance(result, list | dict) else None


def _skips(task: TaskRecord, pushed: dict[str, str], dag: DagSpec) -> tuple[str, ...] | None:
    """What a branch decided, so that clearing a task that it skipped leaves it skipped."""
    choice = json.loads(pushed.get("skipmixin_key", "{}"))
    if "followed" in choice:
        below = (each.task_id for each in dag.tasks if task.task_id in each.upstream)
        return tuple(each for each in below if each not in choice["followed"])
    return tuple(choice.get("skipped", ())) or None


class Takeover:
    def __init__(self, source: AirflowDatabase, store: Store, actor: audit.Actor, dry_run: bool) -> None:
        self._source, self._store, self._actor, self._dry_run = source, store, actor, dry_run
        self._paused = source.paused_flags()
        self.unknown_dags: list[str] = []
        self.counts = Counter(
            dict.fromkeys(("Variables", "connections", "pools", "runs", "task instances", "XComs"), 0)
        )
        self.kept: list[str] = []
        """Settings that differ here, and were left so."""

    def known_dags(self, fail_unfinished: bool) -> list[DagRecord]:
        """Those that both sides have. Refuses if one of them could not go on as it did."""
        with self._store.read() as db:
            known = {dag_id: dag for dag_id in self._paused if (dag := dags.find(db, dag_id))}
        self.unknown_dags = sorted(self._paused.keys() - known.keys())
        major = self._source.major
        others = [dag_id for dag_id, dag in known.items() if dag.spec.dialect != major]
        if others and not conf.get("tradewind", "dialect"):
            raise Conflict(
                f"Airflow {major} ran {others[0]!r}, but its file reads as another version's, whose "
                f"defaults would make other runs. Set [tradewind] dialect = {major}."
            )
        under_way = [each for each in self._source.runs_under_way() if each[0] in known]
        if under_way and not fail_unfinished:
            raise Conflict(
                f"Runs under way: {len(under_way)}, such as {' '.join(under_way[0])}. Let them end, "
                "or pass --fail-unfinished to import them as failed."
            )
        return list(known.values())

    def take_settings(self, overwrite: bool) -> None:
        source, actor, dry_run = self._source, self._actor, self._dry_run
        on_existing: OnExisting = "overwrite" if overwrite else "skip"
        with self._store.write() as db:
            plans = {
                "Variables": import_variables(
                    db, actor, source.variables(), on_existing=on_existing, dry_run=dry_run
                ),
                "connections": import_connections(
                    db, actor, source.connections(), on_existing=on_existing, dry_run=dry_run
                ),
            }
            for kind, plan in plans.items():
                self.counts[kind] = len(plan.written)
                self.kept += plan.skipped
            ours = {pool.name: pool.slots for pool in pools.load(db)}
            differing = [pool for pool in source.pools() if ours.get(pool.name) != pool.slots]
            # Every store starts with the default pool, so its being there is nobody's choice.
            taken = [
                pool for pool in differing if overwrite or pool.name not in ours or pool.name == DEFAULT_POOL
            ]
            self.counts["pools"] = len(taken)
            self.kept += [pool.name for pool in differing if pool not in taken]
            if taken and not dry_run:
                set_pools(db, actor, taken)

    def take_dag(self, dag: DagRecord) -> None:
        """The calendar comes first: an import that is cut short must not make old ticks due."""
        history = list(self._source.runs(dag.spec.dag_id, dag.version_id))
        if not self._dry_run:
            with self._store.write() as db:
                self._take_calendar(db, dag, [old.run for old in history])
        for some in batches(history):
            with self._store.write() as db:
                for old in some:
                    self._take_run(db, dag.spec, old)

    def _take_calendar(self, db: Connection, dag: DagRecord, history: list[RunRecord]) -> None:
        dag_id, major = dag.spec.dag_id, self._source.major
        # Airflow 2 also goes on from a backfill's runs.
        kinds = (RunType.SCHEDULED, RunType.BACKFILL_JOB) if major == 2 else (RunType.SCHEDULED,)
        last = max((run for run in history if run.run_type in kinds), key=lambda run: run.order, default=None)
        dag = replace(dag, is_paused=self._paused[dag_id])
        ((_, ours),) = dags.with_last_scheduled(db, [dag_id])
        if last and not (ours and ours.run_after >= last.run_after):
            plan = RunPlan(
                last.run_after, last.interval_start or last.order[0], last.interval_end or last.run_after
            )
            has_intervals = major == 2 or plan.interval_start != plan.interval_end
            dag = replace(dag, spec=specs.with_calendar(dag.spec, has_intervals), calendar_dialect=major)
            dags.change(db, dag_id, last_scheduled=plan)
        dags.save(db, dag)
        audit.record(db, self._actor, "import_airflow", dag_id=dag_id)
        inbox.post(db, "dag", dag_id)

    def _take_run(self, db: Connection, dag: DagSpec, old: OldRun) -> None:
        run, note, now = replace(old.run), old.note, datetime.now(UTC)
        if runs.by_name(db, run.dag_id, run.run_id):
            return
        instances, pushed = self._source.tasks(old.run), self._source.xcoms(old.run)
        if run.state is RunState.RUNNING:
            run.state, run.ended_at, note = RunState.FAILED, now, note or _INTERRUPTED
        if not (self._dry_run or runs.create(db, run, old.conf, "Airflow", note)):
            self._source.left_out["runs, whose dates are taken here"] += 1
            return
        self.counts.update(
            {"runs": 1, "task instances": len(instances), "XComs": sum(map(len, pushed.values()))}
        )
        if self._dry_run:
            return
        values = {}
        for task in instances:
            task.run = run.id
            own = values[task.key] = pushed.get((task.task_id, task.map_index), {})
            if task.state is TaskState.SUCCESS:
                task.map_length, task.skips = _map_length(task, own), _skips(task, own, dag)
            elif task.state and task.state not in FINISHED_STATES:
                task.state = None if run.state is RunState.QUEUED else TaskState.FAILED
        tasks.save(db, instances)
        xcoms.save(db, values, run.ended_at or now)
