"""Parts of Airflow's SDK that Tradewind does not run. Using one is an import error that names it."""

from typing import Any, NoReturn

from tradewind.sdk.exceptions import AirflowException


def _refusal(name: str, instead: str) -> type:
    def refuse(*args: Any, **kwargs: Any) -> NoReturn:
        raise AirflowException(f"Tradewind does not support {name}. {instead}")

    return type(name, (), {"__new__": refuse, "__init_subclass__": refuse})


_BUILT_IN_REFERENCE = "Count the deadline from one of DeadlineReference's moments."
AssetAccessControl = _refusal("AssetAccessControl", "It has no teams.")
BaseDeadlineReference = _refusal("BaseDeadlineReference", _BUILT_IN_REFERENCE)
deadline_reference = _refusal("deadline_reference", _BUILT_IN_REFERENCE)
LoopDecision = _refusal("LoopDecision", "Repeat the work inside a task, or map over it.")
