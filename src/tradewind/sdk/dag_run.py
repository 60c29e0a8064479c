"""A run, as user code sees it."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pendulum import DateTime

from tradewind.model.records import RunRecord
from tradewind.model.requests.runs import FindRuns, FindTasks
from tradewind.model.states import RunState, RunType, TaskState
from tradewind.sdk import serde
from tradewind.sdk.link import ask
from tradewind.sdk.log import mask_secret
from tradewind.sdk.task_instance import TaskInstance
from tradewind.sdk.timezone import convert_to_utc

if TYPE_CHECKING:
    from tradewind.sdk.dag import DAG


class _Date:
    """One of the record's dates, made a pendulum date only if it is read."""

    def __init__(self, field: str) -> None:
        self._field = field

    def __get__(self, run: "DagRun | None", owner: type) -> DateTime | None:
        return convert_to_utc(getattr(run.record, self._field)) if run else None


class DagRun:
    logical_date = execution_date = _Date("logical_date")
    data_interval_start, data_interval_end = _Date("interval_start"), _Date("interval_end")
    run_after, queued_at = _Date("run_after"), _Date("queued_at")
    start_date, end_date = _Date("started_at"), _Date("ended_at")

    def __init__(self, record: RunRecord, conf: str = "{}", dag: "DAG | None" = None) -> None:
        self.record, self.dag = record, dag
        self.id, self.dag_id, self.run_id = record.id, record.dag_id, record.run_id
        self.run_type, self.state = record.run_type, record.state
        self.clear_number, self.partition_key = record.clear_number, record.partition_key
        self.conf: dict[str, Any] = {} if conf == "{}" else serde.loads(conf)
        if self.conf:
            mask_secret(self.conf)

    def __repr__(self) -> str:
        return f"<DagRun {self.dag_id} @ {self.logical_date}: {self.run_id}, state:{self.state}>"

    @property
    def external_trigger(self) -> bool:
        return self.run_type in (RunType.MANUAL, RunType.OPERATOR_TRIGGERED)

    @property
    def is_backfill(self) -> bool:
        return self.run_type is RunType.BACKFILL_JOB

    def get_state(self) -> RunState:
        return self.state

    def _instances(self, wanted: FindTasks) -> list[TaskInstance]:
        tasks = self.dag.task_dict if self.dag else {}
        return [TaskInstance(record, self, tasks.get(record.task_id)) for record in ask(wanted)]

    def get_task_instances(
        self, state: str | Iterable[str | None] | None = None, session: object = None
    ) -> list[TaskInstance]:
        given = [state] if isinstance(state, str) else state
        states = tuple(TaskState(each) if each else None for each in given) if given else None
        return self._instances(FindTasks((self.id,), states=states))

    def get_task_instance(
        self, task_id: str, session: object = None, *, map_index: int = -1
    ) -> TaskInstance | None:
        return next(iter(self._instances(FindTasks((self.id,), (task_id,), map_index))), None)

    @property
    def task_instances(self) -> list[TaskInstance]:
        return self.get_task_instances()

    def get_previous_dagrun(self, state: str | None = None, session: object = None) -> "DagRun | None":
        states = (RunState(state),) if state else None
        wanted = FindRuns(
            (self.dag_id,), states=states, before=self.record.order[0], newest_first=True, limit=1
        )
        return next((DagRun(found.run, found.conf, self.dag) for found in ask(wanted)), None)

    @cached_property
    def previous_success(self) -> "DagRun | None":
        return self.get_previous_dagrun(RunState.SUCCESS)
