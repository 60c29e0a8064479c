"""`variables`."""

import json
import os
from argparse import Namespace
from pathlib import Path
from typing import Any

from tradewind.cli.common import actor
from tradewind.engine.actions.variables import set_variables
from tradewind.model.errors import Conflict, Invalid, NotFound, suggest
from tradewind.store import variables
from tradewind.store.database import Store


def get(args: Namespace) -> None:
    with Store.open().read() as db:
        value = os.environ.get(f"AIRFLOW_VAR_{args.key.upper()}") or variables.get(db, args.key)
        if value is None and args.default is None:
            raise NotFound(f"There is no Variable {args.key!r}.{suggest(args.key, variables.keys(db))}")
    print(args.default if value is None else json.loads(value) if args.json else value)


def set_variable(args: Namespace) -> None:
    with Store.open().write() as db:
        set_variables(
            db, actor(), [(args.key, json.dumps(args.value) if args.json else args.value, args.description)]
        )
    print(f"Variable {args.key} created")


def _entry(key: str, given: Any) -> tuple[str, str, str | None]:
    is_described = isinstance(given, dict) and given.keys() == {"value", "description"}
    value, description = (given["value"], given["description"]) if is_described else (given, None)
    return key, value if isinstance(value, str) else json.dumps(value, indent=2), description


def import_file(args: Namespace) -> None:
    try:
        entries = [_entry(*item) for item in dict(json.loads(Path(args.file).read_bytes())).items()]
    except (OSError, ValueError, TypeError) as error:
        raise Invalid(f"Cannot read {args.file}: {error}") from None
    with Store.open().write() as db:
        existing = set(variables.keys(db)) if args.action_on_existing_key != "overwrite" else set()
        new = [entry for entry in entries if entry[0] not in existing]
        if args.action_on_existing_key == "fail" and len(new) < len(entries):
            raise Conflict(
                f"These Variables exist already: {', '.join(key for key, *_ in entries if key in existing)}"
            )
        set_variables(db, actor(), new)
    print(f"{len(new)} of {len(entries)} variables successfully updated.")
