"""Helpers for processes, files and the host."""

import logging
import os
import shlex
import socket
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

log = logging.getLogger("airflow.task")


@contextmanager
def patch_environ(new_env_variables: Mapping[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in new_env_variables}
    os.environ.update(new_env_variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value


def execute_in_subprocess(cmd: Sequence[str], cwd: str | None = None, **options: Any) -> None:
    """Its output is the task's own, so the runner logs it."""
    log.info("Running %s", shlex.join(cmd))
    subprocess.run(cmd, cwd=cwd, check=True, **options)


def mkdirs(path: str, mode: int) -> None:
    Path(path).mkdir(mode=mode, parents=True, exist_ok=True)


def get_host_ip_address() -> str:
    return socket.gethostbyname(socket.getfqdn())


def get_components(principal: str | None) -> list[str] | None:
    """A Kerberos principal's name, instance and realm."""
    return principal.replace("@", "/").split("/") if principal else None


def get_fqdn(hostname_or_ip: str | None = None) -> str:
    return socket.getfqdn(hostname_or_ip or "")


def replace_hostname_pattern(components: Sequence[str], host: str | None = None) -> str:
    name = socket.getfqdn() if host in (None, "", "0.0.0.0") else str(host)
    return f"{components[0]}/{name.lower()}@{components[2]}"


def principal_from_username(username: str, realm: str | None) -> str:
    return f"{username}@{realm}" if realm and "@" not in username else username
