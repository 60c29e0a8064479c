"""What user code may ask of the engine. Each request names the type of its reply."""

from typing import Generic, TypeVar

from msgspec import Struct

Reply = TypeVar("Reply")


class Request(Struct, Generic[Reply], frozen=True):
    pass
