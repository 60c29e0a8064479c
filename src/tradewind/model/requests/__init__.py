"""What user code may ask of the engine. Each request names the type of its reply."""

from functools import cache
from typing import Any, Generic, TypeVar, get_args

from msgspec import Struct

Reply = TypeVar("Reply")


class Request(Struct, Generic[Reply], frozen=True):
    pass


@cache
def reply_type(request: type[Request[Any]]) -> Any:
    return get_args(request.__orig_bases__[0])[0]  # type: ignore[attr-defined]
