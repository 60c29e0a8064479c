"""The `tradewind` command."""

import argparse
import os
import sys
from importlib import import_module
from typing import Any

from tradewind.cli import declared
from tradewind.cli.grammar import Command
from tradewind.model.errors import TradewindError


def declarations() -> tuple[dict[str, str], list[Command]]:
    names = sorted(
        name[:-3] for name in os.listdir(declared.__path__[0]) if name.endswith(".py") and name[0] != "_"
    )
    modules = [import_module(f"{declared.__name__}.{name}") for name in names]
    groups = {name: text for module in modules for name, text in module.GROUPS.items()}
    return groups, [command for module in modules for command in module.COMMANDS]


def build_parser(only: str | None = None) -> argparse.ArgumentParser:
    """`only` names the one group or command that needs its arguments."""
    parser = argparse.ArgumentParser(
        prog="tradewind", description="Runs Apache Airflow DAG files, unchanged."
    )
    groups, commands = declarations()
    if only not in {command.name.split()[0] for command in commands}:
        only = None
    levels: dict[str, Any] = {"": parser.add_subparsers(metavar="COMMAND", required=True)}
    for command in sorted(commands):
        group, _, name = command.name.rpartition(" ")
        if only and only != (group or name):
            continue
        if group not in levels:
            group_parser = levels[""].add_parser(group, help=groups[group], description=groups[group])
            levels[group] = group_parser.add_subparsers(metavar="COMMAND", required=True)
        example = f"Example: tradewind {command.example}" if command.example else None
        own = levels[group].add_parser(name, help=command.help, description=command.help, epilog=example)
        for argument in command.args:
            own.add_argument(*argument.flags, **argument.options)
        own.add_argument("-v", "--verbose", action="store_true", help="Show tracebacks.")
        own.set_defaults(handler=command.handler)
    return parser


def main() -> None:
    args = build_parser(sys.argv[1] if len(sys.argv) > 1 else None).parse_args()
    module, _, function = args.handler.partition(":")
    try:
        sys.exit(getattr(import_module(f"tradewind.cli.commands.{module}"), function)(args))
    except TradewindError as error:
        if args.verbose:
            raise
        sys.exit(f"Error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os._exit(141)
