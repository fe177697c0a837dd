from mcp.types import ToolAnnotations

from holdtrue.model.result import compact
from holdtrue.surfaces.mcp import agent

ANNOTATIONS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


def status() -> str:
    """Call first, or when another tool fails: whether memory is ready, the project, broken files, the tiers in
    use and the safe next action. It returns no memories; use recall for those."""
    from holdtrue.maintenance import health

    return compact(health.status(agent.session()))
