"""`tasks`."""

from argparse import Namespace

from tradewind.cli.common import find_run, store_with_dags
from tradewind.cli.output import print_rows
from tradewind.store import dags, tasks
from tradewind.store.database import Store


def list_tasks(args: Namespace) -> None:
    with store_with_dags(args.dag_id).read() as db:
        for task_id in sorted(task.task_id for task in dags.require(db, args.dag_id).spec.tasks):
            print(task_id)


def states(args: Namespace) -> None:
    with Store.open().read() as db:
        run = find_run(db, args.dag_id, args.run)
        instances = tasks.of_run(db, run.id)
    has_maps = any(task.map_index >= 0 for task in instances)
    rows = [
        {
            "dag_id": run.dag_id,
            "logical_date": run.logical_date or "",
            "execution_date": run.logical_date or "",
            "task_id": task.task_id,
            "state": task.state,
            "start_date": task.started_at or "",
            "end_date": task.ended_at or "",
            **({"map_index": task.map_index if task.map_index >= 0 else ""} if has_maps else {}),
        }
        for task in instances
    ]
    print_rows(rows, args.output)
