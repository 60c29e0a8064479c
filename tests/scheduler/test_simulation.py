"""Drives the pure scheduler with seeded random DAGs and events, and checks its promises after every step.

`SIMULATED_SEEDS=5000 pytest tests/scheduler/test_simulation.py` runs the long form. A failure names its seed.
"""

import os
import random
from collections import Counter
from copy import copy
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from tradewind.model.jobs import Outcome
from tradewind.model.records import DagRecord, PoolRecord, RunRecord
from tradewind.model.spec import DagSpec, OutputLength, TaskSpec
from tradewind.model.states import FINISHED_STATES, LIVE_STATES, RunState, RunType, TaskState, TriggerRule
from tradewind.scheduler import decisions, events
from tradewind.scheduler.core import Scheduler, Settings
from tradewind.timetables import specs
from tradewind.timetables.interval import DeltaDataIntervalTimetable

START = datetime(2024, 1, 1, tzinfo=UTC)
TICKS, PARALLELISM, POOL_SLOTS = 4, 5, 3


def random_dag(chance, dag_id):
    tasks = []
    for number in range(chance.randint(1, 6)):
        upstream = tuple(task.task_id for task in tasks if chance.random() < 0.4)
        tasks.append(
            TaskSpec(
                task_id=f"t{number}",
                operator="test",
                upstream=upstream,
                trigger_rule=chance.choice(list(TriggerRule)),
                length=OutputLength(upstream[0]) if upstream and chance.random() < 0.3 else None,
                retries=chance.randint(0, 2),
                retry_delay=chance.choice([0, 30]),
                pool=chance.choice(["default_pool", "narrow"]),
                pool_slots=chance.randint(1, 2),
                priority=chance.randint(1, 3),
                max_active_per_dag=chance.choice([None, None, 1]),
            )
        )
    return DagSpec(
        dag_id=dag_id,
        dialect=chance.choice([2, 3]),
        tasks=tuple(tasks),
        timetable=specs.to_spec(DeltaDataIntervalTimetable(timedelta(minutes=1))),
        start_date=START,
        end_date=START + timedelta(minutes=TICKS - 1),
        catchup=True,
        max_active_runs=chance.randint(1, 3),
        max_active_tasks=chance.randint(1, 4),
    )


