"""`db import-airflow`."""

from argparse import Namespace

from rich.console import Console
from rich.progress import track

from tradewind.cli.common import actor
from tradewind.engine import lease
from tradewind.engine.private import parse_folder
from tradewind.engine.takeover import Takeover
from tradewind.model.errors import Conflict
from tradewind.store.airflow.source import opened
from tradewind.store.database import Store


def import_airflow(args: Namespace) -> None:
    store, console = Store.open(), Console(stderr=True)
    with store.read() as db:
        if lease.is_held(db) and not args.dry_run:
            raise Conflict("Stop Tradewind's scheduler first: it would make runs that Airflow has made.")
    with opened(args.url) as source:
        # DAG files read Variables, so these come before the files are loaded.
        takeover = Takeover(source, store, actor(), args.dry_run)
        takeover.take_settings(args.overwrite)
        with console.status("Loading the DAG files"):
            parse_folder(store, afresh=lambda _: True)
        dags = takeover.known_dags(args.fail_unfinished)
        for dag in track(dags, "Importing", console=console, transient=True, disable=not console.is_terminal):
            takeover.take_dag(dag)
    counts = ", ".join(f"{count} {kind}" for kind, count in takeover.counts.items())
    print(f"{'Would import' if args.dry_run else 'Imported'} from Airflow {source.major}: {counts}.")
    for what, count in source.left_out.items():
        print(f"Left out: {count} {what}.")
    if takeover.kept:
        print(f"These differ here, and were kept (see --overwrite): {', '.join(takeover.kept)}")
    if takeover.unknown_dags:
        print(f"Left out, since no file here gives them: {', '.join(takeover.unknown_dags)}")
