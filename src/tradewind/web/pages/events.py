"""Tells open pages that the store has changed. Each then fetches itself, with its own user's rights."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import ExitStack

from fastapi import Response
from sse_starlette import EventSourceResponse

from tradewind.store import overview_changes
from tradewind.store.database import Store
from tradewind.web.view import SignedIn, new_router

router = new_router()
_LOOK_SECONDS = 0.08
_QUIET_SECONDS = 10
"""Ages, and a scheduler's silence, change without a write."""


class Changes:
    """One watcher for all pages, which runs only while one is open."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._listeners: set[asyncio.Event] = set()
        self._watcher: asyncio.Task[None] | None = None

    async def _watch(self) -> None:
        try:
            with ExitStack() as stack:
                db = await asyncio.to_thread(stack.enter_context, self._store.read())
                last = None
                while self._listeners:
                    mark = await asyncio.to_thread(overview_changes.mark, db), time.time() // _QUIET_SECONDS
                    if mark != last:
                        last = mark
                        self._tell()
                    await asyncio.sleep(_LOOK_SECONDS)
        finally:
            self._tell()

    def _tell(self) -> None:
        for listener in self._listeners:
            listener.set()

    async def stream(self) -> AsyncIterator[str]:
        """Begins with a change, since the page is older than its stream. Ends if the store fails."""
        changed = asyncio.Event()
        self._listeners.add(changed)
        if self._watcher is None or self._watcher.done():
            self._watcher = asyncio.create_task(self._watch())
        else:
            changed.set()
        watcher = self._watcher
        try:
            while await changed.wait() and not watcher.done():
                changed.clear()
                yield "changed"
        finally:
            self._listeners.discard(changed)


@router.get("/ui/events")
async def events(view: SignedIn) -> Response:
    return EventSourceResponse(view.request.app.state.changes.stream())
