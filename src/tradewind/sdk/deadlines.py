"""Deadlines and SLAs: callbacks for runs and tasks that are late."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from msgspec.structs import replace

from tradewind.model.spec import DeadlineSpec
from tradewind.sdk.timezone import convert_to_utc
from tradewind.sdk.variable import Variable
from tradewind.timetables.specs import plain_utc


class DeadlineReference:
    """The moments from which a deadline can be counted."""

    DAGRUN_LOGICAL_DATE = DeadlineSpec(reference="logical_date", interval=0)
    DAGRUN_QUEUED_AT = DeadlineSpec(reference="queued_at", interval=0)

    @staticmethod
    def FIXED_DATETIME(datetime: datetime) -> DeadlineSpec:
        return DeadlineSpec(reference="fixed", interval=0, fixed=plain_utc(convert_to_utc(datetime)))

    @staticmethod
    def AVERAGE_RUNTIME(max_runs: int = 0, min_runs: int | None = None) -> DeadlineSpec:
        """The time at which the run was queued, plus the mean duration of the latest successful runs."""
        max_runs = max_runs or 10
        if not 1 <= (least := max_runs if min_runs is None else min_runs) <= max_runs:
            raise ValueError(f"min_runs must be between 1 and max_runs, {max_runs}, not {min_runs}.")
        return DeadlineSpec(reference="average_runtime", interval=0, max_runs=max_runs, min_runs=least)


@dataclass(frozen=True)
class VariableInterval:
    """The seconds in a Variable. It is read at each parse, and the file is parsed whenever it changes."""

    key: str

    def resolve(self) -> timedelta:
        try:
            return timedelta(seconds=float(json.loads(Variable.get(self.key))))
        except (ValueError, TypeError):
            raise ValueError(f"The Variable {self.key!r} must hold a number of seconds.") from None


class Callback:
    """A function, a notifier class, or the dotted path of either."""

    def __init__(
        self, callback_callable: Callable[..., Any] | str, kwargs: dict[str, Any] | None = None
    ) -> None:
        is_path = isinstance(callback_callable, str) and "." in callback_callable
        if not (is_path or callable(callback_callable)):
            raise TypeError(f"A callback is a callable or its dotted path, not {callback_callable!r}.")
        if kwargs and "context" in kwargs:
            raise ValueError("A callback's kwargs cannot have the key 'context': the run's is passed in it.")
        self.callback_callable, self.kwargs = callback_callable, kwargs or {}


@dataclass
class DeadlineAlert:
    reference: DeadlineSpec
    interval: timedelta | VariableInterval
    callback: Callback
    name: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.reference, DeadlineSpec):
            raise TypeError(f"A deadline's reference is one of DeadlineReference's, not {self.reference!r}.")
        if not isinstance(self.interval, timedelta | VariableInterval):
            raise TypeError(f"A deadline's interval is a timedelta, not {self.interval!r}.")
        if not isinstance(self.callback, Callback):
            raise TypeError(f"A deadline takes a SyncCallback or an AsyncCallback, not {self.callback!r}.")

    def to_spec(self) -> DeadlineSpec:
        interval = self.interval if isinstance(self.interval, timedelta) else self.interval.resolve()
        return replace(self.reference, interval=interval.total_seconds())


def alerts_of(given: Any) -> list[DeadlineAlert]:
    """From a DAG's `deadline`."""
    alerts = list(given) if isinstance(given, list | tuple) else [given] if given else []
    for each in alerts:
        if not isinstance(each, DeadlineAlert):
            raise TypeError(f"deadline takes a DeadlineAlert or a list of them, not {each!r}.")
    return alerts


@dataclass
class SlaMiss:
    dag_id: str
    task_id: str
    execution_date: datetime | None
    timestamp: datetime
    description: str | None = None
    email_sent: bool = False
    notification_sent: bool = False
