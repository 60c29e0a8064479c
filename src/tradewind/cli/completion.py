"""Shell completion, through argcomplete."""

import argparse
from typing import Any

from tradewind.model.errors import TradewindError


def dag_ids(prefix: str, **_: Any) -> list[str]:
    """From the store as it is: pressing Tab parses no file and creates none."""
    from tradewind.config import paths
    from tradewind.store import keyed, tables
    from tradewind.store.database import Store

    try:
        url = paths.store_url()
        if (path := paths.sqlite_path(url)) and not path.exists():
            return []
        with Store(url).read() as db:
            return [row.dag_id for row in keyed.rows(db, tables.dag, None) if row.dag_id.startswith(prefix)]
    except TradewindError:
        return []


def complete(parser: argparse.ArgumentParser) -> None:
    """Answers the shell, and exits."""
    import argcomplete

    argcomplete.autocomplete(parser)
