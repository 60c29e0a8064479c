"""An XCom that holds a secret. It is stored encrypted, shown masked, and tells its readers what to mask."""

from msgspec import Struct, json

_MARK = " "
"""No XCom's own JSON starts with it."""


class Sealed(Struct, frozen=True):
    value: str
    shown: str
    secrets: list[str]


def seal(sealed: Sealed) -> str:
    return _MARK + json.encode(sealed).decode()


def unseal(text: str) -> Sealed | None:
    return json.decode(text, type=Sealed) if text.startswith(_MARK) else None


def shown(text: str) -> str:
    sealed = unseal(text)
    return sealed.shown if sealed else text
