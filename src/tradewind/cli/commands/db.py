"""`db`."""

from argparse import Namespace

from tradewind.store.database import Store


def migrate(args: Namespace) -> None:
    print(f"The store at {Store.open().name} is up to date.")
