"""The runner's end of the trigger process, which starts with the first trigger, and again if it dies."""

import asyncio
from collections.abc import Callable

from tradewind.model.messages import Fired, FromRunner, Unwatch, Watch
from tradewind.runner.logs import LogFile, log, log_name_of
from tradewind.runner.process import cause_of_exit
from tradewind.runner.protocol import FromProcess, HostTriggers, TriggerOutput
from tradewind.runner.templates import Templates
from tradewind.runner.work import Conversation

TRIGGERS = "triggers"
"""The job id under which triggers ask their questions."""
_RESTART_SECONDS = 1


class Watching(Conversation):
    def __init__(
        self, templates: Templates, open_log: Callable[[str], LogFile], send: Callable[[FromRunner], None]
    ) -> None:
        super().__init__(TRIGGERS, open_log("triggers.log"), send)
        self._templates, self._open_log = templates, open_log
        self._watches: dict[str, Watch] = {}

    def watch(self, watch: Watch) -> None:
        if watch.id not in self._watches:
            self._watches[watch.id] = watch
            if self.process:
                self.process.channel.send(watch)
            else:
                self._start()

    def unwatch(self, unwatch: Unwatch) -> None:
        if self._watches.pop(unwatch.id, None) and self.process:
            self.process.channel.send(unwatch)

    def _start(self) -> None:
        if self.process is None and self._watches:
            self.process = self._templates.base().take()
            self.process.owner = self
            self.process.channel.send(HostTriggers(), *self._watches.values())

    def stop(self) -> None:
        """The next engine says anew what is to be watched."""
        self._watches.clear()
        self._questions.clear()
        if self.process:
            self.process.owner = None
            self.process.kill()
            self.process = None

    def on_message(self, message: FromProcess) -> None:
        if isinstance(message, Fired):
            if watch := self._watches.get(message.id):
                if watch.task or message.error:
                    del self._watches[message.id]
                self.send(message)
        elif isinstance(message, TriggerOutput):
            watch = self._watches.get(message.id)
            text = self.log.redactor.text(message.text).encode()
            if watch and watch.run and watch.task:
                task_log = self._open_log(log_name_of(watch.run, watch.task))
                task_log.write(text)
                task_log.close()
            else:
                self.log.write(text)
        else:
            super().on_message(message)

    def on_exit(self, code: int | None) -> None:
        log.warning("The trigger process %s. Its triggers start again.", cause_of_exit(code))
        self.process = None
        self._questions.clear()
        asyncio.get_running_loop().call_later(_RESTART_SECONDS, self._start)
