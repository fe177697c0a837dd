"""The workspace as one web application, and listening for it."""

import logging
import os
import socket
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import cast

import uvicorn
from mcp.server.transport_security import TransportSecuritySettings
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp, Receive, Scope, Send

from holdtrue import __version__
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.sharing.workspace_wire import SERVICE, is_loopback, workspace_address
from holdtrue.workspace import operator
from holdtrue.workspace.opened import Workspace
from holdtrue.workspace.server import refusals
from holdtrue.workspace.server.auth import Auth, Signer, TokenRequired
from holdtrue.workspace.server.metrics import Metrics
from holdtrue.workspace.server.oauth import OAuth
from holdtrue.workspace.server.options import ServerOptions
from holdtrue.workspace.server.sync import SyncEndpoint
from holdtrue.workspace.server.team_tools import Tools
from holdtrue.workspace.server.viewer import TeamViewer
from holdtrue.workspace.storage.ledger import Commit

_IDLE_CONNECTION_SECONDS = 75  # longer than proxies usually keep theirs, so that they never reuse one that we close
_LAST_REQUESTS_SECONDS = 10
_KEEP_UP_SECONDS = 5


class Listening:
    """Its `url` is settled at once. It answers while `run` runs."""

    def __init__(self, workspace: Workspace, options: ServerOptions) -> None:
        self._workspace = workspace
        self._socket = _bind(options)
        host, port = self._socket.getsockname()[:2]
        self.url = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        try:
            public_url = workspace_address(options.public_url or self.url, insecure=True)
            app = application(workspace, replace(options, public_url=public_url))
            operator.revoke_again(workspace)
            workspace.warm_up()
        except BaseException:
            self._socket.close()
            raise
        config = uvicorn.Config(
            app,
            ws="none",
            lifespan="on",
            log_config=None,
            access_log=False,  # it would print every query
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_IDLE_CONNECTION_SECONDS,
            timeout_graceful_shutdown=_LAST_REQUESTS_SECONDS,
        )
        self._server = uvicorn.Server(config)
        self._socket.listen(config.backlog)

    def run(self) -> None:
        stopped = threading.Event()
        follower = threading.Thread(target=self._keep_up, args=(stopped,))
        follower.start()
        try:
            with self._socket, suppress(KeyboardInterrupt):
                self._server.run([self._socket])
        finally:
            stopped.set()
            follower.join()

    def stop(self) -> None:
        self._server.should_exit = True

    def _keep_up(self, stopped: threading.Event) -> None:
        while not stopped.wait(_KEEP_UP_SECONDS):
            with suppress(HoldtrueError):  # the next request will say what is wrong
                operator.revoke_again(self._workspace)
            self._workspace.keep_up()


def application(workspace: Workspace, options: ServerOptions) -> ASGIApp:
    auth, signer, metrics = Auth(workspace.members, options), Signer(workspace.ledger.secret), Metrics()
    tools, oauth = Tools(workspace, metrics), OAuth(auth, signer)
    # No MCP session is kept, so any process can take any request. `Auth` checks a request's origin.
    mcp = tools.streamable_http_app(
        stateless_http=True,
        json_response=True,
        max_request_body_size=options.size_limit,
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    routes: list[BaseRoute] = [
        Route("/mcp", TokenRequired(auth, _posts_only(mcp), refusals.as_json_rpc)),
        Route("/sync", TokenRequired(auth, SyncEndpoint(workspace, options.size_limit), refusals.as_json)),
        Route("/healthz", _health(workspace)),
        Route("/metrics", metrics.page),
        *oauth.routes(),
        Route("/.well-known/{rest:path}", lambda request: Response(status_code=404)),
        Route("/{page:path}", TeamViewer(workspace, auth, oauth, signer)),
    ]
    logging.getLogger("mcp").setLevel(logging.CRITICAL)  # it would quote what members send
    app = Starlette(routes=routes, lifespan=lambda app: tools.session_manager.run())
    app.add_exception_handler(HoldtrueError, lambda request, error: refusals.as_json(cast(HoldtrueError, error)))
    return metrics.measuring(app)


def _posts_only(mcp: ASGIApp) -> ASGIApp:
    """A GET would hold a stream open for each idle client, and we have nothing to send on one."""

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        refusal = Response(status_code=405, headers={"allow": "POST"})
        await (mcp if scope["method"] == "POST" else refusal)(scope, receive, send)

    return app


def _health(workspace: Workspace) -> Callable[[Request], Response]:
    def health(request: Request) -> Response:
        answer = {"service": SERVICE, "version": __version__, "ready": True}
        try:
            workspace.ledger.head_after(Commit())
        except HoldtrueError as error:
            return JSONResponse({**answer, "ready": False, **error.to_json()}, 503)
        return JSONResponse(answer)

    return health


def _bind(options: ServerOptions) -> socket.socket:
    if not is_loopback(options.host) and not options.insecure:
        cause = f"On {shown(options.host)}, tokens and memories would cross the network in plain HTTP."
        step = "Keep the server on loopback behind a TLS proxy, or add --insecure if that network is private."
        raise HoldtrueError("insecure", cause, step)
    listener = socket.socket(socket.AF_INET6 if ":" in options.host else socket.AF_INET)
    try:
        if os.name != "nt":  # there it would let two servers share the port
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # else each reply waits 40 ms for an ACK
        listener.bind((options.host, options.port))
    except OSError as error:
        listener.close()
        cause = f"Port {options.port} of {shown(options.host)} can't be used: {error.strerror}."
        raise HoldtrueError("bad_port", cause, "Give another with --host or --port.") from error
    return listener
