"""Finds many byte strings at once, in a set that keeps growing."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import Any

Span = tuple[int, int]
# Costs, in units of one byte searched for one pattern.
_CALL_COST = 300
_COMPILE_COST_PER_BYTE = 1_000
_COMPILE_COST = 5_000_000
_FEW = 4
_HEAD = 16
_LONG_SEARCH = 200
_SHORTEST_WRAPPED = 8
"""A shorter pattern could be made up by the end of one line and the start of the next."""


class Matcher:
    """New patterns are searched for one by one, until that has cost as much as compiling them all would.

    So a task with two secrets never builds an automaton, and one that learns a thousand builds only a few.
    """

    def __init__(self) -> None:
        self._sorted: list[bytes] = []
        self._loose: list[bytes] = []
        self._automaton: Any = None
        self._spent = self._size = self._longest = 0
        self._spans_lines = False

    def __contains__(self, pattern: bytes) -> bool:
        return self._next_from(pattern) == pattern

    def extended(self, patterns: Iterable[bytes]) -> "Matcher":
        """Leaves this one as it is, for others may share it."""
        new = [pattern for pattern in set(patterns) if pattern not in self]
        if not new:
            return self
        twin = Matcher()
        twin._sorted, twin._loose = sorted(self._sorted + new), self._loose + new
        twin._automaton, twin._spent = self._automaton, self._spent
        twin._size, twin._longest = self._size + sum(map(len, new)), max(self._longest, *map(len, new))
        twin._spans_lines = self._spans_lines or any(b"\n" in pattern for pattern in new)
        return twin

    def _next_from(self, start: bytes) -> bytes:
        index = bisect_left(self._sorted, start)
        return self._sorted[index] if index < len(self._sorted) else b""

    def _compile_if_due(self, length: int) -> None:
        self._spent += (length + _CALL_COST) * len(self._loose)
        if len(self._sorted) > _FEW and self._spent > _COMPILE_COST + _COMPILE_COST_PER_BYTE * self._size:
            from ahocorasick_rs import BytesAhoCorasick

            self._automaton = BytesAhoCorasick(self._sorted)
            self._loose, self._spent = [], 0

    def spans(self, data: bytes) -> list[Span]:
        """Every match, overlapping ones too, in order."""
        self._compile_if_due(len(data))
        found = []
        for pattern in self._loose:
            start = data.find(pattern)
            while start >= 0:
                found.append((start, start + len(pattern)))
                start = data.find(pattern, start + 1)
        if self._automaton:
            found += [match[1:] for match in self._automaton.find_matches_as_indexes(data, overlapping=True)]
        return sorted(found)

    def spans_across_lines(self, data: bytes) -> list[Span]:
        """Also the matches that line breaks have cut in pieces."""
        found = self.spans(data)
        if self._longest < _SHORTEST_WRAPPED or data.find(b"\n", 0, -1) < 0:
            return found
        unwrapped = self.spans(data.replace(b"\n", b""))
        if not (unwrapped := [(begin, end) for begin, end in unwrapped if end - begin >= _SHORTEST_WRAPPED]):
            return found
        breaks = list(accumulate(map(len, data.split(b"\n")[:-1])))
        wrapped = {
            (begin + bisect_right(breaks, begin), end + bisect_left(breaks, end)) for begin, end in unwrapped
        }
        return sorted(wrapped.union(found))

    def open_end_across_lines(self, data: bytes) -> tuple[int, int]:
        """As `open_end`, with line breaks passed over. Also gives how much of a pattern is there."""
        tail = data[-2 * self._longest - 1 :].replace(b"\n", b"")
        start, left = len(data), (length := len(tail) - self.open_end(tail))
        while left:
            start -= 1
            left -= data[start : start + 1] != b"\n"
        return start, length

    @cached_property
    def _joined(self) -> bytes:
        return b"".join(self._sorted)

    def open_end(self, data: bytes) -> int:
        """Where the longest ending starts that more data could turn into a match."""
        first = max(len(data) - self._longest + 1, 0 if self._spans_lines else data.rfind(b"\n") + 1)
        if len(data) - first > _LONG_SEARCH and data[-_HEAD:] not in self._joined:
            first = len(data) - _HEAD
        for start in range(first, len(data)):
            head = data[start : start + _HEAD]
            # What follows the ending plus a zero byte is the first pattern that is longer than it.
            if self._next_from(head).startswith(head) and self._next_from(data[start:] + b"\0").startswith(
                data[start:]
            ):
                return start
        return len(data)
