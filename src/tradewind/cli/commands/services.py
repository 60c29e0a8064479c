"""The long-running commands."""

import logging
import sys
from argparse import Namespace

from tradewind.config import conf
from tradewind.engine import lease
from tradewind.runner.launch import launch
from tradewind.runner.logs import LineFormatter


def log_to_terminal() -> None:
    handler = logging.StreamHandler(sys.stdout)
    handler.setFormatter(LineFormatter("[%(asctime)s] %(levelname)s - %(message)s"))
    logging.basicConfig(level=conf.get("logging", "logging_level").upper(), handlers=[handler])


def scheduler(args: Namespace) -> None:
    log_to_terminal()
    with lease.hold():
        # First, so that the runner and its template load while this process does.
        runner = launch()
        try:
            from tradewind.engine.executor import LocalExecutor
            from tradewind.engine.service import serve
            from tradewind.store.database import Store

            store = Store.open()
        except BaseException:
            runner.terminate()
            raise
        serve(store, LocalExecutor(runner))


def standalone(args: Namespace) -> None:
    scheduler(args)
