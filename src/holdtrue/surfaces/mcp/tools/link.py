from mcp.types import ToolAnnotations

from holdtrue.model.result import compact
from holdtrue.surfaces.mcp import agent

ANNOTATIONS = ToolAnnotations(read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False)


def link(
    subject: str, target: str, rel: str = "", visibility: str = "", project: str = "", retract: bool = False
) -> str:
    """Record or retract a labelled edge between memories, each an id, title or ADR-n. It changes no status: to
    replace a memory use remember. rel: relates-to (default), supersedes, derived-from, contradicts, or your own;
    for governs, asks-for-a-person and refuses-a-write, target is a project path or glob, and the last two wait for
    the user."""
    from holdtrue.content import linking

    if retract:
        return compact(linking.unlink(agent.session(), subject, target, rel, project=project))
    return compact(linking.link(agent.session(), subject, target, rel, visibility=visibility, project=project))
