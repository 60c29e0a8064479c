"""`dags`."""

import re
import sys
from argparse import Namespace
from typing import Any

from tradewind.cli.common import actor, confirm, parse_date, store_with_dags
from tradewind.cli.output import print_rows
from tradewind.engine.actions import dags as dag_actions
from tradewind.engine.actions import runs as run_actions
from tradewind.model.errors import Invalid, NotFound
from tradewind.model.records import RunRecord, TaskRecord
from tradewind.model.requests.runs import FindRuns
from tradewind.model.states import RunState, RunType, TaskState
from tradewind.store import dags, files, runs
from tradewind.store.database import Store


def list_dags(args: Namespace) -> None:
    with store_with_dags().read() as db:
        found, broken = dags.summaries(db), len(files.failed(db))
    rows = [
        {
            "dag_id": dag.dag_id,
            "fileloc": dag.path,
            "owners": ", ".join(dag.owners),
            "is_paused": dag.is_paused,
            "dialect": dag.dialect,
        }
        for dag in found
    ]
    print_rows(rows, args.output)
    if broken:
        print(f"Files that fail to load: {broken}. See `tradewind dags list-import-errors`.", file=sys.stderr)


def list_import_errors(args: Namespace) -> int:
    with store_with_dags().read() as db:
        broken = files.failed(db)
    rows = [
        {"filepath": each.file.path, "line": each.failure.line, "error": each.failure.message}
        for each in broken
        if each.failure
    ]
    print_rows(rows, args.output)
    return int(bool(rows))


def run_row(run: RunRecord) -> dict[str, Any]:
    return {
        "dag_id": run.dag_id,
        "run_id": run.run_id,
        "state": run.state,
        "run_after": run.run_after,
        "logical_date": run.logical_date or "",
        "execution_date": run.logical_date or "",
        "start_date": run.started_at or "",
        "end_date": run.ended_at or "",
    }


def list_runs(args: Namespace) -> None:
    if not (dag_id := args.dag_id or args.dag_id_option):
        raise Invalid("Name a DAG: tradewind dags list-runs DAG_ID")
    wanted = FindRuns(
        (dag_id,),
        states=(RunState(args.state),) if args.state else None,
        run_types=tuple(set(RunType) - {RunType.BACKFILL_JOB}) if args.no_backfill else None,
        since=parse_date(args.start_date),
        until=parse_date(args.end_date),
        newest_first=True,
        limit=args.limit,
    )
    with store_with_dags(dag_id).read() as db:
        dags.require(db, dag_id)
        print_rows([run_row(found.run) for found in runs.find(db, wanted)], args.output)


def trigger(args: Namespace) -> None:
    date = parse_date(args.logical_date)
    if date and not args.no_replace_microseconds:
        date = date.replace(microsecond=0)
    with store_with_dags(args.dag_id).write() as db:
        run = run_actions.trigger(
            db, actor(), args.dag_id, run_id=args.run_id, logical_date=date, conf=args.conf
        )
        is_paused = dags.require(db, args.dag_id).is_paused
    print_rows([run_row(run) | {"dag_run_id": run.run_id}], args.output)
    if is_paused:
        print(
            f"The DAG is paused, so the run waits for `tradewind dags unpause {args.dag_id}`.",
            file=sys.stderr,
        )


def _set_paused(args: Namespace, paused: bool) -> None:
    store, chosen = store_with_dags(None if args.treat_dag_id_as_regex else args.dag_id), [args.dag_id]
    if args.treat_dag_id_as_regex:
        with store.read() as db:
            try:
                chosen = [dag.dag_id for dag in dags.summaries(db) if re.search(args.dag_id, dag.dag_id)]
            except re.error as error:
                raise Invalid(f"{args.dag_id!r} is not a regular expression: {error}.") from None
        if not chosen:
            raise NotFound(f"No DAG's id matches {args.dag_id!r}.")
        confirm(f"{'Pause' if paused else 'Unpause'} {', '.join(chosen)}?", args.yes)
    with store.write() as db:
        for dag_id in chosen:
            dag_actions.set_paused(db, actor(), dag_id, paused)
    print_rows([{"dag_id": dag_id, "is_paused": paused} for dag_id in chosen], args.output)


def pause(args: Namespace) -> None:
    _set_paused(args, True)


def unpause(args: Namespace) -> None:
    _set_paused(args, False)


def reserialize(args: Namespace) -> None:
    from tradewind.engine.private import parse_folder

    parse_folder(Store.open(), everything=True)


def _echo(output: bytes) -> None:
    sys.stdout.buffer.write(output)
    sys.stdout.buffer.flush()


def _show(task: TaskRecord) -> None:
    if task.state not in (None, TaskState.SCHEDULED):
        index = f"[{task.map_index}]" if task.map_index >= 0 else ""
        print(f"--- {task.task_id}{index}: {task.state}", flush=True)


def test(args: Namespace) -> int:
    from tradewind.engine.private import test_run

    run = test_run(store_with_dags(), args.dag_id, parse_date(args.logical_date), args.conf, _echo, _show)
    print(f"The run of {run.dag_id} has ended: {run.state}")
    return int(run.state is not RunState.SUCCESS)
