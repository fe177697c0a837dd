from mcp.types import ToolAnnotations

from holdtrue.mcp import agent
from holdtrue.model.result import compact

ANNOTATIONS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


def status() -> str:
    """Call first, or when another tool fails: whether memory is ready, the project, broken files, the tiers in
    use and the safe next action. It returns no memories; use recall for those."""
    from holdtrue.upkeep import status as ops

    return compact(ops.status(agent.session()))