class World:
    """The store and the processes, as the engine would keep them."""

    def __init__(self, seed):
        self.chance, self.now = random.Random(seed), START
        self.dags = {
            name: DagRecord(spec=random_dag(self.chance, name), version_id=1, path="") for name in "ab"
        }
        self.last, self.runs, self.tasks, self.processes, self.ended = {}, {}, {}, {}, []
        self.restarts = 0
        self.restart()

    def tell(self, event):
        self.scheduler.handle(self.now, event)

    def load_run(self, run):
        tasks = [copy(task) for key, task in self.tasks.items() if key.run == run]
        self.tell(events.RunLoaded(copy(self.runs[run]), tasks))

    def restart(self):
        self.restarts += 1
        self.scheduler = Scheduler(Settings(parallelism=PARALLELISM), f"e{self.restarts}")
        self.tell(events.PoolsLoaded([PoolRecord("default_pool", -1), PoolRecord("narrow", POOL_SLOTS)]))
        for name, dag in self.dags.items():
            self.tell(events.DagLoaded(copy(dag), self.last.get(name)))
        for run in self.runs:
            self.load_run(run)

    def settle(self):
        while True:
            decided = self.scheduler.decide(self.now)
            self.runs |= {key: copy(run) for key, run in decided.runs.items()}
            for key, task in decided.tasks.items():
                before = self.tasks.pop(key, None)
                assert not (before and before.state is TaskState.SUCCESS), "A success has changed."
                self.tasks |= {key: copy(task)} if task else {}
            for command in decided.commands:
                self.carry_out(command)
            if not decided.commands:
                return

    def carry_out(self, command):
        match command:
            case decisions.CreateRun(dag, plan):
                self.last[dag.spec.dag_id] = plan
                run = self.runs[len(self.runs) + 1] = RunRecord(
                    id=len(self.runs) + 1,
                    dag_id=dag.spec.dag_id,
                    run_id=str(plan.interval_start),
                    run_type=RunType.SCHEDULED,
                    version_id=1,
                    logical_date=plan.interval_start,
                    run_after=plan.run_after,
                    queued_at=self.now,
                )
                self.load_run(run.id)
            case decisions.OpenRun(run):
                self.load_run(run.id)
            case decisions.StartAttempt(task=task):
                assert task.key not in self.processes.values(), "Two attempts of one task run at once."
                self.processes[task.attempt] = task.key
                self.tell(events.AttemptStarted(task.attempt, "runner", "host"))

    def end_a_process(self):
        attempt = self.chance.choice(sorted(self.processes))
        del self.processes[attempt]
        state = self.chance.choice(
            [TaskState.SUCCESS] * 6 + [TaskState.UP_FOR_RETRY] * 2 + [TaskState.SKIPPED]
        )
        outcome = Outcome(state=state, ended_at=self.now, map_length=self.chance.randint(0, 3))
        self.ended.append(events.AttemptEnded(attempt, outcome))
        self.tell(self.ended[-1])

    def clear_a_task(self):
        task = self.tasks[self.chance.choice(sorted(self.tasks))]
        task.max_tries, task.wake_at = task.try_number, None
        task.state, task.attempt = (
            (TaskState.RESTARTING, task.attempt) if task.state in LIVE_STATES else (None, None)
        )
        if (run := self.runs[task.run]).state is not RunState.RUNNING:
            run.state = RunState.QUEUED
        self.load_run(task.run)

    def set_paused(self, name, paused):
        self.dags[name] = replace(self.dags[name], is_paused=paused)
        self.tell(events.DagLoaded(copy(self.dags[name]), self.last.get(name)))

    def step(self, is_calm):
        roll = self.chance.random()
        if roll < 0.6 and self.processes:
            self.end_a_process()
        elif roll < 0.8 or is_calm:
            self.now += timedelta(seconds=self.chance.choice([1, 20, 90]))
        elif roll < 0.85:
            self.restart()
        elif roll < 0.9 and self.ended:
            self.tell(self.chance.choice(self.ended))
        elif roll < 0.96 and self.tasks:
            self.clear_a_task()
        else:
            self.set_paused(self.chance.choice("ab"), self.chance.random() < 0.4)
        self.settle()
        self.check_limits()

    def needs(self, key):
        """Each limit that the task counts against: its name, its size, and the task's share."""
        dag = self.dags[self.runs[key.run].dag_id].spec
        spec = next(task for task in dag.tasks if task.task_id == key.task_id)
        yield "all", PARALLELISM, 1
        yield key.run if dag.dialect == 3 else dag.dag_id, dag.max_active_tasks, 1
        if spec.pool == "narrow":
            yield "narrow", POOL_SLOTS, spec.pool_slots
        if spec.max_active_per_dag:
            yield (dag.dag_id, spec.task_id), 1, 1

    def check_limits(self):
        used = Counter()
        for key in self.processes.values():
            for limit, size, share in self.needs(key):
                used[limit] += share
                assert used[limit] <= size, f"The limit {limit} is exceeded."
        for key, task in self.tasks.items():
            if task.state is TaskState.SCHEDULED and not self.dags[self.runs[key.run].dag_id].is_paused:
                is_held = any(used[limit] + share > size for limit, size, share in self.needs(key))
                assert is_held, f"{key} waits beside a free slot."
        running = Counter(run.dag_id for run in self.runs.values() if run.state is RunState.RUNNING)
        assert all(count <= self.dags[name].spec.max_active_runs for name, count in running.items())


@pytest.mark.parametrize("seed", range(int(os.environ.get("SIMULATED_SEEDS", 100))))
def test_limits_hold_ticks_make_one_run_and_every_run_ends(seed):
    world = World(seed)
    for _ in range(150):
        world.step(is_calm=False)
    for name in world.dags:
        world.set_paused(name, False)
    for _ in range(3000):
        world.step(is_calm=True)
        if len(world.runs) >= 2 * TICKS and all(
            run.ended_at and run.state != "queued" for run in world.runs.values()
        ):
            break
    ticks = sorted((run.dag_id, run.logical_date) for run in world.runs.values())
    assert ticks == [(name, START + timedelta(minutes=n)) for name in "ab" for n in range(TICKS)]
    assert {run.state for run in world.runs.values()} <= {RunState.SUCCESS, RunState.FAILED}
    assert {task.state for task in world.tasks.values()} <= FINISHED_STATES
