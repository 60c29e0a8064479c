"""The engine: sleeps until something happens, commits all that follows in one transaction, and then acts."""

import asyncio
import logging
import uuid
from collections.abc import Callable
from datetime import UTC, datetime

from tradewind.config import conf
from tradewind.engine import answers, loading, results, sync
from tradewind.engine.calls import Calls
from tradewind.engine.commands import Commands
from tradewind.engine.executor import Executor
from tradewind.engine.folder import SLOW_SECONDS, DagFolder
from tradewind.engine.turn import Turn
from tradewind.model.files import ParseResult
from tradewind.model.jobs import Outcome
from tradewind.model.messages import Acknowledge, Ask, Finished, Fired, FromRunner, Hello, Kill, Progress
from tradewind.model.records import Failure
from tradewind.model.states import TaskState
from tradewind.scheduler import events
from tradewind.scheduler.core import Scheduler, Settings
from tradewind.scheduler.decisions import StartAttempt
from tradewind.store import inbox
from tradewind.store.database import Store, StoreError

log = logging.getLogger("tradewind.engine")
_MOST_ROUNDS = 8
"""Of decisions in one transaction, so that a long catch-up does not hold the write lock."""
_RETRY_SECONDS = 1
_LOST = Failure("The runner died, and the task's process with it.")


