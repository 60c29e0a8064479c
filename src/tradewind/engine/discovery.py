"""Finds the files in the DAG folder that may define DAGs."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from tradewind.config import conf

IGNORE_FILE = ".airflowignore"
Rule = Callable[[str], bool]


def _ignore_rules(folder: str) -> list[Rule]:
    import pathspec

    text = Path(folder, IGNORE_FILE).read_text(encoding="utf-8-sig", errors="replace")
    lines = [line for raw in text.splitlines() if (line := re.sub(r"\s*#.*", "", raw).strip())]
    syntax = conf.get("core", "dag_ignore_file_syntax", {2: "regexp", 3: "glob"}.get(conf.generated_by or 0))
    rules: list[Rule] = []
    if syntax != "regexp":
        globs = pathspec.GitIgnoreSpec.from_lines(lines)
        rules.append(lambda path: globs.match_file(path[len(folder) + 1 :]))
    if syntax != "glob":
        for line in lines:
            with suppress(re.error):
                pattern = re.compile(line)
                rules.append(lambda path, pattern=pattern: bool(pattern.search(path[len(folder) + 1 :])))  # type: ignore[misc]
    return rules


def python_files(
    folder: str, rules: tuple[Rule, ...] = (), above: frozenset[str] = frozenset()
) -> Iterator[str]:
    """Follows links, but not in a circle."""
    if (real := os.path.realpath(folder)) in above:
        return
    entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    if any(entry.name == IGNORE_FILE for entry in entries):
        rules = (*rules, *_ignore_rules(folder))
    for entry in entries:
        if entry.is_dir():
            # `..data` and the like are Kubernetes' and git's copies of what is here already.
            is_copy = entry.name.startswith("..") or entry.name in ("__pycache__", ".git", ".worktrees")
            if not (is_copy or any(rule(entry.path + "/") for rule in rules)):
                with suppress(FileNotFoundError, PermissionError):
                    yield from python_files(entry.path, rules, above | {real})
        elif entry.name.endswith(".py") and not any(rule(entry.path) for rule in rules):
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
