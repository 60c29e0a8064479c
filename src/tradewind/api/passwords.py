"""Checks passwords, and slows down those who guess."""

import hmac
import secrets
import threading
import time
from collections import OrderedDict

from argon2.exceptions import VerificationError

from tradewind.api.users import HASHER
from tradewind.model.errors import TradewindError
from tradewind.store import accounts
from tradewind.store.database import Store

_WINDOW_SECONDS = 60
_FAILURES_PER_NAME = 5
_FAILURES_PER_ADDRESS = 30


class NotSignedIn(TradewindError):
    pass


class Throttled(TradewindError):
    retry_after = _WINDOW_SECONDS


class Passwords:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._lock = threading.Lock()
        self._failures: OrderedDict[tuple[str, ...], tuple[float, int]] = OrderedDict()
        """When counting began, and the count; oldest first."""
        self._key = secrets.token_bytes(32)
        self._verified: dict[str, bytes] = {}
        """Basic sends the password with each request, and only the first should pay for argon2."""

    def check(self, username: str, password: str, address: str) -> accounts.User:
        with self._store.read() as db:
            user = accounts.find(db, username)
        limits = {(address,): _FAILURES_PER_ADDRESS, (address, username.lower()[:256]): _FAILURES_PER_NAME}
        # One at a time, so that guesses sent together are counted too, and argon2's memory is bounded.
        with self._lock:
            now = time.monotonic()
            while self._failures and next(iter(self._failures.values()))[0] < now - _WINDOW_SECONDS:
                self._failures.popitem(last=False)
            if any(self._failures.get(key, (now, 0))[1] >= limit for key, limit in limits.items()):
                raise Throttled("Too many failed sign-ins. Try again in a minute.")
            if self._matches(user.password_hash if user else None, password) and user and user.active:
                return user
            for key in limits:
                since, count = self._failures.get(key, (now, 0))
                self._failures[key] = since, count + 1
        raise NotSignedIn("Wrong username or password.")

    def _matches(self, hashed: str | None, password: str) -> bool:
        if hashed is None:
            # As slow as a wrong password, so that the time does not tell which users exist.
            HASHER.hash(password)
            return False
        proof = hmac.digest(self._key, password.encode(), "sha256")
        if not hmac.compare_digest(self._verified.get(hashed, b""), proof):
            try:
                HASHER.verify(hashed, password)
            except VerificationError:
                return False
            self._verified[hashed] = proof
        return True
