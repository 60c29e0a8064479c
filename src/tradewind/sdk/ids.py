"""What the ids of DAGs, groups and tasks may be."""

import re
from collections.abc import Container

from tradewind.sdk.exceptions import AirflowException

ID_LEN = 250
_KEY = re.compile(r"[\w.-]+")
_GROUP_KEY = re.compile(r"[\w-]+")
_NUMBERED = re.compile(r"__\d+$")


class InvalidId(AirflowException, ValueError):
    pass


def _validate(key: object, pattern: re.Pattern[str], max_length: int, allowed: str) -> None:
    if not isinstance(key, str):
        raise TypeError(f"An id is a string, not {key!r}.")
    if len(key) > max_length:
        raise InvalidId(f"The id {key!r} is longer than {max_length} characters.")
    if not pattern.fullmatch(key):
        raise InvalidId(f"The id {key!r} may hold only letters, digits, {allowed}.")


def validate_key(k: str, max_length: int = ID_LEN) -> None:
    _validate(k, _KEY, max_length, "dashes, dots and underscores")


def validate_group_key(k: str, max_length: int = 200) -> None:
    _validate(k, _GROUP_KEY, max_length, "dashes and underscores")


def numbered(name: str, prefix: str, taken: Container[str], last_numbers: dict[str, int]) -> str:
    """`name`, or `name__1` and so on if it is taken. `last_numbers` keeps many calls quick."""
    if prefix + name not in taken:
        return name
    stem = _NUMBERED.sub("", name)
    number = last_numbers.get(prefix + stem, 0) + 1
    while f"{prefix}{stem}__{number}" in taken:
        number += 1
    last_numbers[prefix + stem] = number
    return f"{stem}__{number}"
