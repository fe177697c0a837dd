"""Listening on loopback."""

import os
import socket
from contextlib import suppress

import uvicorn

from holdtrue.core.session import Folder, Session
from holdtrue.model.errors import HoldtrueError
from holdtrue.surfaces.web.app import application
from holdtrue.surfaces.web.security import ADDRESS, ViewerAccess

USUAL_PORT = 4653  # a steady port lets the browser keep the chosen theme


class Viewer:
    """Its `url` takes connections at once, and answers them while `run` runs."""

    def __init__(self, port: int | None = None, *, project: Folder | None = None) -> None:
        self._session = Session.open(project=project, surface="viewer")
        self._slow_session = Session.open(project=project, surface="viewer")
        self._socket = _listen(port)
        access = ViewerAccess(self._socket.getsockname()[1])
        self.url = access.url
        config = uvicorn.Config(
            application(self._session, self._slow_session, access),
            ws="none",
            lifespan="off",
            log_level="error" if os.environ.get("HOLDTRUE_DEBUG") else "critical",
            access_log=False,  # it would print the token and every query
            proxy_headers=False,
            server_header=False,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket, suppress(KeyboardInterrupt):
            self._server.run([self._socket])
        for session in (self._session, self._slow_session):
            with session.turn():  # after a second Ctrl+C, a handler may still be using it
                session.close()

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((ADDRESS, USUAL_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        raise HoldtrueError(
            "bad_port",
            f"Port {port} can't be used: {os.strerror(error.errno or 0)}.",
            "Give another with --port, or leave it out to get a free one.",
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each reply waits 40 ms for an ACK
    return listener
