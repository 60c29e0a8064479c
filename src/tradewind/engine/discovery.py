"""Finds the files in the DAG folder that may define DAGs."""

import logging
import os
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from tradewind.config import conf
from tradewind.engine.ignoring import IGNORE_FILE, Rule, is_ignored, rules_in
from tradewind.model.files import Stamp, stamp_of


@lru_cache(maxsize=1024)
def _members(archive: str, stamp: Stamp) -> list[str]:
    """As in Airflow, only the files at the top of an archive may define DAGs."""
    import zipfile

    try:
        with zipfile.ZipFile(archive) as opened:
            return [
                f"{archive}/{name}" for name in opened.namelist() if name.endswith(".py") and "/" not in name
            ]
    except (OSError, zipfile.BadZipFile) as error:
        logging.getLogger("tradewind.engine").warning("Cannot read %s: %s", archive, error)
        return []


def _text_of(path: str) -> bytes:
    try:
        return Path(path).read_bytes()
    except NotADirectoryError:
        import zipfile

        with zipfile.ZipFile(os.path.dirname(path)) as archive:
            return archive.read(os.path.basename(path))


def python_files(
    folder: str, rules: tuple[Rule, ...] = (), above: frozenset[str] = frozenset(), root: str = ""
) -> Iterator[str]:
    """Follows links, but not in a circle."""
    if (real := os.path.realpath(folder)) in above:
        return
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    if any(entry.name == IGNORE_FILE for entry in entries):
        rules = (*rules, *rules_in(folder, root or folder))
    for entry in entries:
        if entry.is_dir():
            # `..data` and the like are Kubernetes' and git's copies of what is here already.
            is_copy = entry.name.startswith("..") or entry.name in ("__pycache__", ".git", ".worktrees")
            if not (is_copy or is_ignored(entry.path + "/", rules)):
                with suppress(FileNotFoundError, PermissionError):
                    yield from python_files(entry.path, rules, above | {real}, root or folder)
        elif entry.name.endswith(".py") and not is_ignored(entry.path, rules):
            yield entry.path
        elif entry.name.endswith(".zip") and not is_ignored(entry.path, rules):
            yield from _members(entry.path, stamp_of(entry.path))


def may_define_dags(path: str) -> bool:
    if not conf.getboolean("core", "dag_discovery_safe_mode"):
        return True
    try:
        text = _text_of(path).lower()
    except Exception:
        # Its parse then reports why it cannot be read.
        return True
    return b"airflow" in text and (b"dag" in text or b"asset" in text)
