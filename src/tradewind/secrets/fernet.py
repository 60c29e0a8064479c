"""Encrypts what is stored, with the user's keys or with one made on first start."""

import os
import tempfile
from contextlib import suppress
from functools import cache

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from tradewind.config import airflow_home, conf
from tradewind.model.errors import AirflowConfigException, TradewindError


class WrongKey(TradewindError):
    pass


def _own_key() -> str:
    path = airflow_home() / "tradewind-fernet.key"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, buffering=0) as draft:
            draft.write(Fernet.generate_key())
            os.fsync(draft.fileno())
            # Of two first starts at once, one key wins, and both use it.
            with suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text()


@cache
def _fernet() -> MultiFernet:
    keys = conf.get("core", "fernet_key") or _own_key()
    try:
        return MultiFernet([Fernet(key.strip()) for key in keys.split(",")])
    except ValueError:
        raise AirflowConfigException("[core] fernet_key must be 32 bytes in URL-safe base64.") from None


def encrypt(text: str) -> str:
    return _fernet().encrypt(text.encode()).decode()


def decrypt(token: str, what: str) -> str:
    try:
        return _fernet().decrypt(token).decode()
    except InvalidToken:
        raise WrongKey(f"{what} was encrypted with a Fernet key other than [core] fernet_key.") from None
