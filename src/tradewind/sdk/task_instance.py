"""A task instance, as user code sees it: `ti`."""

import getpass
from collections.abc import Iterable
from datetime import datetime
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from tradewind.config import conf
from tradewind.model.records import TaskRecord, has_retries_left
from tradewind.model.requests.runs import FindTasks, MarkTask
from tradewind.model.requests.xcoms import GetXComs, XComRow
from tradewind.model.states import TaskState
from tradewind.sdk import xcom
from tradewind.sdk.columns import column
from tradewind.sdk.link import ask
from tradewind.sdk.log import LoggingMixin
from tradewind.sdk.sentinels import NOTSET
from tradewind.sdk.xcom import XCOM_RETURN_KEY, BaseXCom, LazyXComSequence, TaskInstanceKey

if TYPE_CHECKING:
    from tradewind.sdk.context import Context
    from tradewind.sdk.dag_run import DagRun
    from tradewind.sdk.operator import BaseOperator


class TaskInstance(LoggingMixin):
    _logger_name = "airflow.task"
    test_mode = False
    rendered_map_index: str | None = None
    context: "Context"
    dag_id: str = column("TaskInstance.dag_id")
    start_date: datetime | None = column("TaskInstance.start_date")
    end_date: datetime | None = column("TaskInstance.end_date")

    def __init__(self, record: TaskRecord, dag_run: "DagRun", task: "BaseOperator | None") -> None:
        self.record, self.dag_run = record, dag_run
        self.task: Any = task
        self.dag_id, self.run_id = dag_run.dag_id, dag_run.run_id
        self.task_id, self.map_index = record.task_id, record.map_index
        self.state, self.try_number, self.max_tries = record.state, record.try_number, record.max_tries
        self.start_date, self.end_date, self.queued_dttm = (
            record.started_at,
            record.ended_at,
            record.queued_at,
        )
        self.hostname = record.hostname
        self.skipped_task_ids: set[str] = set()
        """Those that it has decided to skip. They are skipped if it succeeds."""

    def __repr__(self) -> str:
        index = f" map_index={self.map_index}" if self.map_index >= 0 else ""
        return f"<TaskInstance: {self.dag_id}.{self.task_id} {self.run_id}{index} [{self.state}]>"

    @property
    def key(self) -> TaskInstanceKey:
        return TaskInstanceKey(self.dag_id, self.task_id, self.run_id, self.try_number, self.map_index)

    @property
    def logical_date(self) -> datetime | None:
        return self.dag_run.logical_date

    execution_date = logical_date

    @property
    def duration(self) -> float | None:
        return (
            (self.end_date - self.start_date).total_seconds() if self.start_date and self.end_date else None
        )

    @property
    def operator(self) -> str | None:
        return self.task and self.task.task_type  # type: ignore[no-any-return]

    @property
    def log_url(self) -> str:
        dag, run, task = (quote(part, safe="") for part in (self.dag_id, self.run_id, self.task_id))
        index = f"/mapped/{self.map_index}" if self.map_index >= 0 else ""
        base = conf.get("api", "base_url").rstrip("/")
        return f"{base}/dags/{dag}/runs/{run}/tasks/{task}{index}?try_number={self.try_number}"

    def get_dagrun(self, session: object = None) -> "DagRun":
        return self.dag_run

    def get_template_context(self, session: object = None) -> "Context":
        return self.context

    def is_eligible_to_retry(self) -> bool:
        return has_retries_left(self.try_number, self.max_tries)

    def current_state(self, session: object = None) -> TaskState | None:
        """As it is stored now."""
        found = ask(FindTasks((self.record.run,), (self.task_id,), self.map_index))
        return found[0].state if found else None

    def refresh_from_db(self, session: object = None) -> None:
        self.state = self.current_state()

    def set_state(self, state: str | None, session: object = None) -> bool:
        """None clears the task. Returns whether anything changed."""
        new = TaskState(state) if state else None
        if is_changed := new != self.current_state():
            ask(MarkTask(self.record.run, self.task_id, self.map_index, new))
        self.state = new
        return is_changed

    def get_previous_ti(self, state: str | None = None, session: object = None) -> "TaskInstance | None":
        """Its instance in the last run before this one that has the state."""
        run = self.dag_run.get_previous_dagrun(state)
        return run.get_task_instance(self.task_id) if run else None

    def get_previous_execution_date(
        self, state: str | None = None, session: object = None
    ) -> datetime | None:
        run = self.dag_run.get_previous_dagrun(state)
        return run.logical_date if run else None

    def get_previous_start_date(self, state: str | None = None, session: object = None) -> datetime | None:
        previous = self.get_previous_ti(state)
        return previous.start_date if previous else None

    def get_previous_dagrun(self, state: str | None = None, session: object = None) -> "DagRun | None":
        return self.dag_run.get_previous_dagrun(state)

    @property
    def pool(self) -> str | None:
        return self.task and self.task.pool  # type: ignore[no-any-return]

    @property
    def queue(self) -> str | None:
        return self.task and self.task.queue  # type: ignore[no-any-return]

    @property
    def unixname(self) -> str:
        return getpass.getuser()

    @property
    def job_id(self) -> str | None:
        return self.record.attempt

    id = job_id

    def xcom_push(self, key: str, value: Any) -> None:
        BaseXCom.set(
            key, value, dag_id=self.dag_id, task_id=self.task_id, run_id=self.run_id, map_index=self.map_index
        )

    def xcom_pull(
        self,
        task_ids: str | Iterable[str] | None = None,
        dag_id: str | None = None,
        key: str | None = XCOM_RETURN_KEY,
        include_prior_dates: bool = False,
        session: object = None,
        *,
        map_indexes: int | Iterable[int] | None = NOTSET,
        default: Any = None,
        run_id: str | None = None,
    ) -> Any:
        """One value for one task, and a sequence for several tasks or for a mapped one."""
        dag_id, run_id = dag_id or self.dag_id, run_id or self.run_id
        dag = self.dag_run.dag
        searches_run = dag is None or dag.dialect.xcom_pull_searches_run
        if task_ids is None and not searches_run:
            task_ids = self.task_id
        if map_indexes is NOTSET:
            map_indexes = None
        is_one_task = task_ids is None or isinstance(task_ids, str)
        tasks = None if task_ids is None else (task_ids,) if isinstance(task_ids, str) else tuple(task_ids)
        indexes = (
            None
            if map_indexes is None
            else (map_indexes,)
            if isinstance(map_indexes, int)
            else tuple(map_indexes)
        )

        if is_one_task and (map_indexes is None or isinstance(map_indexes, int)):
            rows = ask(GetXComs(dag_id, run_id, key, tasks, indexes, include_prior_dates, True, 1))
            if rows and map_indexes is None and rows[0].map_index >= 0 and key:
                return LazyXComSequence(dag_id, run_id, rows[0].task_id, key)
            return xcom.decode(rows[0].value) if rows else default
        rows = ask(GetXComs(dag_id, run_id, key, tasks, indexes, include_prior_dates))
        return _in_order(rows, tasks, indexes, NOTSET if searches_run else default)


def _in_order(
    rows: list[XComRow], tasks: tuple[str, ...] | None, indexes: tuple[int, ...] | None, gap: Any
) -> list[Any]:
    """The values in the order asked for, with `gap`, if there is one, for those missing."""
    found: dict[str, dict[int, str]] = {}
    for row in rows:
        found.setdefault(row.task_id, {}).setdefault(row.map_index, row.value)
    texts = [
        found.get(task_id, {}).get(index)
        for task_id in (found if tasks is None else tasks)
        for index in (found.get(task_id, [-1]) if indexes is None else indexes)
    ]
    return [
        gap if text is None else xcom.decode(text) for text in texts if text is not None or gap is not NOTSET
    ]
