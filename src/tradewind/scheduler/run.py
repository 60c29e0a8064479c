"""A running run: moves its tasks from state to state until it ends."""

from collections.abc import Callable
from copy import copy
from functools import partial

from tradewind.model.jobs import Outcome
from tradewind.model.records import DagRecord, Failure, Hold, RunRecord, TaskRecord, has_retries_left
from tradewind.model.spec import TaskSpec
from tradewind.model.states import FINISHED_STATES, LIVE_STATES, RunState, TaskState
from tradewind.scheduler import transitions
from tradewind.scheduler.board import Board, Occupant
from tradewind.scheduler.decisions import CancelTrigger, CheckPast, RunEnded, StartAttempt, WatchTrigger
from tradewind.scheduler.graph import Graph, inputs_of
from tradewind.scheduler.instances import UNMAPPED, Instances
from tradewind.scheduler.retries import retry_delay
from tradewind.scheduler.rules import Verdict
from tradewind.scheduler.slots import Claims
from tradewind.scheduler.timers import span

_MOST_RETRIES = 1 << 30
"""`retries=sys.maxsize` means "for ever", and would not fit the store."""


class ActiveRun:
    def __init__(
        self,
        board: Board,
        dag: DagRecord,
        graph: Graph,
        record: RunRecord,
        max_map_length: int,
        touch: Callable[[], None],
    ) -> None:
        """`touch` asks to have `advance` called."""
        self.board = board
        self.dag = dag
        self.graph = graph
        self.record = record
        self.instances = Instances(graph)
        self.attempts: dict[str, TaskRecord] = {}
        """The current attempts and triggers."""
        self.past_met: dict[str, bool] = {}
        """For each task that has asked about the previous run."""
        self._max_map_length = max_map_length
        self._touch = touch
        self._lengths: dict[str, int] = {}

    def load(self, tasks: list[TaskRecord]) -> None:
        """Take up stored instances, and fit them to the DAG as it is now."""
        for task in tasks:
            self._adopt(task)
        run = self.record
        for spec in self.graph.tasks.values():
            instances = self.instances.by_task[spec.task_id]
            if not instances and spec.covers(run.logical_date, run.run_type):
                self._create(spec, UNMAPPED)
            elif spec.length is None and instances and UNMAPPED not in instances:
                self._resize(spec, None)
            self.instances.reconsider(spec.task_id)
        if self.dag.spec.run_timeout is not None and run.started_at:
            deadline = run.started_at + span(self.dag.spec.run_timeout)
            self.board.timers.set(run.id, deadline, self._time_out)

    def _adopt(self, task: TaskRecord) -> None:
        spec = self.graph.tasks.get(task.task_id)
        if spec is None:
            if task.state not in FINISHED_STATES:
                task.state, task.attempt, task.ended_at = TaskState.REMOVED, None, self.board.now
                self.board.decisions.tasks[task.key] = task
            return
        self.instances.add(task)
        if task.state is TaskState.SUCCESS and task.skips:
            # So that a task which a branch passed over stays skipped when it is cleared.
            self.instances.branch_off(task, set(task.skips).intersection(self.graph.downstream[task.task_id]))
        elif task.state is TaskState.REMOVED and task.map_index == UNMAPPED and spec.length is None:
            self._move(task, None)
        elif task.state in LIVE_STATES and task.attempt:
            self.attempts[task.attempt] = task
            if task.attempt not in self.board.occupants:
                claims = self.board.slots.claims_of(self.dag.spec, task.run, spec)
                self.board.occupy(task.attempt, Occupant(task.key, claims, has_process=True))
            if task.state is TaskState.RESTARTING:
                self.board.kill(task.attempt, "it was cleared")
        else:
            self._wait(task, spec)

    def close(self) -> None:
        """Leave nothing of this run waiting in memory."""
        self.board.slots.withdraw(self.record.id)
        self.board.timers.cancel(self.record.id)
        for task in self.instances:
            if task.wake_at:
                self.board.timers.cancel(task.key)
        for task_id, met in self.past_met.items():
            if not met:
                self.board.hold(self.record.id, task_id, None)

    def _move(self, task: TaskRecord, state: TaskState | None) -> None:
        transitions.check(task, state)
        self.instances.set_state(task, state)
        self.board.decisions.tasks[task.key] = task
        if state in FINISHED_STATES:
            task.ended_at = self.board.now
            task.started_at = task.started_at or task.ended_at
            task.resumes = False

    def _create(self, spec: TaskSpec, index: int) -> None:
        task = TaskRecord(self.record.id, spec.task_id, index, max_tries=min(spec.retries, _MOST_RETRIES))
        self.instances.add(task)
        self.board.decisions.tasks[task.key] = task

    def advance(self) -> None:
        """Act on all that has changed, and end the run if nothing is left."""
        if self.record.state is not RunState.RUNNING:
            return
        for task in self.instances.to_judge():
            spec = self.graph.tasks[task.task_id]
            if (
                task.key in self.board.dying
                or self.instances.by_task[task.task_id].get(task.map_index) is not task
            ):
                continue
            if spec.length is not None and (task.map_index == UNMAPPED or spec.task_id not in self._lengths):
                self._expand(task, spec)
            else:
                self._follow(task, spec, self.instances.verdict(task))
        if not self.instances.unfinished:
            failed = self.instances.leaves_failed()
            state = self.record.marked_state or (RunState.FAILED if failed else RunState.SUCCESS)
            self._end(state, "success" if state is RunState.SUCCESS else "task_failure")

    def _follow(self, task: TaskRecord, spec: TaskSpec, verdict: Verdict) -> None:
        if verdict is Verdict.WAIT:
            return
        minds_past = verdict is Verdict.RUN or (
            verdict is Verdict.SKIP and spec.wait_for_past_depends_before_skipping
        )
        if spec.depends_on_past and minds_past and not self._past_allows(spec):
            return
        if verdict is not Verdict.RUN:
            self._move(task, verdict.value)
        elif spec.is_empty:
            task.try_number += 1
            self._move(task, TaskState.SUCCESS)
        else:
            self._schedule(task, new_try=True)

    def _expand(self, task: TaskRecord, spec: TaskSpec) -> None:
        """Give a mapped task the instances that its inputs call for; after a clear, they may differ."""
        assert spec.length is not None
        expanded = task.map_index != UNMAPPED
        is_literal = next(inputs_of(spec.length), None) is None
        if (inputs := self.instances.inputs_verdict(spec)) in (Verdict.FAIL, Verdict.SKIP):
            return self._follow(task, spec, inputs)
        if not (expanded or is_literal or self.instances.group_is_expanded(spec.task_id)):
            verdict = self.instances.verdict(task)
            if verdict is not Verdict.RUN:
                return self._follow(task, spec, verdict)
        if inputs is Verdict.WAIT:
            return None
        length = self.instances.length(spec.length)
        if length is None:
            task.failure = Failure("The task that this one is mapped over has no result.")
            return self._move(task, TaskState.UPSTREAM_FAILED)
        if length > self._max_map_length:
            task.failure = Failure(f"{length} instances are more than [core] max_map_length allows.")
            return self._move(task, TaskState.FAILED)
        if not length and not expanded:
            return self._move(task, TaskState.SKIPPED)
        self._resize(spec, length)
        return None

    def _resize(self, spec: TaskSpec, length: int | None) -> None:
        instances = self.instances.by_task[spec.task_id]
        wanted = range(length) if length else (UNMAPPED,)
        for index in wanted:
            if index not in instances:
                self._create(spec, index)
            elif instances[index].state is TaskState.REMOVED:
                self._move(instances[index], None)
        for task in [task for index, task in instances.items() if index not in wanted]:
            if not task.try_number:
                self.instances.remove(task)
                self.board.decisions.tasks[task.key] = None
            elif task.state not in FINISHED_STATES:
                self._cut_short(task, TaskState.REMOVED, "its map has become shorter")
        if length:
            self._lengths[spec.task_id] = length
        self.instances.reconsider(spec.task_id)
        for below in self.graph.downstream[spec.task_id]:
            self.instances.reconsider(below)

    def _past_allows(self, spec: TaskSpec) -> bool:
        if spec.task_id not in self.past_met:
            self.past_met[spec.task_id] = False
            self.check_past(spec.task_id)
        return self.past_met[spec.task_id]

    def check_past(self, task_id: str) -> None:
        spec = self.graph.tasks[task_id]
        downstream = tuple(self.graph.downstream[task_id]) if spec.wait_for_downstream else ()
        self.board.order(CheckPast(self.dag, self.record, spec, downstream))

    def past_checked(self, task_id: str, blocking_run_id: str | None) -> None:
        if task_id not in self.past_met:
            return
        self.past_met[task_id] = blocking_run_id is None
        self.board.hold(self.record.id, task_id, Hold("past", blocking_run_id) if blocking_run_id else None)
        if blocking_run_id is None:
            self.instances.reconsider(task_id)

    def _schedule(self, task: TaskRecord, *, new_try: bool) -> None:
        if new_try:
            task.try_number += 1
            task.started_at = task.ended_at = task.failure = task.map_length = task.skips = None
            task.reschedules, task.resumes = 0, False
        task.scheduled_at, task.wake_at = self.board.now, None
        self._move(task, TaskState.SCHEDULED)
        self._wait(task, self.graph.tasks[task.task_id])

    def _wait(self, task: TaskRecord, spec: TaskSpec) -> None:
        """Arrange for whatever ends the state that the task is in."""
        board = self.board
        if task.state is TaskState.SCHEDULED:
            board.slots.offer(self.dag.spec, self.record, spec, task)
        elif task.state is TaskState.DEFERRED and task.attempt:
            self.attempts[task.attempt] = task
            if not board.vacate(task.attempt):
                board.order(WatchTrigger(self.record, task))
            board.occupy(task.attempt, Occupant(task.key, board.slots.claims_while_deferred(spec), False))
        if task.wake_at and task.state not in FINISHED_STATES:
            board.timers.set(task.key, task.wake_at, partial(self._wake, task))

    def _wake(self, task: TaskRecord) -> None:
        if task.state in (TaskState.DEFERRED, TaskState.AWAITING_INPUT):
            self.board.order(CancelTrigger(task.attempt or "", task.key, timed_out=True))
            self.trigger_ended(task)
        else:
            self._schedule(task, new_try=task.state is TaskState.UP_FOR_RETRY)

    def _disown(self, task: TaskRecord) -> None:
        self.attempts.pop(task.attempt or "", None)
        self.board.timers.cancel(task.key)
        task.attempt = task.wake_at = None

    def trigger_ended(self, task: TaskRecord) -> None:
        self.board.vacate(task.attempt or "")
        self._disown(task)
        self._schedule(task, new_try=False)

    def start(self, task: TaskRecord, attempt: str, claims: Claims) -> None:
        self.attempts[attempt] = task
        self.board.occupy(attempt, Occupant(task.key, claims, has_process=True))
        task.attempt, task.queued_at, task.runner = attempt, self.board.now, None
        self._move(task, TaskState.QUEUED)
        spec = self.graph.tasks[task.task_id]
        instances = self._lengths.get(task.task_id, len(self.instances.by_task[task.task_id]))
        self.board.order(StartAttempt(self.dag, self.record, spec, task, instances if spec.length else None))

    def attempt_started(self, task: TaskRecord, runner: str, hostname: str) -> None:
        if task.state is TaskState.QUEUED:
            task.runner, task.hostname = runner, hostname
            task.started_at = task.started_at or self.board.now
            task.first_started_at = task.first_started_at or self.board.now
            self._move(task, TaskState.RUNNING)

    def attempt_ended(self, task: TaskRecord, outcome: Outcome) -> None:
        attempt, spec, state = task.attempt, self.graph.tasks[task.task_id], outcome.state
        self._disown(task)
        if task.state is TaskState.RESTARTING:
            self._move(task, None)
            self.instances.reconsider(task.task_id, task.map_index)
            return
        if state is TaskState.UP_FOR_RETRY and not has_retries_left(task.try_number, task.max_tries):
            state = TaskState.FAILED
        task.failure, task.wake_at = outcome.failure, outcome.wake_at
        task.map_length, task.skips = outcome.map_length, outcome.skips or None
        task.resumes = outcome.deferral is not None
        self._move(task, state)
        if not task.resumes:
            task.ended_at = outcome.ended_at
        match state:
            case TaskState.SUCCESS:
                self.instances.branch_off(task, outcome.skips)
            case TaskState.FAILED if self.dag.spec.fail_fast:
                self._fail_fast(task)
            case TaskState.UP_FOR_RETRY:
                task.wake_at = outcome.wake_at or outcome.ended_at + retry_delay(spec, task)
                self.board.decisions.failed_tries.append(failed := copy(task))
                failed.state = TaskState.FAILED
            case TaskState.UP_FOR_RESCHEDULE:
                task.reschedules += 1
            case TaskState.DEFERRED:
                task.attempt = f"{attempt}-trigger"
        self._wait(task, spec)

    def _cut_short(self, task: TaskRecord, state: TaskState, reason: str) -> None:
        if task.attempt:
            dismiss(self.board, task.attempt, reason)
        self._disown(task)
        self._move(task, state)

    def _fail_fast(self, cause: TaskRecord) -> None:
        for task in self.instances:
            if task.state not in FINISHED_STATES and not self.graph.tasks[task.task_id].is_teardown:
                state = TaskState.FAILED if task.state is TaskState.RUNNING else TaskState.SKIPPED
                self._cut_short(task, state, f"{cause.task_id} failed, and the DAG is set to fail fast")

    def _time_out(self) -> None:
        for task in self.instances:
            if task.state not in FINISHED_STATES:
                self._cut_short(task, TaskState.SKIPPED, "the run has exceeded its dagrun_timeout")
        self._end(RunState.FAILED, "timed_out")
        self._touch()

    def _end(self, state: RunState, reason: str) -> None:
        run = self.record
        run.state, run.ended_at, run.marked_state = state, self.board.now, None
        self.board.decisions.runs[run.id] = run
        self.board.order(RunEnded(self.dag, run, reason))


def dismiss(board: Board, attempt: str, reason: str) -> None:
    """End an attempt or a trigger that is no longer its task's current one."""
    occupant = board.occupants.get(attempt)
    if occupant and occupant.has_process:
        board.kill(attempt, reason)
    elif occupant:
        board.vacate(attempt)
        board.order(CancelTrigger(attempt, occupant.task))
