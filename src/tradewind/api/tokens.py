"""Trades a password for a Bearer token."""

from datetime import timedelta

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import ConfigDict, ValidationError

from tradewind.api import auth
from tradewind.api.inputs import Body
from tradewind.config import conf

router = APIRouter(tags=["Sign-in"])


class Credentials(Body):
    # OAuth clients add fields of their own.
    model_config = ConfigDict(extra="ignore")
    username: str
    password: str


def _issue(request: Request, given: Credentials) -> str:
    user = auth.check_password(request, given.username, given.password)
    lifetime = timedelta(seconds=conf.getint("api_auth", "jwt_expiration_time"))
    return auth.issue_token(request.app.state.store, user, lifetime)


@router.post("/auth/token", status_code=201)
async def create_token(request: Request) -> dict[str, str]:
    """Takes `username` and `password`, as JSON or as a form."""
    is_form = request.headers.get("content-type", "").startswith("application/x-www-form-urlencoded")
    body = await request.body()
    try:
        if is_form and not body.startswith(b"{"):
            given = Credentials.model_validate(dict(await request.form()))
        else:
            given = Credentials.model_validate_json(body)
    except ValidationError as error:
        raise RequestValidationError(
            [{**each, "loc": ("body", *each["loc"])} for each in error.errors()]
        ) from None
    return {"access_token": await run_in_threadpool(_issue, request, given)}
