"""The names and defaults of Airflow's own options, as of 2.11 and 3.4."""

import json
from functools import cache
from pathlib import Path

Name = tuple[str, str]


@cache
def airflow_defaults(version: int | None = None) -> dict[Name, str | None]:
    """Those of one major version; or else of both, with 2's where they differ."""
    versions = json.loads(Path(__file__).with_name("airflow_defaults.json").read_bytes())
    return {
        (section, key): default
        for each in ((version,) if version else (3, 2))
        for section, options in versions[str(each)].items()
        for key, default in options.items()
    }
