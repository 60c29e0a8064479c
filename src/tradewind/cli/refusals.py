"""Airflow's flags that mean less here, or nothing. Each is known, so that using it gives the reason."""

from argparse import Action, ArgumentParser, ArgumentTypeError
from typing import Any

from tradewind.cli.grammar import Arg, arg

BUNDLE_NAME = "dags-folder"


class _Refuse(Action):
    def __call__(self, parser: ArgumentParser, namespace: Any, values: Any, flag: str | None = None) -> None:
        parser.exit(2, f"Error: {flag} is not supported. {self.const}\n")


def refused(*flags: str, reason: str) -> Arg:
    return arg(*flags, help=f"Not supported. {reason}", action=_Refuse, nargs="?", const=reason, metavar="_")


def _bundle(name: str) -> str:
    if name != BUNDLE_NAME:
        raise ArgumentTypeError(f"the only bundle is {BUNDLE_NAME!r}, which is [core] dags_folder")
    return name


BUNDLE = arg("-B", "--bundle-name", type=_bundle, help=f"The only bundle is {BUNDLE_NAME}.")
SUBDIR = arg("-S", "--subdir", metavar="PATH", help="Look only in this file or folder.")
