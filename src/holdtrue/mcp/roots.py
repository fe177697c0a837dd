"""Learning which folder the client works in, from its roots. It is asked once for each connection."""

import os
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

import anyio
from mcp import MCPError, types
from mcp.server.mcpserver import Context

from holdtrue.mcp.agent import connection

_QUESTION = "holdtrue_roots"
_ASKS_IN_RESULTS = "2026-07-28"  # from this protocol on, a server asks by answering "input required"
_PATIENCE_SECONDS = 5


async def learn(context: Context[None, Any]) -> types.InputRequiredResult | None:
    """Note the client's first root. Returns the question to put to it, if that is how it must be asked."""
    capabilities = context.client_capabilities
    if connection.folder is not None or not (capabilities and capabilities.roots):
        return None
    if os.environ.get("CLAUDE_PROJECT_DIR"):
        return None
    answer: object = None
    if (context.protocol_version or "") < _ASKS_IN_RESULTS:
        with suppress(MCPError), anyio.move_on_after(_PATIENCE_SECONDS):
            answer = await context.session.send_request(types.ListRootsRequest(), types.ListRootsResult)
    elif context.input_responses is None:
        return types.InputRequiredResult(input_requests={_QUESTION: types.ListRootsRequest()})
    else:
        answer = context.input_responses.get(_QUESTION)
    roots = answer.roots if isinstance(answer, types.ListRootsResult) else []
    connection.folder = next(filter(os.path.isdir, (_folder(str(root.uri)) for root in roots)), "")
    return None


def _folder(uri: str) -> str:
    from urllib.request import url2pathname

    return url2pathname(urlsplit(uri).path)
