"""Sends the engine's committed changes to StatsD, under Airflow's metric names."""

import logging
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from tradewind.config import conf
from tradewind.engine.core import Engine
from tradewind.engine.turn import Turn
from tradewind.model.records import RunRecord, TaskRecord
from tradewind.model.states import ACTIVE_RUN_STATES, FINISHED_STATES, RunType, TaskState
from tradewind.store import runs

log = logging.getLogger("tradewind.engine")
_UNSAFE = re.compile(r"[^\w.-]", re.ASCII)


def _patterns(option: str) -> list[re.Pattern[str]]:
    listed = (each.strip() for each in conf.get("metrics", option).split(","))
    return [re.compile(each, re.IGNORECASE) for each in listed if each]


class StatsD:
    def __init__(self, engine: Engine) -> None:
        self._store = engine.store
        self._prefix = conf.get("metrics", "statsd_prefix")
        self._allowed, self._blocked = _patterns("metrics_allow_list"), _patterns("metrics_block_list")
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        address = conf.get("metrics", "statsd_host"), conf.getint("metrics", "statsd_port")
        try:
            # Once, so that the engine never waits for a name server again.
            self._socket.connect(address)
        except OSError as error:
            log.error("No metrics will reach StatsD at %s:%d: %s", *address, error)
        engine.after_turn.append(self._report)

    def _send(self, name: str, value: str) -> None:
        is_listed = any(each.search(name) for each in self._allowed or self._blocked)
        if is_listed == bool(self._allowed):
            with suppress(OSError):
                self._socket.send(f"{self._prefix}.{_UNSAFE.sub('_', name)}:{value}".encode())

    def count(self, name: str) -> None:
        self._send(name, "1|c")

    def _time(self, name: str, start: datetime | None, end: datetime | None) -> None:
        if start and end:
            self._send(name, f"{(end - start).total_seconds() * 1000:.3f}|ms")

    def _report(self, turn: Turn) -> None:
        ended = {task.key: task for task in turn.changed_tasks if task.state in FINISHED_STATES}
        retried = [task for task in turn.changed_tasks if task.state is TaskState.UP_FOR_RETRY]
        self._report_tasks([*ended.values(), *retried])
        for run in turn.changed_runs.values():
            self._report_run(run)

    def _report_tasks(self, ended: Iterable[TaskRecord]) -> None:
        if not (tried := [task for task in ended if task.try_number]):
            return
        with self._store.read() as db:
            dag_ids = {run.id: run.dag_id for run in runs.by_ids(db, list({task.run for task in tried}))}
        for task in tried:
            name = f"{dag_ids.get(task.run)}.{task.task_id}"
            self.count(f"ti.finish.{name}.{task.state}")
            self._time(f"dag.{name}.duration", task.started_at, task.ended_at)
            if task.state is TaskState.SUCCESS:
                self.count("ti_successes")
            elif task.state in (TaskState.FAILED, TaskState.UP_FOR_RETRY):
                self.count("ti_failures")

    def _report_run(self, run: RunRecord) -> None:
        if run.state not in ACTIVE_RUN_STATES:
            self._time(f"dagrun.duration.{run.state}.{run.dag_id}", run.started_at, run.ended_at)
            if run.run_type is RunType.SCHEDULED and not run.clear_number:
                self._time(f"dagrun.schedule_delay.{run.dag_id}", run.run_after, run.started_at)
