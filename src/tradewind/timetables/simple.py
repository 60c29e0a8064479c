"""Timetables without a period: never, once, continuously, and at listed times."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from datetime import datetime
from typing import Any, Self

from pendulum import DateTime

from tradewind.timetables.base import BuiltInTimetable, DagRunInfo, DataInterval, TimeRestriction, in_utc


class NullTimetable(BuiltInTimetable):
    kind = "none"
    description = "Only when triggered"
    periodic = can_be_scheduled = False

    @property
    def summary(self) -> str:
        return "None"

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: DateTime
    ) -> DagRunInfo | None:
        return None


class OnceTimetable(BuiltInTimetable):
    kind = "once"
    description = "Once"
    periodic = False

    @property
    def summary(self) -> str:
        return "@once"

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: DateTime
    ) -> DagRunInfo | None:
        at = restriction.earliest or now
        return None if last or (restriction.latest and at > restriction.latest) else DagRunInfo.exact(at)


class ContinuousTimetable(BuiltInTimetable):
    kind = "continuous"
    description = "Whenever the last run has ended"
    periodic = False
    active_runs_limit = 1

    @property
    def summary(self) -> str:
        return "@continuous"

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: DateTime
    ) -> DagRunInfo | None:
        start = last.end if last else restriction.earliest or now
        end = max(start.add(microseconds=1) if last else start, now)
        return None if restriction.latest and end > restriction.latest else DagRunInfo.interval(start, end)


class EventsTimetable(BuiltInTimetable):
    kind = "events"

    def __init__(
        self,
        event_dates: Iterable[datetime],
        restrict_to_events: bool = False,
        presorted: bool = False,
        description: str | None = None,
    ) -> None:
        dates = [in_utc(date) for date in event_dates]
        self.event_dates = dates if presorted else sorted(dates)
        self.restrict_to_events = restrict_to_events
        self.description = description or f"{len(dates)} events"

    @property
    def summary(self) -> str:
        return self.description

    def next_run(
        self, last: DataInterval | None, restriction: TimeRestriction, now: DateTime
    ) -> DagRunInfo | None:
        dates = self.event_dates
        position = max(
            bisect_left(dates, restriction.earliest) if restriction.earliest else 0,
            bisect_right(dates, last.end) if last else 0,
            0 if restriction.catchup else bisect_left(dates, now),
        )
        if position == len(dates) or (restriction.latest and dates[position] > restriction.latest):
            return None
        return DagRunInfo.exact(dates[position])

    def infer_manual_data_interval(self, *, run_after: DateTime) -> DataInterval:
        if not (self.restrict_to_events and self.event_dates):
            return DataInterval.exact(run_after)
        return DataInterval.exact(self.event_dates[max(bisect_right(self.event_dates, run_after) - 1, 0)])

    def serialize(self) -> dict[str, Any]:
        return {
            "event_dates": [date.isoformat() for date in self.event_dates],
            "restrict_to_events": self.restrict_to_events,
            "description": self.description,
        }

    @classmethod
    def deserialize(cls, data: dict[str, Any]) -> Self:
        dates = map(datetime.fromisoformat, data["event_dates"])
        return cls(dates, data["restrict_to_events"], presorted=True, description=data["description"])
