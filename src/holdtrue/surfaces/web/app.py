"""The viewer: its routes behind the gate, listening on loopback."""

import os
import socket
from contextlib import suppress
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles

from holdtrue.content.pages.render import environment
from holdtrue.core.session import Folder, Session
from holdtrue.model.errors import HoldtrueError
from holdtrue.surfaces.web.routes import browse, editing, inbox, memory, new, stale
from holdtrue.surfaces.web.security import ADDRESS, Gate, ViewerAccess
from holdtrue.surfaces.web.visit import Site, not_found

TEMPLATES = Path(__file__).parent / "templates"
USUAL_PORT = 4653  # a steady port lets the browser keep the chosen theme


def routes() -> list[BaseRoute]:
    """Every page. A workspace serves them too."""
    static = StaticFiles(packages=[("holdtrue.surfaces.web", "static"), ("holdtrue.content.pages", "static")])
    parts = (browse, new, memory, editing, inbox, stale)
    return [Mount("/static", static), *(route for part in parts for route in part.routes), not_found]


class Viewer:
    """Its `url` takes connections at once, and answers them while `run` runs."""

    def __init__(self, port: int | None = None, *, project: Folder | None = None) -> None:
        self._sessions = [Session.open(project=project, surface="viewer") for _ in ("usual", "slow")]
        self._socket = _listen(port)
        access = ViewerAccess(self._socket.getsockname()[1])
        self.url = access.url
        app, (usual, slow) = Starlette(routes=routes()), self._sessions
        app.state.site = Site(usual, access.root, environment(TEMPLATES))
        app.state.slow_site = Site(slow, access.root, environment(TEMPLATES), app.state.site.steps)
        config = uvicorn.Config(
            Gate(app, access),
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
        for session in self._sessions:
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
        cause = f"Port {port} can't be used: {os.strerror(error.errno or 0)}."
        raise HoldtrueError(
            "bad_port", cause, "Give another with --port, or leave it out to get a free one."
        ) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each reply waits 40 ms for an ACK
    return listener
