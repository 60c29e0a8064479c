"""The calls that the engine has asked a runner for: callbacks, and questions to custom timetables."""

import logging
import uuid
from collections import deque

from tradewind.engine.folder import DagFolder
from tradewind.engine.turn import Turn
from tradewind.model.jobs import Call, Callback, CallResult, InferInterval, PlanRuns
from tradewind.model.records import DagRecord
from tradewind.scheduler.decisions import AskInterval, AskTimetable
from tradewind.scheduler.events import RunsPlanned
from tradewind.store import calls, dags, inbox, runs

log = logging.getLogger("tradewind.engine")
_AT_ONCE = 8
_PLANS_AHEAD = 16
_OWED = "callback-"


class Calls:
    def __init__(self, folder: DagFolder) -> None:
        self._folder = folder
        self._waiting: deque[Call] = deque()
        self._running: set[str] = set()
        self._questions: dict[str, AskTimetable | AskInterval] = {}

    @property
    def is_idle(self) -> bool:
        return not (self._running or self._waiting)

    def _queue(
        self, job_id: str, dag: DagRecord, what: Callback | PlanRuns | InferInterval, conf: str = "{}"
    ) -> None:
        file, spec = self._folder.file(dag.path), dag.spec
        call = Call(id=job_id, file=file, dag_id=spec.dag_id, dialect=spec.dialect, what=what, conf=conf)
        self._waiting.append(call)

    def owe(self, turn: Turn, dag: DagRecord, callback: Callback) -> None:
        self._queue(
            f"{_OWED}{calls.owe(turn.db, callback)}", dag, callback, runs.conf_of(turn.db, callback.run.id)
        )

    def resume(self, turn: Turn, known_to_runner: set[str]) -> None:
        """Take up the callbacks that the store says are owed."""
        for number, callback in calls.owed(turn.db).items():
            if (job_id := f"{_OWED}{number}") in known_to_runner:
                self._running.add(job_id)
            elif not callback.run.is_test:
                dag = dags.require(turn.db, callback.run.dag_id)
                self._queue(job_id, dag, callback, runs.conf_of(turn.db, callback.run.id))

    def ask(self, question: AskTimetable | AskInterval) -> None:
        spec, job_id = question.dag.spec, f"call-{uuid.uuid4().hex}"
        self._questions[job_id] = question
        if isinstance(question, AskInterval):
            return self._queue(job_id, question.dag, InferInterval(question.run.order[0]))
        count = _PLANS_AHEAD if spec.catchup else 1
        wanted = PlanRuns(
            last=question.last,
            earliest=spec.start_date,
            latest=spec.end_date,
            catchup=spec.catchup,
            count=count,
        )
        return self._queue(job_id, question.dag, wanted)

    def start(self, turn: Turn) -> None:
        while self._waiting and len(self._running) < _AT_ONCE:
            turn.outbox.append(call := self._waiting.popleft())
            self._running.add(call.id)

    def ended(self, turn: Turn, job_id: str, result: CallResult) -> None:
        self._running.discard(job_id)
        if result.error:
            log.error("A callback or a custom timetable failed. %s", result.error)
        question = self._questions.pop(job_id, None)
        if job_id.startswith(_OWED):
            calls.settle(turn.db, int(job_id.removeprefix(_OWED)))
        elif isinstance(question, AskTimetable):
            turn.tell(RunsPlanned(question.question, question.dag.spec.dag_id, result.plans))
        elif question:
            date = question.run.order[0]
            start, end = (
                (result.plans[0].interval_start, result.plans[0].interval_end)
                if result.plans
                else (date, date)
            )
            runs.change(turn.db, question.run.id, interval_start=start, interval_end=end)
            inbox.post(turn.db, "run", question.run.id)
