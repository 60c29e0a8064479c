"""Timetables whose runs cover the time between two ticks, and start at the second."""

from datetime import tzinfo
from typing import Any, Self

from pendulum import DateTime

from tradewind.timetables.base import BuiltInTimetable, DagRunInfo, DataInterval, TimeRestriction
from tradewind.timetables.ticks import (
    CronTicks,
    Delta,
    DeltaTicks,
    Ticks,
    delta_from_data,
    delta_to_data,
    zone_name,
)


class _IntervalTimetable(BuiltInTimetable):
    ticks: Ticks

    def _latest_complete_start(self, now: DateTime) -> DateTime:
        return self.infer_manual_data_interval(run_after=now).start

    def infer_manual_data_interval(self, *, run_after: DateTime) -> DataInterval:
        end = self.ticks.at_or_before(run_after)
        return DataInterval(self.ticks.before(end), end)

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: DateTime
    ) -> DagRunInfo | None:
        bounds = []
        if restriction.earliest:
            bounds.append(self.ticks.at_or_after(restriction.earliest))
        if not restriction.catchup:
            bounds.append(self._latest_complete_start(now))
        if last:
            start = self.ticks.at_or_before(last.end)
            # After a change of schedule, the last run may already have that date or a later one.
            bounds.append(start if start > last.start else self.ticks.after(last.start))
        if not bounds or (restriction.latest and max(bounds) > restriction.latest):
            return None
        return DagRunInfo.interval(max(bounds), self.ticks.after(max(bounds)))


class CronDataIntervalTimetable(_IntervalTimetable):
    kind = "cron_interval"
    ticks: CronTicks

    def __init__(self, cron: str, timezone: str | int | tzinfo) -> None:
        self.ticks = CronTicks(cron, timezone)

    @property
    def summary(self) -> str:
        return self.ticks.expression

    def validate(self) -> None:
        self.ticks.validate()

    def serialize(self) -> dict[str, Any]:
        return {"expression": self.ticks.expression, "timezone": zone_name(self.ticks.zone)}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(data["expression"], data["timezone"])


class DeltaDataIntervalTimetable(_IntervalTimetable):
    kind = "delta_interval"
    ticks: DeltaTicks

    def __init__(self, delta: Delta) -> None:
        self.ticks = DeltaTicks(delta)

    @property
    def summary(self) -> str:
        return str(self.ticks.delta)

    def _latest_complete_start(self, now: DateTime) -> DateTime:
        return self.ticks.before(self.ticks.rounded_down(now))

    def validate(self) -> None:
        self.ticks.validate()

    def serialize(self) -> dict[str, Any]:
        return {"delta": delta_to_data(self.ticks.delta)}

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        return cls(delta_from_data(data["delta"]))
