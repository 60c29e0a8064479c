"""JSON and YAML, as Airflow's `utils` offer them."""

import json
from typing import Any

import msgspec

from tradewind.sdk import serde


class WebEncoder(json.JSONEncoder):
    """Dates, decimals and the like become plain values."""

    def default(self, o: Any) -> Any:
        if hasattr(o, "isoformat"):
            return o.isoformat()
        return o.tolist() if hasattr(o, "tolist") else msgspec.to_builtins(o)


class XComEncoder(json.JSONEncoder):
    def encode(self, o: Any) -> str:
        return super().encode(serde.serialize(o))


class XComDecoder(json.JSONDecoder):
    def decode(self, s: str, *args: Any) -> Any:
        return serde.loads(s)
