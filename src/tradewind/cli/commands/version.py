"""`version`."""

from argparse import Namespace

from tradewind import __version__


def version(args: Namespace) -> None:
    print(__version__)
