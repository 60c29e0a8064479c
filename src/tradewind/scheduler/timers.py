"""Things to do at a given time, at most one for each subject."""

import heapq
from collections.abc import Callable, Hashable
from datetime import datetime, timedelta
from itertools import count

_CENTURY = 100 * 365 * 86400


def span(seconds: float) -> timedelta:
    """People write `timedelta.max` for "never", and no date can have that added."""
    return timedelta(seconds=min(max(seconds, 0), _CENTURY))


class Timers:
    def __init__(self) -> None:
        self._heap: list[tuple[datetime, int, Hashable]] = []
        self._current: dict[Hashable, tuple[int, Callable[[], object]]] = {}
        self._numbers = count()

    def set(self, subject: Hashable, at: datetime, action: Callable[[], object]) -> None:
        number = next(self._numbers)
        self._current[subject] = number, action
        heapq.heappush(self._heap, (at, number, subject))
        if len(self._heap) > 2 * len(self._current) + 64:
            self._heap = sorted(entry for entry in self._heap if self._is_current(entry))

    def cancel(self, subject: Hashable) -> None:
        self._current.pop(subject, None)

    def _is_current(self, entry: tuple[datetime, int, Hashable]) -> bool:
        return entry[2] in self._current and self._current[entry[2]][0] == entry[1]

    @property
    def next_due(self) -> datetime | None:
        while self._heap and not self._is_current(self._heap[0]):
            heapq.heappop(self._heap)
        return self._heap[0][0] if self._heap else None

    def fire(self, now: datetime) -> None:
        while (due := self.next_due) and due <= now:
            self._current.pop(heapq.heappop(self._heap)[2])[1]()
