"""Asking a running `holdtrue mcp`, which has the models and the index warm. listener.py is the other end.

Each server listens on a socket in a folder of the home that only its user can open. It greets, reads one JSON request
to its end, and answers with one. A socket's name has the release, so a hook never talks to another release's server.
"""

import _socket  # the `socket` module adds 3 ms to every tool call
import json
import os
import time
from collections.abc import Callable

from holdtrue import __version__
from holdtrue.clients.common.hook import Fields
from holdtrue.model.home import state_path

PREFIX = f"3-{__version__}-"  # the protocol and the release
GREETING = b"\n"
IS_AVAILABLE = hasattr(_socket, "AF_UNIX")  # Python has no such sockets on Windows
_GREETING_SECONDS = 0.15  # after which a server counts as hung, if there is another to try
_SECONDS = 0.38  # for all servers together
_PATIENT_SECONDS = 1.5  # long enough for a server that has yet to load its model
_LONGEST_REPLY = 65_536


def folder(home: str) -> str:
    return state_path(home, "channel")


def ask(home: str, request: Fields, *, patiently: bool = False) -> Fields | None:
    """The first answer that a server gives in time."""
    deadline = time.monotonic() + (_PATIENT_SECONDS if patiently else _SECONDS)
    try:
        names = [name for name in os.listdir(folder(home)) if name.startswith(PREFIX)] if IS_AVAILABLE else []
    except OSError:
        return None
    for name in names:
        patience = _PATIENT_SECONDS if name == names[-1] else _GREETING_SECONDS
        try:
            if isinstance(reply := json.loads(_exchange(home, name, request, patience, deadline)), dict):
                return reply
        except ConnectionRefusedError:  # its server was killed
            discard(home, name)
        except (OSError, ValueError):
            continue
    return None


def by_short_name(home: str, name: str, use: Callable[[str], object]) -> None:
    """Bind or connect from inside the folder, since a socket's whole path may have only about 100 bytes."""
    back = os.open(".", os.O_RDONLY)
    try:
        os.chdir(folder(home))
        use(name)
    finally:
        os.fchdir(back)
        os.close(back)


def discard(home: str, name: str) -> None:
    try:  # noqa: SIM105 (contextlib is slow to import)
        os.unlink(os.path.join(folder(home), name))
    except OSError:
        pass


def _exchange(home: str, name: str, request: Fields, patience: float, deadline: float) -> bytes:
    connection = _socket.socket(_socket.AF_UNIX)

    def wait_at_most(seconds: float = _PATIENT_SECONDS) -> None:
        if (left := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        connection.settimeout(min(left, seconds))

    try:
        wait_at_most(patience)
        by_short_name(home, name, connection.connect)
        if connection.recv(1) != GREETING:
            return b""
        wait_at_most()
        connection.sendall(json.dumps(request).encode())
        connection.shutdown(_socket.SHUT_WR)
        reply = b""
        while len(reply) < _LONGEST_REPLY:
            wait_at_most()
            if not (piece := connection.recv(_LONGEST_REPLY)):
                break
            reply += piece
        return reply
    finally:
        connection.close()
