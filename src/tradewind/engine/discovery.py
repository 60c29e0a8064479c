"""Finds the files in the DAG folder that may define DAGs."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from tradewind.config import conf
from tradewind.engine.ignoring import IGNORE_FILE, Rule, is_ignored, rules_in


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


def may_define_dags(path: str) -> bool:
    if not conf.getboolean("core", "dag_discovery_safe_mode"):
        return True
    try:
        text = Path(path).read_bytes().lower()
    except OSError:
        # Its parse then reports why it cannot be read.
        return True
    return b"airflow" in text and (b"dag" in text or b"asset" in text)
