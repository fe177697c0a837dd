"""Learning which folder the client works in."""

from typing import Any

from mcp import types
from mcp.server.mcpserver import Context


async def learn(context: Context[None, Any]) -> types.InputRequiredResult | None:
    return None
