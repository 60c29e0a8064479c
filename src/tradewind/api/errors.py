"""Turns errors into replies, in the shape of the API version that was called."""

from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from tradewind.api.passwords import NotSignedIn, Throttled
from tradewind.api.permissions import Forbidden
from tradewind.model.errors import Conflict, NotFound, TradewindError
from tradewind.store.database import StoreError

_STATUS: dict[type[Exception], int] = {
    NotSignedIn: 401,
    Forbidden: 403,
    NotFound: 404,
    Conflict: 409,
    Throttled: 429,
    StoreError: 503,
}


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUS.items() if isinstance(error, kind)), 400)


def is_v1(request: Request) -> bool:
    return str(request.scope["path"]).removeprefix(request.scope.get("root_path", "")).startswith("/api/v1/")


def refusal(request: Request, status: int, detail: Any) -> Response:
    body = {"detail": detail}
    if is_v1(request):
        body |= {"status": status, "title": HTTPStatus(status).phrase, "type": "about:blank"}
    headers = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": str(Throttled.retry_after)}}
    return JSONResponse(body, status, headers.get(status))


def install(app: FastAPI) -> None:
    @app.exception_handler(TradewindError)
    async def refused(request: Request, error: TradewindError) -> Response:
        return refusal(request, status_of(error), str(error))

    @app.exception_handler(HTTPException)
    async def unrouted(request: Request, error: HTTPException) -> Response:
        response = refusal(request, error.status_code, error.detail)
        response.headers.update(error.headers or {})
        return response

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Response:
        # Without the input, which may hold a secret.
        problems = [{key: each[key] for key in ("type", "loc", "msg")} for each in error.errors()]
        if not is_v1(request):
            return refusal(request, 422, problems)
        lines = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in problems)
        return refusal(request, 400, "; ".join(lines))
