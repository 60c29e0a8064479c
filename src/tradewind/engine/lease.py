"""One engine at a time works on a store."""

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from tradewind.config import paths
from tradewind.model.errors import Conflict


@contextmanager
def hold() -> Iterator[None]:
    with open(paths.runtime_folder() / "engine.lock", "a+") as file:
        try:
            fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            file.seek(0)
            raise Conflict(
                f"Another scheduler uses this store: {file.read() or 'it is just starting'}."
            ) from None
        file.truncate(0)
        file.write(f"process {os.getpid()} on {socket.gethostname()}")
        file.flush()
        yield


def is_held() -> bool:
    """By another process. Knocks at the engine's socket, since trying the lock could keep one from starting."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as bell:
        return bell.connect_ex(paths.socket_path("wake")) == 0
