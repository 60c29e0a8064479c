"""Partition mappers, which turn the key of an asset's event into the keys of the runs that it feeds.

The engine rebuilds them from plain data, so only those defined here can be used.
"""

from collections.abc import Collection, Iterable
from datetime import datetime, timedelta, tzinfo
from enum import StrEnum
from itertools import product
from typing import Any, ClassVar, Self

import pendulum
from pendulum import DateTime

from tradewind.timetables.ticks import zone_name

KEY_FORMAT = "%Y-%m-%dT%H:%M:%S"
Keys = dict[str, datetime | None]
"""Each with the time that it stands for, if it stands for one."""


class Part:
    """Remembers its arguments, so that it can be built again."""

    _arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *args: Any, **kwargs: Any) -> Self:
        if cls.__module__ != __name__:
            raise TypeError(
                f"{cls.__name__}: Tradewind runs only the built-in partition mappers and windows."
            )
        part = super().__new__(cls)
        part._arguments = args, kwargs
        return part


def to_data(value: Any) -> Any:
    if isinstance(value, Part):
        args, kwargs = value._arguments
        named = {name: to_data(each) for name, each in kwargs.items()}
        return {"part": type(value).__name__, "args": to_data(args), "kwargs": named}
    if isinstance(value, tzinfo):
        return zone_name(value)
    if isinstance(value, Collection) and not isinstance(value, str):
        return [to_data(each) for each in (sorted(value) if isinstance(value, set | frozenset) else value)]
    return value


def from_data(data: Any) -> Any:
    if isinstance(data, dict):
        kwargs = {name: from_data(each) for name, each in data["kwargs"].items()}
        return _PARTS[data["part"]](*from_data(data["args"]), **kwargs)
    return [from_data(each) for each in data] if isinstance(data, list) else data


class PartitionMapper(Part):
    def __init__(self, *, max_downstream_keys: int | None = None) -> None:
        self.max_downstream_keys = max_downstream_keys

    def targets(self, key: str, date: datetime | None = None) -> Keys:
        """Raises ValueError for a key that it cannot read."""
        raise NotImplementedError

    def to_downstream(self, key: str) -> str | list[str]:
        keys = list(self.targets(key))
        return keys[0] if len(keys) == 1 else keys

    def is_complete(self, arrived: Collection[str]) -> bool:
        """Whether these keys, which all have one target, are enough for its run."""
        return bool(arrived)


class IdentityMapper(PartitionMapper):
    def targets(self, key: str, date: datetime | None = None) -> Keys:
        return {key: date}


class FixedKeyMapper(PartitionMapper):
    def __init__(self, downstream_key: str, **limit: Any) -> None:
        super().__init__(**limit)
        self.downstream_key = downstream_key

    def targets(self, key: str, date: datetime | None = None) -> Keys:
        return {self.downstream_key: None}


class AllowedKeyMapper(PartitionMapper):
    def __init__(self, allowed_keys: Collection[str], **limit: Any) -> None:
        super().__init__(**limit)
        self.allowed_keys = allowed_keys

    def targets(self, key: str, date: datetime | None = None) -> Keys:
        if key not in self.allowed_keys:
            raise ValueError(f"{key!r} is not among the allowed keys")
        return {key: date}


class _Composite(PartitionMapper):
    def __init__(self, *mappers: PartitionMapper, **limit: Any) -> None:
        super().__init__(**limit)
        if len(mappers) < 2 or any(isinstance(each, RollupMapper) for each in mappers):
            raise ValueError(f"{type(self).__name__} takes two or more mappers, and no RollupMapper.")
        self.mappers = mappers


class ChainMapper(_Composite):
    def targets(self, key: str, date: datetime | None = None) -> Keys:
        keys: Keys = {key: date}
        for mapper in self.mappers:
            keys = {new: at for old in keys.items() for new, at in mapper.targets(*old).items()}
        return keys


