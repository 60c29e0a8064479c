"""The runner as a process of its own, so that tasks outlive a crash of the engine."""

import asyncio
import fcntl
import logging
import os
import signal
import socket
import uuid
from contextlib import suppress

from msgspec import Struct, msgpack

from tradewind.config import conf, paths
from tradewind.model.jobs import Parse, Result
from tradewind.model.messages import Acknowledge, Adopt, Fence, Finished, FromRunner, Hello, Stop, ToRunner
from tradewind.model.wire import encode
from tradewind.runner.channel import Channel
from tradewind.runner.logs import LineFormatter, log
from tradewind.runner.sessions import Register
from tradewind.runner.supervisor import Supervisor

_DECODER = msgpack.Decoder(ToRunner)
_FIRST_ENGINE_SECONDS = 30


class Handover(Struct):
    """What a runner leaves on disk while no engine listens."""

    results: dict[str, Result] = {}
    runner: str | None = None
    """Set only by one that has exited with nothing running, and so has forgotten no job."""


class Service:
    def __init__(self) -> None:
        folder = paths.runtime_folder()
        self._handover_path = folder / "runner.handover"
        left = Handover()
        with suppress(FileNotFoundError):
            left = msgpack.decode(self._handover_path.read_bytes(), type=Handover)
        self._name, self._held = left.runner or uuid.uuid4().hex, left.results
        if left.runner:
            self._hand_over()
        self._engine: Channel[ToRunner] | None = None
        self._done = asyncio.Event()
        self._fence: asyncio.TimerHandle | None = None
        self._supervisor = Supervisor(self._send, Register(folder / "runner.sessions"))

    async def serve(self, listener: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        loop.add_reader(listener, lambda: self._adopt(listener.accept()[0]))
        loop.add_signal_handler(signal.SIGTERM, self._exit_if_idle)
        loop.call_later(_FIRST_ENGINE_SECONDS, self._exit_if_idle)
        await self._done.wait()
        listener.close()
        self._supervisor.close()
        self._hand_over(None if self._supervisor.jobs else self._name)

    def _hand_over(self, runner: str | None = None) -> None:
        draft = self._handover_path.with_suffix(".draft")
        try:
            with open(draft, "wb") as file:
                file.write(encode(Handover(self._held, runner)))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._handover_path)
        except OSError as error:
            log.error("Cannot keep results in %s: %s", self._handover_path, error.strerror)

    def _adopt(self, connection: socket.socket) -> None:
        if self._engine:
            self._engine.close()
            self._part()
        self._engine = engine = Channel(connection, _DECODER, self._handle, self._on_engine_lost)
        jobs = self._supervisor.jobs
        engine.send(Hello(self._name, socket.gethostname(), os.getpid(), [*jobs, *self._held]))
        engine.send(*(Finished(job, result) for job, result in self._held.items()))
        for work in jobs.values():
            work.ask_again()

    def _part(self) -> None:
        self._engine = None
        self._supervisor.watching.stop()
        for work in list(self._supervisor.jobs.values()):
            if isinstance(work.job, Parse):
                work.kill("its scheduler has gone", 0)

    def _on_engine_lost(self) -> None:
        self._part()
        self._hand_over()
        self._exit_if_idle()

    def _kill_all(self) -> None:
        for work in list(self._supervisor.jobs.values()):
            work.kill("its scheduler has not renewed the lease in time", 0)

    def _exit_if_idle(self) -> None:
        if self._engine is None and not self._supervisor.jobs:
            self._done.set()

    def _send(self, message: FromRunner) -> None:
        if isinstance(message, Finished):
            self._held[message.job] = message.result
        if self._engine:
            self._engine.send(message)
        elif isinstance(message, Finished):
            self._hand_over()
            self._exit_if_idle()

    def _handle(self, message: ToRunner) -> None:
        match message:
            case Acknowledge(jobs):
                for job in jobs:
                    self._held.pop(job, None)
            case Adopt(environment, directory):
                if (environment, directory) != (dict(os.environ), os.getcwd()) or self._supervisor.jobs:
                    os.environ.clear()
                    os.environ.update(environment)
                    os.chdir(directory)
                    conf.reload()
                    self._supervisor.read_settings()
            case Fence(until):
                if self._fence:
                    self._fence.cancel()
                self._fence = asyncio.get_running_loop().call_at(until, self._kill_all)
            case Stop():
                self._done.set()
            case _:
                self._supervisor.handle(message)


async def _serve(listener: socket.socket) -> None:
    await Service().serve(listener)


def main() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(LineFormatter())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    with open(paths.runtime_folder() / "runner.lock", "a") as lock, socket.socket(socket.AF_UNIX) as listener:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        address = paths.socket_path("runner")
        with suppress(FileNotFoundError):
            os.unlink(address)
        listener.bind(address)
        listener.listen()
        asyncio.run(_serve(listener))
