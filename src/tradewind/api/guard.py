"""Refuses, before any route sees them, requests that are too big or that no store could hold."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from tradewind.api.errors import refusal
from tradewind.config import conf


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        megabytes = conf.getint("tradewind", "max_request_mb")
        self._most = megabytes << 20
        self._too_big = f"The body is larger than [tradewind] max_request_mb, {megabytes} MB."

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, received = Request(scope), 0
        if int(request.headers.get("content-length", 0)) > self._most:
            return await refusal(request, 413, self._too_big)(scope, receive, send)
        if "\0" in scope["path"] or b"%00" in scope["query_string"]:
            return await refusal(request, 400, "The address holds a NUL character.")(scope, receive, send)

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > self._most:
                raise HTTPException(413, self._too_big)
            return message

        return await self._app(scope, counted, send)
