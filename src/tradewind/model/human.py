"""What a task asks of a person, and the reply."""

from datetime import datetime
from typing import Any

from msgspec import Struct

from tradewind.model.spec import ParamSpec


class Person(Struct, frozen=True):
    id: str
    name: str


class Question(Struct, frozen=True, kw_only=True):
    subject: str
    options: list[str]
    body: str | None = None
    defaults: list[str] | None = None
    """What is chosen if the wait times out."""
    multiple: bool = False
    params: dict[str, ParamSpec] = {}
    assigned_users: list[Person] = []
    """If there are any, nobody else may reply."""


class Reply(Struct, frozen=True, kw_only=True):
    chosen_options: list[str]
    params_input: dict[str, Any]
    responded_at: datetime
    responded_by_user: Person | None
    """None if the wait timed out, and the defaults were taken."""
