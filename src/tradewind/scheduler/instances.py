"""One run's task instances, with counts that make a change cost only what it touches."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator

from tradewind.model.records import TaskRecord
from tradewind.model.spec import FixedLength, Length, OutputLength, TaskSpec
from tradewind.model.states import FINISHED_STATES, TaskState, TriggerRule
from tradewind.scheduler.graph import Graph, inputs_of
from tradewind.scheduler.rules import Tally, Verdict, judge

UNMAPPED = -1
"""The index of a plain task, and of a mapped one that is not yet expanded."""
EVERY = -2
_COMBINE = {"product": math.prod, "shortest": min, "longest": max, "sum": sum}


class Instances:
    def __init__(self, graph: Graph) -> None:
        self.graph = graph
        self.by_task: dict[str, dict[int, TaskRecord]] = {task_id: {} for task_id in graph.tasks}
        self.unfinished = 0
        self._own: dict[str, Tally] = defaultdict(Tally)
        self._upstream: dict[str, Tally] = defaultdict(Tally)
        """Leaves out upstream tasks that are aligned by index."""
        self._branched_off: set[tuple[str, int]] = set()
        self._to_judge: list[tuple[int, int, str]] = []
        self._queued: set[tuple[str, int]] = set()

    def __iter__(self) -> Iterator[TaskRecord]:
        return (task for instances in self.by_task.values() for task in instances.values())

    def add(self, task: TaskRecord) -> None:
        self.by_task[task.task_id][task.map_index] = task
        self._count(task, 1)

    def remove(self, task: TaskRecord) -> None:
        del self.by_task[task.task_id][task.map_index]
        self._count(task, -1)

    def set_state(self, task: TaskRecord, state: TaskState | None) -> None:
        if state in FINISHED_STATES or task.state in FINISHED_STATES:
            self._count(task, -1)
            task.state = state
            self._count(task, 1)
        else:
            task.state = state

    def _count(self, task: TaskRecord, step: int) -> None:
        task_id, graph = task.task_id, self.graph
        finished = task.state in FINISHED_STATES
        self.unfinished += 0 if finished else step
        own = self._own[task_id]
        own.add(task.state, step)
        news = finished and step > 0
        for below in graph.downstream[task_id]:
            if graph.aligned(task_id, below):
                if news:
                    self.reconsider(below, EVERY if task.map_index == UNMAPPED else task.map_index)
                continue
            tally = self._upstream[below]
            # A verdict can change only with the first instance in a state, or the last to finish.
            if (tally.add(task.state, step) == 1 or not tally.unfinished) and news:
                self.reconsider(below)
        if news and (not own.unfinished or graph.tasks[task_id].is_setup):
            for dependent in graph.dependents.get(task_id, ()):
                self.reconsider(dependent)

    def reconsider(self, task_id: str, index: int = EVERY) -> None:
        if (task_id, index) not in self._queued:
            self._queued.add((task_id, index))
            heapq.heappush(self._to_judge, (self.graph.rank[task_id], index, task_id))

    def to_judge(self) -> Iterator[TaskRecord]:
        """Instances that have not begun and may have news, upstream ones first."""
        while self._to_judge:
            _, index, task_id = heapq.heappop(self._to_judge)
            self._queued.remove((task_id, index))
            instances = self.by_task[task_id]
            for task in list(instances.values()) if index == EVERY else [instances.get(index)]:
                if task and task.state is None:
                    yield task

    def branch_off(self, chooser: TaskRecord, task_ids: Iterable[str]) -> None:
        """Skip these tasks: all their instances, or the chooser's own index in a mapped group."""
        for task_id in task_ids:
            if task_id in self.by_task:
                index = chooser.map_index if self.graph.aligned(chooser.task_id, task_id) else EVERY
                self._branched_off.add((task_id, index))
                self.reconsider(task_id, index)

    def _states(self, task: TaskRecord, task_ids: Iterable[str]) -> Iterator[TaskState | None]:
        """Of those instances of the given tasks that concern this one."""
        for task_id in task_ids:
            instances = self.by_task[task_id]
            if not self.graph.aligned(task_id, task.task_id):
                yield from (other.state for other in instances.values())
            elif other := instances.get(task.map_index) or instances.get(UNMAPPED):
                yield other.state

    def verdict(self, task: TaskRecord) -> Verdict:
        task_id = task.task_id
        if (task_id, EVERY) in self._branched_off or (task_id, task.map_index) in self._branched_off:
            return Verdict.SKIP
        spec = self.graph.tasks[task_id]
        upstream = self._upstream[task_id]
        if aligned := self.graph.aligned_upstream.get(task_id):
            upstream = upstream.including(self._states(task, aligned))
        if spec.indirect_setups and spec.trigger_rule is not TriggerRule.ALWAYS:
            setups = Tally().including(self._states(task, spec.indirect_setups))
            if (verdict := judge(TriggerRule.ALL_SUCCESS, setups)) is not Verdict.RUN:
                return verdict
        if spec.trigger_rule is TriggerRule.ALL_DONE_SETUP_SUCCESS:
            direct = (each for each in spec.upstream if self.graph.tasks[each].is_setup)
            return judge(spec.trigger_rule, upstream, Tally().including(self._states(task, direct)))
        return judge(spec.trigger_rule, upstream)

    def group_is_expanded(self, task_id: str) -> bool:
        """Whether an upstream task of its mapped group has instances that it must follow one by one."""
        return any(0 in self.by_task[other] for other in self.graph.aligned_upstream.get(task_id, ()))

    def inputs_verdict(self, spec: TaskSpec) -> Verdict:
        """Whether the results that a task is mapped over are there."""
        verdicts = set()
        for task_id in inputs_of(spec.length):
            own = self._own[task_id]
            if own.unfinished:
                verdicts.add(Verdict.WAIT)
            elif not own.success:
                verdicts.add(Verdict.FAIL if own.failures else Verdict.SKIP)
        return next((v for v in (Verdict.FAIL, Verdict.WAIT, Verdict.SKIP) if v in verdicts), Verdict.RUN)

    def length(self, length: Length) -> int | None:
        """None if a task succeeded without giving one, as when it was marked."""
        if isinstance(length, FixedLength):
            return length.length
        if isinstance(length, OutputLength):
            instances = self.by_task[length.task_id]
            if UNMAPPED in instances:
                return instances[UNMAPPED].map_length
            return sum(task.map_length or 0 for task in instances.values())
        parts = [self.length(part) for part in length.parts]
        return None if None in parts else _COMBINE[length.how](parts)  # type: ignore[operator]

    def leaves_failed(self) -> bool:
        tasks = self.graph.tasks.values()
        leaves = [task for task in tasks if self.graph.decides_run(task)] or tasks
        return any(self._own[task.task_id].failures for task in leaves)
