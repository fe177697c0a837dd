"""Mending what real clients answer to the server's questions, before the SDK refuses the whole answer.

Up to protocol 2025-11-25 an answer is the result of a request that we sent. Later it comes inside a repeated call.
"""

from dataclasses import replace
from typing import Any

from mcp.server import CallNext, HandlerResult, MCPMessage, SendNext, ServerRequestContext

from holdtrue.surfaces.mcp import roots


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
        case {"roots": list(listed)}:
            return {"roots": roots.usable(listed)}
        case {"action": "accept"} if not answer.get("content"):  # a form accepted without being filled in
            return {"action": "decline"}
    return answer
