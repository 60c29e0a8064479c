"""The `tradewind` command."""

import argparse
import os
import sys
from importlib import import_module
from typing import Any

from tradewind.cli import completion, declared
from tradewind.cli.grammar import Command
from tradewind.model.errors import TradewindError

_PAGE_SERVERS = ("api-server", "internal-api", "standalone", "webserver")
_SERVICES = (*_PAGE_SERVERS, "scheduler")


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
            action = own.add_argument(*argument.flags, **argument.options)
            if action.dest == "dag_id":
                action.completer = completion.dag_ids
        own.add_argument("-v", "--verbose", action="store_true", help="Show tracebacks.")
        own.set_defaults(handler=command.handler, command_name=command.name)
    return parser


def start_up(command: str) -> None:
    from tradewind.config import conf, startup

    # The config commands are how a bad value is found.
    if not command.startswith("config "):
        conf.validate()
    startup.set_kerberos_environment()
    # `check` looks at an Airflow home, and leaves it untouched.
    if command != "check":
        startup.write_default_config()
    if command in _PAGE_SERVERS:
        startup.write_webserver_config()
    if command in _SERVICES:
        from tradewind.cli.commands.encryption import check_key

        check_key()


def main() -> None:
    if "_ARGCOMPLETE" in os.environ:
        completion.complete(build_parser())
    args = build_parser(sys.argv[1] if len(sys.argv) > 1 else None).parse_args()
    module, _, function = args.handler.partition(":")
    try:
        if args.command_name != "version":
            start_up(args.command_name)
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
