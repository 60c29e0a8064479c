"""Replaces known secrets with `***`, in texts, in values and in streams."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from tradewind.secrets.sensitive import is_sensitive

MASK = "***"
SHORTEST_SECRET = 3


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets: set[bytes] = set()
        self._pattern: re.Pattern[bytes] | None = None
        self._held = b""
        self.add(secrets)

    def copy(self) -> "Redactor":
        twin = Redactor()
        twin._secrets, twin._pattern = set(self._secrets), self._pattern
        return twin

    def add(self, secrets: Iterable[str]) -> list[str]:
        """Returns those that were new."""
        new = [
            text for text in secrets if len(text) >= SHORTEST_SECRET and text.encode() not in self._secrets
        ]
        if new:
            self._secrets.update(text.encode() for text in new)
            longest_first = sorted(self._secrets, key=len, reverse=True)
            self._pattern = re.compile(b"|".join(map(re.escape, longest_first)))
        return new

    def _bytes(self, data: bytes) -> bytes:
        return self._pattern.sub(MASK.encode(), data) if self._pattern else data

    def text(self, text: str) -> str:
        return self._bytes(text.encode(errors="backslashreplace")).decode()

    def value(self, value: Any, name: object = None) -> Any:
        """A copy of plain data without its secrets, or what stands under sensitive keys."""
        if is_sensitive(name) and value is not None:
            return MASK
        if isinstance(value, Mapping):
            return {key: self.value(item, key) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [self.value(item) for item in value]
        return self.text(value) if isinstance(value, str) else value

    def feed(self, chunk: bytes) -> bytes:
        """The next part of a stream. An end that may be the start of a secret is held back."""
        data = self._bytes(self._held + chunk)
        held = max(
            (n for secret in self._secrets for n in range(1, len(secret)) if data.endswith(secret[:n])),
            default=0,
        )
        self._held = data[len(data) - held :]
        return data[: len(data) - held]

    def flush(self) -> bytes:
        held, self._held = self._held, b""
        return held
