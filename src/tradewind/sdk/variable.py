"""Variables, as user code reads and writes them."""

import json
import os
from typing import Any

from tradewind.model.requests.variables import DeleteVariable, GetVariable, SetVariable
from tradewind.sdk.exceptions import VariableNotFound
from tradewind.sdk.link import ask
from tradewind.sdk.log import mask_secret
from tradewind.sdk.sentinels import NOTSET


class Variable:
    @classmethod
    def get(
        cls, key: str, default_var: Any = NOTSET, deserialize_json: bool = False, *, default: Any = NOTSET
    ) -> Any:
        value = os.environ.get(f"AIRFLOW_VAR_{key.upper()}")
        if value is None:
            value = ask(GetVariable(key))
        if value is None:
            fallback = default if default_var is NOTSET else default_var
            if fallback is NOTSET:
                raise VariableNotFound(f"Variable {key} does not exist")
            return fallback
        mask_secret(value, key)
        return json.loads(value) if deserialize_json else value

    @classmethod
    def set(cls, key: str, value: Any, description: str | None = None, serialize_json: bool = False) -> None:
        text = json.dumps(value, indent=2) if serialize_json else str(value)
        mask_secret(text, key)
        ask(SetVariable(key, text, description))

    @classmethod
    def delete(cls, key: str) -> int:
        return int(ask(DeleteVariable(key)))


class VariableAccessor:
    """`var.value` and `var.json` in templates."""

    def __init__(self, deserialize_json: bool) -> None:
        self._deserialize_json = deserialize_json

    def __getattr__(self, key: str) -> Any:
        if key.startswith("__"):
            raise AttributeError(key)
        return self.get(key)

    def get(self, key: str, default: Any = NOTSET) -> Any:
        return Variable.get(key, default, self._deserialize_json)