class ProductMapper(_Composite):
    """For keys of several segments, with a mapper for each."""

    def __init__(self, *mappers: PartitionMapper, delimiter: str = "|", **limit: Any) -> None:
        super().__init__(*mappers, **limit)
        self.delimiter = delimiter

    def targets(self, key: str, date: datetime | None = None) -> Keys:
        if len(segments := key.split(self.delimiter)) != len(self.mappers):
            raise ValueError(f"{key!r} does not have {len(self.mappers)} segments")
        mapped = [mapper.targets(segment) for mapper, segment in zip(self.mappers, segments, strict=True)]
        return dict.fromkeys(map(self.delimiter.join, product(*mapped)))


class _StartOfPeriod(PartitionMapper):
    period: ClassVar[str]
    default_output_format: ClassVar[str]

    def __init__(
        self,
        *,
        timezone: str | int | tzinfo = "UTC",
        input_format: str = KEY_FORMAT,
        output_format: str | None = None,
        **limit: Any,
    ) -> None:
        super().__init__(**limit)
        self.zone = pendulum.timezone(zone_name(timezone) if isinstance(timezone, tzinfo) else timezone)
        self.input_format, self.output_format = input_format, output_format or self.default_output_format

    def start_of(self, key: str) -> DateTime:
        moment = pendulum.instance(datetime.strptime(key, self.input_format), self.zone).in_timezone(
            self.zone
        )
        return moment.first_of("quarter") if self.period == "quarter" else moment.start_of(self.period)

    def format(self, moment: DateTime) -> str:
        return moment.strftime(self.output_format).replace("{quarter}", str(moment.quarter))

    def targets(self, key: str, date: datetime | None = None) -> Keys:
        return {self.format(start := self.start_of(key)): start}


class StartOfHourMapper(_StartOfPeriod):
    period, default_output_format = "hour", "%Y-%m-%dT%H"


class StartOfDayMapper(_StartOfPeriod):
    period, default_output_format = "day", "%Y-%m-%d"


class StartOfWeekMapper(_StartOfPeriod):
    period, default_output_format = "week", "%Y-%m-%d (W%V)"


class StartOfMonthMapper(_StartOfPeriod):
    period, default_output_format = "month", "%Y-%m"


class StartOfQuarterMapper(_StartOfPeriod):
    period, default_output_format = "quarter", "%Y-Q{quarter}"


class StartOfYearMapper(_StartOfPeriod):
    period, default_output_format = "year", "%Y"


class Window(Part):
    class Direction(StrEnum):
        BACKWARD = "backward"
        FORWARD = "forward"


class SegmentWindow(Window):
    def __init__(self, segments: Iterable[str]) -> None:
        self.segments = sorted(set(segments))
        self._arguments = (self.segments,), {}
        if not self.segments or isinstance(segments, str):
            raise ValueError(f"SegmentWindow takes a list of keys, not {segments!r}.")


class _Period(Window):
    period: ClassVar[str]
    step: ClassVar[str]
    step_mapper: ClassVar[type[_StartOfPeriod] | None]

    def __init__(self, *, direction: str = Window.Direction.FORWARD) -> None:
        self.direction = Window.Direction(direction)

    def members(self, anchor: DateTime) -> list[DateTime]:
        """The period that begins at the anchor or, backward, ends with it."""
        sign = 1 if self.direction is Window.Direction.FORWARD else -1
        length = {"months": 3 * sign} if self.period == "quarter" else {f"{self.period}s": sign}
        end, members = anchor.add(**length), list[DateTime]()
        while (end - (member := anchor.add(**{self.step: sign * len(members)}))) * sign > timedelta():
            members.append(member)
        return members[::sign]


class HourWindow(_Period):
    period, step, step_mapper = "hour", "minutes", None


class DayWindow(_Period):
    period, step, step_mapper = "day", "hours", StartOfHourMapper


class WeekWindow(_Period):
    period, step, step_mapper = "week", "days", StartOfDayMapper


class MonthWindow(_Period):
    period, step, step_mapper = "month", "days", StartOfDayMapper


