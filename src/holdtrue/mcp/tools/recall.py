from mcp.types import ToolAnnotations

from holdtrue.mcp import agent
from holdtrue.model.result import compact
from holdtrue.ops import recall as ops

ANNOTATIONS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


async def recall(
    query: str = "",
    budget: str = "small",
    mode: str = "",
    memory_type: str = "",
    tags: agent.Words = None,
    id: str = "",
    full: bool = False,
    limit: int | None = None,
    project: str = "",
) -> str:
    """Search what the user and team decided. With no query: the brief; get it once unless a hook gave it."""
    return compact(
        ops.recall(
            agent.session(),
            query,
            budget=budget,
            mode=mode,
            memory_type=memory_type or None,
            tags=tags,
            id=id,
            full=full,
            limit=limit,
            project=project,
        )
    )
