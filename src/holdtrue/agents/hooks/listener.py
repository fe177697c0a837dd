"""The thread of `holdtrue mcp` that answers hooks. channel.py describes the exchange.

It reads through a session of its own, so a tool call that waits for the store's lock never holds up a hook.
Until a hook asks, it loads nothing: with several conversations open, only one server answers them all.
"""

from __future__ import annotations

import json
import os
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

from holdtrue.agents.hooks import channel

if TYPE_CHECKING:
    from holdtrue.core.session import Session

_PATIENCE_SECONDS = 1.0  # with a hook that connects and says nothing
_IDLE_SECONDS = 0.05  # without a request, before one more step of warming up
_LONGEST_REQUEST = 32_000_000


@contextmanager
def listening(home: str) -> Iterator[None]:
    """Answer hooks meanwhile. Where no socket can be made, they go by words. Enter it before other threads start."""
    name = f"{channel.PREFIX}{os.urandom(6).hex()}"
    try:
        listener = _bound(home, name) if channel.IS_AVAILABLE else None
    except OSError:
        listener = None
    if listener:
        threading.Thread(target=_Listener(home, listener).run, name="hooks", daemon=True).start()
    try:
        yield
    finally:
        channel.discard(home, name)


def _bound(home: str, name: str) -> socket.socket:
    folder = channel.folder(home)
    for made in (home, os.path.dirname(folder), folder):
        os.makedirs(made, 0o700, exist_ok=True)
    os.chmod(folder, 0o700)
    listener = socket.socket(socket.AF_UNIX)
    # Under its real name only once it listens, since a hook discards a socket that refuses it.
    channel.by_short_name(home, f".{name}", listener.bind)
    listener.listen(64)
    os.chmod(os.path.join(folder, f".{name}"), 0o600)
    os.rename(os.path.join(folder, f".{name}"), os.path.join(folder, name))
    return listener


class _Listener:
    def __init__(self, home: str, listener: socket.socket) -> None:
        self._home = home
        self._listener = listener
        self._session: Session | None = None

    def run(self) -> None:
        has_more_to_do = False
        while True:
            self._listener.settimeout(_IDLE_SECONDS if has_more_to_do else None)
            try:
                connection, _ = self._listener.accept()
            except TimeoutError:
                has_more_to_do = self._warm_up()
                continue
            with connection, suppress(OSError):
                self._serve(connection)
            has_more_to_do = True

    def _serve(self, connection: socket.socket) -> None:
        connection.settimeout(_PATIENCE_SECONDS)
        connection.sendall(channel.GREETING)
        with connection.makefile("rb") as incoming:
            request = incoming.read(_LONGEST_REQUEST)
        connection.sendall(json.dumps(self._answer(request)).encode())

    def _answer(self, request: bytes) -> dict[str, Any] | None:
        from holdtrue.agents.hooks.answering import answer

        try:
            return answer(self._opened(), json.loads(request), by_meaning=True)
        except Exception:  # noqa: BLE001 (the hook then does the work itself, and logs what goes wrong)
            return None

    def _warm_up(self) -> bool:
        """Do one short step of what a first request would wait for, and say whether any is left."""
        from holdtrue.core import tiers

        try:
            space = tiers.space(self._opened(), catch_up_seconds=_IDLE_SECONDS)
            return bool(space and space.pending)
        except Exception:  # noqa: BLE001 (`status` says what is wrong with the store)
            return False

    def _opened(self) -> Session:
        from holdtrue.core.session import Session

        self._session = self._session or Session.open(self._home, actor="hook", surface="hook")
        return self._session
