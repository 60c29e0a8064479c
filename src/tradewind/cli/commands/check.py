"""`check`: loads a DAG folder in a scratch home, and reads all its files for what would fail later."""

import json
import os
import re
from argparse import Namespace
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rich.console import Console

from tradewind.compat.inspection import Finding, inspect_source
from tradewind.compat.policies import MODULE
from tradewind.config import airflow_home, conf
from tradewind.config.parser import config_path
from tradewind.engine.discovery import python_files
from tradewind.engine.private import parse_folder
from tradewind.model.errors import Invalid, NotFound
from tradewind.model.files import ImportFailure
from tradewind.secrets.files import parse_variables
from tradewind.store import dags, files
from tradewind.store.database import Store

_VARIABLE = "AIRFLOW_VAR_"


@dataclass
class FileReport:
    path: str
    loads: bool | None = None
    """None for a file that is only imported by others."""
    dialects: dict[str, int] = field(default_factory=dict)
    """By DAG."""
    findings: list[Finding] = field(default_factory=list)


def _variables_from(file: str) -> dict[str, str]:
    try:
        entries = parse_variables(Path(file).read_bytes(), file)
    except OSError as error:
        raise Invalid(f"Cannot read {file}: {error.strerror}") from None
    return {f"{_VARIABLE}{key.upper()}": value for key, value, *_ in entries}


def _move_to(scratch: str, folder: Path, plugins: Path) -> None:
    """The options still come from the real home. All that is written goes to the scratch one."""
    search_path = filter(None, (os.environ.get("PYTHONPATH"), str(airflow_home() / "config")))
    os.environ.update(
        {"AIRFLOW_CONFIG": str(config_path()) if config_path().exists() else f"{scratch}/airflow.cfg"},
        PYTHONPATH=os.pathsep.join(search_path),
        AIRFLOW_HOME=scratch,
        AIRFLOW__CORE__DAGS_FOLDER=str(folder),
        AIRFLOW__CORE__PLUGINS_FOLDER=str(plugins),
        AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=f"sqlite:///{scratch}/tradewind.db",
        AIRFLOW__LOGGING__BASE_LOG_FOLDER=f"{scratch}/logs",
    )
    conf.reload()


def _load_failure(failure: ImportFailure) -> Finding:
    if hint := re.search(r"Run `tradewind providers install .*", failure.message):
        fix = hint[0]
    elif failure.message.startswith("VariableNotFound"):
        fix = "Give your Variables with --variables."
    elif missing := re.match(r"ModuleNotFoundError: No module named '(?!airflow\.)(\w+)", failure.message):
        fix = f"Install the package that holds {missing[1]}."
    else:
        fix = ""
    return Finding(failure.line, "load", failure.message.removesuffix(fix).strip(), fix)


def _load(reports: dict[str, FileReport]) -> None:
    store = Store.open()
    parse_folder(store)
    with store.read() as db:
        for path, record in files.load(db).items():
            report = reports.setdefault(path, FileReport(path))
            report.loads = not (record.failure or record.contested)
            if record.failure:
                failure = _load_failure(record.failure)
                report.findings = [
                    failure,
                    *(
                        each
                        for each in report.findings
                        if each.line != failure.line
                        or each.kind not in ("provider", "variable", "unknown_name")
                    ),
                ]
            for dag_id in record.contested:
                report.findings.append(
                    Finding(None, "load", f"Another file has the DAG {dag_id!r}.", "Rename one.")
                )
        for dag, _ in dags.with_last_scheduled(db):
            reports[dag.path].dialects[dag.spec.dag_id] = dag.spec.dialect


def _read(paths: list[str]) -> dict[str, FileReport]:
    known = {name.removeprefix(_VARIABLE) for name in os.environ if name.startswith(_VARIABLE)}
    variables = None if conf.get("secrets", "backend", "") else known
    return {
        path: FileReport(path, findings=inspect_source(Path(path).read_bytes(), path, variables))
        for path in paths
        if os.access(path, os.R_OK)
    }


def _as_data(report: FileReport) -> dict[str, Any]:
    findings = [
        each._asdict() | {"severity": "error" if each.is_error else "warning"} for each in report.findings
    ]
    listed = [{"dag_id": dag_id, "dialect": dialect} for dag_id, dialect in report.dialects.items()]
    return {"file": report.path, "loads": report.loads, "dags": listed, "findings": findings}


def _print(reports: list[FileReport], root: Path) -> None:
    for report in reports:
        name = os.path.relpath(report.path, root)
        if report.dialects:
            dialects = " and ".join(map(str, sorted(set(report.dialects.values()))))
            print(f"{name}: loads {', '.join(report.dialects)} (Airflow {dialects})")
        for each in report.findings:
            place = f"{name}:{each.line}" if each.line else name
            print(f"{place}: {'error' if each.is_error else 'warning'}: {each.message}")
            if each.fix:
                print(f"    {each.fix}")
    findings = [each for report in reports for each in report.findings]
    tried = [report for report in reports if report.dialects or report.loads is False]
    errors = sum(each.is_error for each in findings)
    loading = sum(bool(each.loads) for each in tried)
    print(
        f"\n{loading} of {len(tried)} DAG files load. Errors: {errors}. Warnings: {len(findings) - errors}."
    )


def check(args: Namespace) -> int:
    folder = Path(os.path.abspath(args.folder)) if args.folder else conf.getpath("core", "dags_folder")
    if not folder.is_dir():
        raise NotFound(f"{folder} is not a folder.")
    beside = folder.with_name("plugins") if args.folder else conf.getpath("core", "plugins_folder")
    plugins = Path(os.path.abspath(args.plugins or beside))
    if args.variables:
        os.environ.update(_variables_from(args.variables) | dict(os.environ))
    paths = [path for each in (folder, plugins) if each.is_dir() for path in python_files(str(each))]
    reports = _read([*paths, str(airflow_home() / "config" / f"{MODULE}.py")])
    with (
        TemporaryDirectory(prefix="tradewind-check-") as scratch,
        Console(stderr=True).status(f"Checking {len(paths)} files"),
    ):
        _move_to(scratch, folder, plugins)
        _load(reports)
    shown = [report for report in reports.values() if report.dialects or report.findings]
    if args.output == "json":
        print(json.dumps([_as_data(report) for report in shown]))
    else:
        _print(shown, folder)
    return int(any(each.is_error for report in shown for each in report.findings))
