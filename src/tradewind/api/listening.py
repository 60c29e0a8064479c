"""The server's socket, and the server as a companion process of the engine. Light to import."""

import logging
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tradewind.api import sign_in_methods, users
from tradewind.config import conf
from tradewind.model.errors import TradewindError
from tradewind.store.database import Store

log = logging.getLogger("tradewind.server")
_STOP_SECONDS = 5


def listen(host: str | None = None, port: int | None = None) -> socket.socket:
    sign_in_methods.check()
    host = host or conf.get("api", "host")
    port = conf.getint("api", "port") if port is None else port
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, OverflowError) as error:
        raise TradewindError(f"Cannot listen on {host}:{port}: {error}. Set [api] host and port.") from None
    # Accepted sockets inherit it. Otherwise a reply's body waits for the acknowledgement of its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def announce(store: Store, listener: socket.socket, is_secure: bool) -> None:
    if password := users.create_first_admin(store):
        where = users.first_password_path()
        print(f"Sign in as admin with the password {password}\nIt is kept in {where}", flush=True)
    host, port = listener.getsockname()[:2]
    scheme = "https" if is_secure else "http"
    print(f"Serving on {scheme}://{f'[{host}]' if ':' in host else host}:{port}", flush=True)


def _turn_away(listener: socket.socket) -> None:
    """Those who wait would otherwise hang, and keep starting a server that cannot start."""
    listener.setblocking(False)
    with suppress(OSError):
        while True:
            listener.accept()[0].close()


def _attend(store: Store, listener: socket.socket, stopped: socket.socket) -> None:
    announce(store, listener, bool(conf.get("api", "ssl_cert")))
    command = [sys.executable, "-P", "-m", "tradewind.api", str(listener.fileno())]
    while stopped not in select.select([listener, stopped], [], [])[0]:
        # It stops at the end of its input, which comes when we say so, and also when we are killed.
        server = subprocess.Popen(
            command, stdin=stopped.fileno(), pass_fds=[listener.fileno()], start_new_session=True
        )
        while server.poll() is None and not select.select([stopped], [], [], 1)[0]:
            pass
        if server.returncode:
            log.error("The server exited with code %d. The next request starts it again.", server.returncode)
            _turn_away(listener)
        try:
            server.wait(_STOP_SECONDS)
        except subprocess.TimeoutExpired:
            server.kill()
            server.wait()


@contextmanager
def companion(store: Store, listener: socket.socket) -> Iterator[None]:
    """Serves while the block runs. The process starts with the first connection, which waits for it:
    until then it takes neither memory nor time from the first tasks."""
    stop, stopped = socket.socketpair()
    attendant = threading.Thread(target=_attend, args=(store, listener, stopped), daemon=True)
    attendant.start()
    with listener, stopped:
        try:
            yield
        finally:
            stop.close()
            attendant.join()
