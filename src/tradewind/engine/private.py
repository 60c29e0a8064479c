"""Engines that live for one command: to parse the DAG folder, or to test one run."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime

from msgspec.structs import replace

from tradewind.engine.actions.runs import check_conf, manual_run
from tradewind.engine.core import Engine
from tradewind.engine.executor import PrivateExecutor
from tradewind.engine.folder import DagFolder
from tradewind.engine.turn import Turn
from tradewind.model.errors import Invalid
from tradewind.model.records import RunRecord, TaskRecord
from tradewind.model.states import ACTIVE_RUN_STATES, RunState, RunType
from tradewind.scheduler import events
from tradewind.scheduler.core import Settings
from tradewind.store import dags, files, pools, runs
from tradewind.store.database import Store


class _PrivateEngine(Engine):
    """Leaves the inbox, the schedules and all other runs to the installation's own engine."""

    owns_inbox = False

    def settings(self) -> Settings:
        return replace(super().settings(), use_schedule=False)

    def load(self, turn: Turn, known_to_runner: set[str]) -> None:
        self.folder.records = files.load(turn.db)

    async def run_until(self, is_done: Callable[[], bool]) -> None:
        self.after_turn.append(
            lambda _: self.failure.set_result(None) if is_done() and not self.failure.done() else None
        )
        self.start()
        try:
            await self.failure
        finally:
            self.executor.is_ready = False
            await self.executor.stop()


def parse_folder(store: Store, *, everything: bool = False) -> None:
    """Bring the store up to date with the DAG folder: the changed files, or all."""
    folder = DagFolder()
    with store.read() as db:
        folder.records = files.load(db)
    folder.sweep(by_age=False, everything=everything)

    async def parse() -> None:
        engine = _PrivateEngine(store, PrivateExecutor(), folder)
        await engine.run_until(lambda: folder.is_idle)

    if not folder.is_idle:
        asyncio.run(parse())


class _TestEngine(_PrivateEngine):
    run: RunRecord

    def load(self, turn: Turn, known_to_runner: set[str]) -> None:
        super().load(turn, known_to_runner)
        dag = dags.require(turn.db, self.run.dag_id)
        turn.tell(events.PoolsLoaded(pools.load(turn.db)))
        turn.tell(events.DagLoaded(replace(dag, is_paused=False, is_draining=False)))
        turn.tell(events.RunLoaded(self.run))


def test_run(
    store: Store,
    dag_id: str,
    logical_date: datetime | None,
    conf: str,
    echo: Callable[[bytes], None],
    show: Callable[[TaskRecord], None],
) -> RunRecord:
    """Run the DAG once, paused or not. `echo` gets the tasks' logs, and `show` each instance that has changed."""
    now = datetime.now(UTC)
    with store.write() as db:
        dag = dags.require(db, dag_id)
        if dag.is_stale or dag.has_import_error:
            raise Invalid(
                f"{dag.path} no longer gives the DAG {dag_id!r}. See `tradewind dags list-import-errors`."
            )
        check_conf(dag.spec, conf)
        run = manual_run(dag, RunType.MANUAL, f"manual__{now.isoformat()}", logical_date or now)
        run.is_test, run.state, run.started_at = True, RunState.RUNNING, now
        run.interval_start, run.interval_end = (
            run.interval_start or run.logical_date,
            run.interval_end or run.logical_date,
        )
        runs.create(db, run, conf, "dags test")

    def show_changes(turn: Turn) -> None:
        for task in {task.key: task for task in turn.changed_tasks}.values():
            show(task)

    async def carry_out() -> None:
        engine = _TestEngine(store, PrivateExecutor(echo))
        engine.run = run
        engine.after_turn.append(show_changes)
        await engine.run_until(lambda: run.state not in ACTIVE_RUN_STATES and not engine.is_busy)

    try:
        asyncio.run(carry_out())
    finally:
        if run.state in ACTIVE_RUN_STATES:
            with store.write() as db:
                runs.change(db, run.id, state=RunState.FAILED, ended_at=datetime.now(UTC))
    return run
