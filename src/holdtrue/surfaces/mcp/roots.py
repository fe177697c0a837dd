"""Learning which folder the client works in, and mending what real clients answer before the SDK refuses it.

Up to protocol 2025-11-25 an answer is the result of a request that we sent. Later it comes inside a repeated call.
"""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import anyio
from mcp import MCPError, types
from mcp.server import CallNext, HandlerResult, MCPMessage, SendNext, ServerRequestContext
from mcp.server.mcpserver import Context
from pydantic import ValidationError

from holdtrue.surfaces.mcp.agent import connection

_QUESTION = "holdtrue_roots"
_ASKS_IN_RESULTS = "2026-07-28"  # from this protocol on, a server asks by answering "input required"
_PATIENCE_SECONDS = 5
_FILE_URL = re.compile(r"file:(?://(?P<host>[^/]*))?(?P<path>/.*)", re.IGNORECASE)
_DRIVE = re.compile(r"/?([A-Za-z]:(?:[/\\].*)?)")


async def learn(context: Context[None, Any]) -> types.InputRequiredResult | None:
    """Note the client's first root. Returns the question to put to it, if that is how it must be asked."""
    capabilities = context.client_capabilities
    is_known = connection.folder is not None or os.environ.get("CLAUDE_PROJECT_DIR")
    if is_known or not (capabilities and capabilities.roots):
        return None
    answer: object = None
    if (context.protocol_version or "") < _ASKS_IN_RESULTS:
        with suppress(MCPError, ValidationError), anyio.move_on_after(_PATIENCE_SECONDS):
            answer = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    elif context.input_responses is None:
        return types.InputRequiredResult(input_requests={_QUESTION: types.ListRootsRequest()})
    else:
        answer = context.input_responses.get(_QUESTION)
    roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
    connection.folder = path_of(str(roots[0].uri)) if roots else ""
    return None


async def notice_changes(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    if ctx.method == "notifications/roots/list_changed":
        connection.folder = None
    return await call_next(ctx)


def path_of(root: str, *, windows: bool = os.name == "nt") -> str:
    """The path that a root names, or nothing if it is not a local one, like `vscode-remote://...`.

    On Windows, VS Code sends `file:///c%3A/work` and Cursor `/c:/work`.
    """
    url = _FILE_URL.fullmatch(root)
    path = unquote(url["path"], errors="surrogateescape") if url else root
    host = url["host"] if url and url["host"] and url["host"].lower() != "localhost" else ""
    if not windows:
        return path if path.startswith("/") and not host else ""
    if host:
        path = f"{host}{path}" if _DRIVE.fullmatch(host) else f"//{host}{path}"
    if drive := _DRIVE.fullmatch(path):
        return drive[1].replace("/", "\\")
    return path.replace("/", "\\") if path.startswith(("//", "\\\\")) else ""


async def mend_results(message: MCPMessage[Any], send: SendNext) -> Any:
    return _mended(await send(message))


async def mend_repeated_calls(ctx: ServerRequestContext[Any, Any], call_next: CallNext) -> HandlerResult:
    params = ctx.params or {}
    if isinstance(answers := params.get("inputResponses"), dict):
        mended = {question: _mended(answer) for question, answer in answers.items()}
        ctx = replace(ctx, params={**params, "inputResponses": mended})
    return await call_next(ctx)


def _mended(answer: Any) -> Any:
    match answer:
        case {"roots": list(listed)}:  # only folders on this machine, each as a well-formed file URL
            paths = [path_of(str(root.get("uri"))) for root in listed if isinstance(root, dict)]
            return {"roots": [{"uri": Path(path).absolute().as_uri()} for path in paths if os.path.isdir(path)]}
        case {"action": "accept"} if not answer.get("content"):  # a form accepted without being filled in
            return {"action": "decline"}
    return answer
