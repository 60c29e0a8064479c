"""Sets runs' SLAs and deadlines, and owes a callback for those that are missed."""

import logging
from datetime import UTC, datetime, timedelta
from itertools import groupby

from tradewind.config import conf
from tradewind.engine.calls import Calls
from tradewind.engine.turn import Turn
from tradewind.model.jobs import Callback
from tradewind.model.records import RunRecord
from tradewind.model.requests.runs import FindTasks
from tradewind.model.spec import DagSpec, DeadlineSpec
from tradewind.model.states import PASSED_STATES, RunState, TaskState
from tradewind.scheduler import events
from tradewind.store import alarms, dags, runs, tasks
from tradewind.store.alarms import Alarm

log = logging.getLogger("tradewind.engine")
_AT_ONCE = 200
_FIRST, _LAST = datetime(1000, 1, 1, tzinfo=UTC), datetime(9000, 1, 1, tzinfo=UTC)


def remind(turn: Turn) -> None:
    if due_at := alarms.next_due(turn.db):
        turn.tell(events.RemindAt("alarms", due_at))


def _after(start: datetime, seconds: float) -> datetime:
    """No interval that a DAG gives may overflow the calendar, and stop the engine."""
    return start + timedelta(
        seconds=min(max(seconds, (_FIRST - start).total_seconds()), (_LAST - start).total_seconds())
    )


def set_slas(turn: Turn, spec: DagSpec, run: RunRecord) -> None:
    """For a scheduled run. They count from the end of its data interval."""
    start = run.interval_end or run.run_after
    slas = [
        Alarm(run.id, "sla", task.task_id, _after(start, task.sla))
        for task in spec.tasks
        if task.sla is not None and task.covers(run.logical_date, run.run_type)
    ]
    if slas and conf.getboolean("core", "check_slas"):
        alarms.add(turn.db, slas)
        remind(turn)


def _reference(turn: Turn, deadline: DeadlineSpec, run: RunRecord) -> datetime | None:
    if deadline.reference == "average_runtime":
        durations = alarms.latest_durations(turn.db, run.dag_id, deadline.max_runs)
        is_known = len(durations) >= deadline.min_runs
        return run.queued_at + sum(durations, timedelta()) / len(durations) if is_known else None
    return deadline.fixed if deadline.reference == "fixed" else getattr(run, deadline.reference)


def set_deadlines(turn: Turn, spec: DagSpec, run: RunRecord) -> None:
    """For a run that is queued. After a clear, only those that count from the queueing begin again."""
    for position, deadline in enumerate(spec.deadlines):
        if start := _reference(turn, deadline, run):
            alarm = Alarm(run.id, "deadline", str(position), _after(start, deadline.interval))
            if deadline.reference == "queued_at":
                alarms.move(turn.db, alarm)
            elif not run.clear_number:
                alarms.add(turn.db, [alarm])
    if spec.deadlines:
        remind(turn)


def _is_met(turn: Turn, spec: DagSpec, run: RunRecord, alarm: Alarm) -> bool:
    """By the recorded times, so an alarm that is seen late is judged as if on time."""
    if alarm.kind == "deadline":
        is_in_time = run.state is RunState.SUCCESS and (run.ended_at or turn.now) <= alarm.due_at
        return is_in_time or int(alarm.subject) >= len(spec.deadlines)
    if not any(task.task_id == alarm.subject and task.sla is not None for task in spec.tasks):
        return True
    instances = tasks.find(turn.db, FindTasks((run.id,), (alarm.subject,)))
    return bool(instances) and all(
        task.state is TaskState.REMOVED
        or (task.state in PASSED_STATES and (task.ended_at or turn.now) <= alarm.due_at)
        for task in instances
    )


def ring(turn: Turn, calls: Calls) -> None:
    for run_id, due in groupby(alarms.due(turn.db, turn.now, _AT_ONCE), lambda alarm: alarm.run):
        run = runs.by_id(turn.db, run_id)
        dag, late_tasks = dags.require(turn.db, run.dag_id), []
        for alarm in due:
            missed = not _is_met(turn, dag.spec, run, alarm)
            alarms.settle(turn.db, alarm, missed=missed)
            if missed and alarm.kind == "sla":
                late_tasks.append(alarm.subject)
            elif missed:
                log.warning("Run %s of %s has missed its deadline, %s.", run.run_id, run.dag_id, alarm.due_at)
                details = {"position": int(alarm.subject), "due_at": alarm.due_at.isoformat()}
                calls.owe(turn, dag, Callback(kind="deadline", run=run, details=details))
        if late_tasks:
            log.warning(
                "Run %s of %s has missed the SLA of %s.", run.run_id, run.dag_id, ", ".join(late_tasks)
            )
            if "sla_miss" in dag.spec.callbacks:
                calls.owe(turn, dag, Callback(kind="sla_miss", run=run, details={"task_ids": late_tasks}))
    remind(turn)