class Engine:
    owns_inbox = True

    def __init__(self, store: Store, executor: Executor, folder: DagFolder | None = None) -> None:
        self.store, self.executor, self.folder = store, executor, folder or DagFolder()
        self.after_turn: list[Callable[[Turn], None]] = []
        self.is_stopping = False
        self.failure: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        """Set if the engine cannot go on."""
        self._loop = asyncio.get_running_loop()
        self._hello: Hello | None = None
        self._asks: list[Ask] = []
        self._reports: list[Finished | Progress | Fired] = []
        self._next_turn: asyncio.Handle | None = None
        self._is_due = False
        self._forget()

    def settings(self) -> Settings:
        return Settings(
            parallelism=conf.getint("core", "parallelism"),
            max_map_length=conf.getint("core", "max_map_length"),
            use_schedule=conf.getboolean("scheduler", "use_job_schedule"),
        )

    def load(self, turn: Turn, known_to_runner: set[str]) -> None:
        loading.load_everything(turn, self.folder)
        self.calls.resume(turn, known_to_runner)
        self.folder.sweep()

    def load_news(self, turn: Turn) -> None:
        if self.owns_inbox:
            loading.load_news(turn, self.folder)

    def _forget(self) -> None:
        self.scheduler = Scheduler(self.settings(), uuid.uuid4().hex[:12])
        self.calls = Calls(self.folder)
        self._commands = Commands(self.executor, self.folder, self.calls, shows_schedule=self.owns_inbox)
        self.folder.abandon_parses()

    @property
    def is_busy(self) -> bool:
        return bool(self.scheduler.live_attempts) or not self.calls.is_idle

    def start(self) -> None:
        self.executor.start(self._receive)

    def stop_starting(self) -> None:
        self.is_stopping = True
        self.scheduler.handle(datetime.now(UTC), events.Stopping())

    def kill_tasks(self, reason: str, grace: float) -> None:
        self.executor.send([Kill(attempt, reason, grace) for attempt in self.scheduler.live_attempts])

    def _receive(self, message: FromRunner) -> None:
        if isinstance(message, Hello):
            # The runner now repeats whatever still matters.
            self._hello, self._asks, self._reports = message, [], []
        elif not isinstance(message, Ask):
            self._reports.append(message)
        elif answers.writes(message):
            self._asks.append(message)
        else:
            return self.executor.send([answers.read(self.store, message)])
        return self.wake()

    def wake(self) -> None:
        """Take a turn as soon as all that has arrived is read."""
        if not self._is_due:
            self._plan_turn(0)

    def _plan_turn(self, seconds: float) -> None:
        if self._next_turn:
            self._next_turn.cancel()
        self._is_due = seconds <= 0
        self._next_turn = (
            self._loop.call_soon(self._turn) if self._is_due else self._loop.call_later(seconds, self._turn)
        )

    def _turn(self) -> None:
        self._is_due = False
        if not self.executor.is_ready:
            return
        try:
            hello, self._hello = self._hello, None
            if hello:
                self._forget()
            with self.store.write(wake=not self.owns_inbox) as db:
                turn = Turn(db, self.scheduler)
                is_settled = self._transact(turn, hello)
        except Exception as error:
            bug = None if isinstance(error, StoreError) else error
            log.error("Nothing was committed, and the state will be loaded again. %s", error, exc_info=bug)
            self.executor.is_ready = False
            self._loop.call_later(_RETRY_SECONDS, self._recover)
            return
        if not self.is_stopping:
            turn.outbox += self.folder.start_parses()
        if turn.finished_jobs:
            turn.outbox.append(Acknowledge(turn.finished_jobs))
        self.executor.send(turn.outbox)
        self._plan_next(is_settled)
        for observer in self.after_turn:
            observer(turn)

    def _recover(self) -> None:
        try:
            self.executor.restart()
        except Exception as error:
            self.failure.set_exception(error)

    def _plan_next(self, is_settled: bool) -> None:
        waits = [] if is_settled else [0.0]
        if self.folder.is_waiting and not self.is_stopping:
            waits.append(SLOW_SECONDS)
        if deadline := self.scheduler.next_deadline:
            waits.append((deadline - datetime.now(UTC)).total_seconds())
        if waits and not self._is_due:
            self._plan_turn(min(waits))

    def _transact(self, turn: Turn, hello: Hello | None) -> bool:
        """Returns whether nothing is left to decide."""
        asks, self._asks, reports, self._reports = self._asks, [], self._reports, []
        if hello:
            self.load(turn, set(hello.jobs))
            reports += self._reconcile(turn, hello)
        # What changes rows behind the scheduler's back comes first, while all that it has decided is saved.
        self.load_news(turn)
        turn.outbox += [answers.write(turn, ask) for ask in asks]
        self._take_parses(turn, reports)
        self._load_own_news(turn)
        for report in reports:
            self._take(turn, report)
        is_settled = False
        for _ in range(_MOST_ROUNDS):
            decisions = self.scheduler.decide(turn.now)
            turn.note(decisions)
            for command in decisions.commands:
                self._commands.carry_out(turn, command)
            if is_settled := not (self._load_own_news(turn) or decisions.commands):
                break
        if not is_settled:
            turn.note(self.scheduler.take_rows())
        turn.save()
        self.calls.start(turn)
        return is_settled

    def _load_own_news(self, turn: Turn) -> bool:
        if not turn.db.info.get(inbox.POSTED) or not self.owns_inbox:
            return False
        del turn.db.info[inbox.POSTED]
        turn.note(self.scheduler.take_rows())
        turn.save()
        self.load_news(turn)
        return True

    def _reconcile(self, turn: Turn, hello: Hello) -> list[Finished]:
        """Compare the store's live attempts with those that the runner knows. Returns the lost ones."""
        if self.is_stopping:
            turn.tell(events.Stopping())
        known, live, losses = set(hello.jobs), self.scheduler.live_attempts, []
        for attempt in live:
            if attempt in known or (current := self.scheduler.current(attempt)) is None:
                continue
            if current.task.runner == hello.runner and current.task.state is not TaskState.RESTARTING:
                # It was committed, but never reached the runner.
                instances = self.scheduler.runs[current.run.id].instances.by_task[current.spec.task_id]
                count = len(instances) if current.spec.length else None
                self._commands.start_attempt(
                    turn, StartAttempt(current.dag, current.run, current.spec, current.task, count)
                )
            else:
                lost = Outcome(state=TaskState.UP_FOR_RETRY, ended_at=turn.now, failure=_LOST, died=True)
                losses.append(Finished(attempt, lost))
        strays = (job for job in known.difference(live) if not job.startswith("callback-"))
        turn.outbox += [Kill(job, "its state was changed from outside", 5) for job in strays]
        return losses

    def _take_parses(self, turn: Turn, reports: list[Finished | Progress | Fired]) -> None:
        while self.folder.gone:
            sync.forget_file(turn.db, path := self.folder.gone.pop())
            self.folder.records.pop(path, None)
        for report in reports:
            if isinstance(report, Finished) and isinstance(report.result, ParseResult):
                self._take_parse(turn, report.job, report.result)

    def _take_parse(self, turn: Turn, job: str, parsed: ParseResult) -> None:
        if self.folder.parse_ended(job, parsed.file):
            before = self.folder.records.get(path := parsed.file.path)
            self.folder.records[path] = record = sync.save_parse(turn.db, parsed, turn.now)
            if record.failure and record.failure != (before and before.failure):
                log.error("%s:%s: %s", path, record.failure.line or 1, record.failure.message)

    def _take(self, turn: Turn, report: Finished | Progress | Fired) -> None:
        if isinstance(report, Progress):
            return results.progressed(turn, report)
        if isinstance(report, Fired):
            return results.trigger_fired(turn, report)
        turn.finished_jobs.append(report.job)
        if isinstance(report.result, Outcome):
            results.attempt_ended(turn, self.calls, report.job, report.result)
        elif not isinstance(report.result, ParseResult):
            self.calls.ended(turn, report.job, report.result)
        return None
