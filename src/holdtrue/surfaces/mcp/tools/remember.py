from typing import Unpack

from mcp.types import ToolAnnotations

from holdtrue.model.result import compact
from holdtrue.surfaces.mcp import agent
from holdtrue.writing.request import Options, spelt_out

ANNOTATIONS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)


@spelt_out(text=(str, ""), words=agent.Words)
def remember(text: str, *, project: str = "", **options: Unpack[Options]) -> str:
    """Save one memory when the user asks or approves: a decision with its why and how to apply it, a convention, a
    costly surprise; not what the code already says. Set learned for what you found out yourself. For long or
    uncertain text use admin propose_memories. id (text may be empty), or an existing title, revises. On duplicate,
    update that memory; put a conflict or possible contradiction to the user, then settle it with supersedes or force.
    Supersede what in similar is now out of date. when: two or three cues for when it will matter, such as "adding a
    column", "command: kubectl edit", "error: too many clients", "path: db/**". evidence: the few lines that
    make it true, such as "src/net.py:14-30"; it is flagged when they change. type:
    preference|decision|fact|procedure|project|note. scope: user|project. visibility: private|project|team. Give
    review_after or expires_at (YYYY-MM-DD) for what will age. enforce: rules such as "deny command: git push --force"
    or "ask write: migrations/**", which wait for the user."""
    from holdtrue.writing import remember as ops

    with agent.indexing_after_the_reply():
        return compact(ops.remember(agent.session(), text, project=project, **options))
