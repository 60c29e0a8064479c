"""Where an installation keeps its store, and the sockets and notes of its running processes."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tradewind.config.parser import airflow_home, conf
from tradewind.model.errors import TradewindError

_SQLITE = "sqlite:///"
_LONGEST_SOCKET_PATH = 100


def store_url() -> str:
    url = conf.get("database", "sql_alchemy_conn")
    if url.startswith(_SQLITE) and Path(url).name == "airflow.db":
        # That file is Airflow's. Ours stands beside it.
        return url.removesuffix("airflow.db") + "tradewind.db"
    return url


def sqlite_path(url: str) -> Path | None:
    return Path(url.removeprefix(_SQLITE)).expanduser().absolute() if url.startswith(_SQLITE) else None


def runtime_folder() -> Path:
    """Beside a SQLite store, so that all who share the store find each other."""
    store = sqlite_path(store_url())
    folder = store.with_name(f"{store.name}.run") if store else airflow_home() / "tradewind.run"
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def socket_path(name: str) -> str:
    path = str(runtime_folder() / f"{name}.sock")
    if len(os.fsencode(path)) <= _LONGEST_SOCKET_PATH:
        return path
    # Not $TMPDIR: it may be long too, and may differ between the processes that must meet here.
    folder = Path(f"/tmp/tradewind-{os.getuid()}")
    folder.mkdir(mode=0o700, exist_ok=True)
    if folder.lstat().st_uid != os.getuid():
        raise TradewindError(f"{folder} belongs to another user. Remove it, or use a shorter AIRFLOW_HOME.")
    return str(folder / f"{hashlib.sha256(os.fsencode(path)).hexdigest()[:32]}.sock")


@contextmanager
def lock(name: str) -> Iterator[None]:
    """Wait for this installation's other processes to be done with `name`."""
    with open(runtime_folder() / f"{name}.lock", "a") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
