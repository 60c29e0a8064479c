"""Messages on a byte stream: MessagePack, each behind its length."""

from datetime import datetime
from typing import Any, Generic, TypeVar

from msgspec import msgpack

T = TypeVar("T")
_HEADER = 4


def plain(value: object) -> object:
    """msgspec's hook for subclasses of types that it knows, such as pendulum's dates."""
    if isinstance(value, datetime):
        return datetime.fromisoformat(value.isoformat())
    if isinstance(value, str):
        return str.__str__(value)
    raise TypeError(f"a value of type {type(value).__name__} is not plain data")


encode = msgpack.Encoder(enc_hook=plain).encode


def frame(message: object) -> bytes:
    body = encode(message)
    return len(body).to_bytes(_HEADER) + body


class FrameReader(Generic[T]):
    """Takes a stream in pieces of any size, and gives the messages that are complete."""

    def __init__(self, decoder: "msgpack.Decoder[Any]") -> None:
        self._decode = decoder.decode
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[T]:
        buffer = self._buffer
        buffer += data
        messages = []
        while len(buffer) >= _HEADER and len(buffer) >= (end := _HEADER + int.from_bytes(buffer[:_HEADER])):
            messages.append(self._decode(buffer[_HEADER:end]))
            del buffer[:end]
        return messages


def check_shape(value: T, shape: type[T]) -> T:
    """Structs check nothing when they are built. This raises where the receiver would."""
    return msgpack.decode(encode(value), type=shape)
