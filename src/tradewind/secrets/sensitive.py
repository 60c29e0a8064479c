"""Which names are sensitive, and which texts are therefore secrets."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache

from tradewind.config import conf

_WORDS = (
    "access_token",
    "api_key",
    "apikey",
    "authorization",
    "keyfile_dict",
    "passphrase",
    "passwd",
    "password",
    "private_key",
    "secret",
    "service_account",
    "token",
)


@cache
def _words() -> tuple[str, ...]:
    if not conf.getboolean("core", "hide_sensitive_var_conn_fields"):
        return ()
    more = (word.strip().lower() for word in conf.get("core", "sensitive_var_conn_names").split(","))
    return (*_WORDS, *filter(None, more))


def is_sensitive(name: object) -> bool:
    return isinstance(name, str) and any(word in name.lower() for word in _words())


def secrets_in(value: object, sensitive: bool = False) -> Iterator[str]:
    """All of a sensitive value; of any other, what stands under a sensitive key at any depth."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from secrets_in(item, sensitive or is_sensitive(key))
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            yield from secrets_in(item, sensitive)
    elif isinstance(value, str):
        if sensitive:
            yield value
        if value.lstrip().startswith(("{", "[")):
            with suppress(ValueError):
                yield from secrets_in(json.loads(value), sensitive)
    elif sensitive and value is not None and not isinstance(value, bool):
        yield str(value)


def secrets_at_start() -> set[str]:
    """The secrets that every process can see without asking."""
    found = set(conf.get("core", "fernet_key").split(","))
    for name, value in os.environ.items():
        if name.startswith(("AIRFLOW_VAR_", "AIRFLOW__")):
            found.update(secrets_in(value, is_sensitive(name.rpartition("__")[2])))
    return found - {""}
