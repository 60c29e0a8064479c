"""Waiting, for triggers. asyncio is imported late: a task that only builds a trigger never needs it."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


async def sleep(seconds: float) -> None:
    import asyncio

    await asyncio.sleep(seconds)


async def until(look: Callable[[], T | None], interval: float) -> T:
    """The first true result of `look`, which may block."""
    import asyncio

    while not (found := await asyncio.to_thread(look)):
        await asyncio.sleep(interval)
    return found