class QuarterWindow(_Period):
    period, step, step_mapper = "quarter", "months", StartOfMonthMapper


class YearWindow(_Period):
    period, step, step_mapper = "year", "months", StartOfMonthMapper


class WaitForAll(Part):
    def needed(self, expected: int) -> int:
        return expected


class MinimumCount(WaitForAll):
    """At least `n` keys or, if it is negative, all but that many."""

    def __init__(self, n: int) -> None:
        if not n:
            raise ValueError("MinimumCount takes a number other than 0.")
        self.n = n

    def needed(self, expected: int) -> int:
        return self.n if self.n > 0 else expected + self.n


class RollupMapper(PartitionMapper):
    """One run for all the keys of a window."""

    def __init__(
        self,
        *,
        upstream_mapper: PartitionMapper,
        window: Window,
        wait_policy: WaitForAll | None = None,
        **limit: Any,
    ) -> None:
        super().__init__(**limit)
        self.upstream_mapper, self.window = upstream_mapper, window
        self.wait_policy = wait_policy or WaitForAll()
        if not (isinstance(window, _Period | SegmentWindow) and isinstance(self.wait_policy, WaitForAll)):
            raise TypeError(
                "A rollup takes a window such as DayWindow(), and WaitForAll() or MinimumCount(n)."
            )
        if isinstance(window, _Period) and (
            getattr(upstream_mapper, "period", None) != window.period or window.direction != "forward"
        ):
            raise ValueError(
                f"A rollup's {type(window).__name__} must look forward, from a "
                f"StartOf{window.period.title()}Mapper."
            )

    def targets(self, key: str, date: datetime | None = None) -> Keys:
        return self.upstream_mapper.targets(key, date)

    def _expected(self, key: str) -> set[str]:
        mapper, window = self.upstream_mapper, self.window
        if isinstance(window, SegmentWindow):
            return set(window.segments)
        assert isinstance(window, _Period) and isinstance(mapper, _StartOfPeriod)
        return {member.strftime(mapper.input_format) for member in window.members(mapper.start_of(key))}

    def is_complete(self, arrived: Collection[str]) -> bool:
        try:
            expected = self._expected(min(arrived))
        except ValueError:
            # None has arrived, or they were queued while the DAG had another mapper.
            return False
        return len(expected.intersection(arrived)) >= self.wait_policy.needed(len(expected))


class FanOutMapper(PartitionMapper):
    """One run for each key of a window."""

    def __init__(
        self,
        *,
        upstream_mapper: PartitionMapper,
        window: Window,
        downstream_mapper: PartitionMapper | None = None,
        **limit: Any,
    ) -> None:
        super().__init__(**limit)
        usual = getattr(window, "step_mapper", None)
        if not (chosen := downstream_mapper or (usual and usual())):
            raise ValueError(f"A fan-out over a {type(window).__name__} needs a downstream_mapper.")
        mappers = (upstream_mapper, chosen)
        if isinstance(window, _Period) and not all(isinstance(each, _StartOfPeriod) for each in mappers):
            raise TypeError(f"A fan-out over a {type(window).__name__} takes StartOf...Mappers.")
        self.upstream_mapper, self.window, self.downstream_mapper = upstream_mapper, window, chosen

    def targets(self, key: str, date: datetime | None = None) -> Keys:
        upstream, window, downstream = self.upstream_mapper, self.window, self.downstream_mapper
        if isinstance(window, SegmentWindow):
            upstream.targets(key)  # It may refuse the key.
            return {new: at for each in window.segments for new, at in downstream.targets(each).items()}
        assert isinstance(window, _Period)
        assert isinstance(upstream, _StartOfPeriod) and isinstance(downstream, _StartOfPeriod)
        return {downstream.format(member): member for member in window.members(upstream.start_of(key))}


_PARTS = {
    name: each for name, each in [*globals().items()] if isinstance(each, type) and issubclass(each, Part)
}
