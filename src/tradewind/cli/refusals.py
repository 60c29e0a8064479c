"""Airflow's flags that mean nothing here. Each is known, so that using it gives the reason."""

from argparse import Action, ArgumentParser
from typing import Any

from tradewind.cli.grammar import Arg, arg


class _Refuse(Action):
    def __call__(self, parser: ArgumentParser, namespace: Any, values: Any, flag: str | None = None) -> None:
        parser.exit(2, f"Error: {flag} is not supported. {self.const}\n")


def refused(*flags: str, reason: str) -> Arg:
    return arg(*flags, help=f"Not supported. {reason}", action=_Refuse, nargs="?", const=reason, metavar="")
