from mcp.types import ToolAnnotations

from holdtrue.mcp import agent
from holdtrue.model.result import compact

ANNOTATIONS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)


def remember(
    text: str,
    id: str = "",
    title: str = "",
    type: str = "",
    scope: str = "",
    visibility: str = "",
    project: str = "",
    tags: agent.Words = None,
    aliases: agent.Words = None,
    links: agent.Words = None,
    supersedes: agent.Words = None,
    crystallizes: agent.Words = None,
    review_after: str = "",
    expires_at: str = "",
    enforce: agent.Words = None,
    when: agent.Words = None,
    learned: bool = False,
    force: bool = False,
) -> str:
    """Save one memory when the user asks or approves: a decision with its why and how to apply it, a convention,
    a costly surprise; not what the code already says. Set learned for what you found out yourself. For long or
    uncertain text use admin propose_memories. id, or an existing title, revises. On duplicate, update that memory;
    put a conflict or possible contradiction to the user, then settle it with supersedes or force. type:
    preference|decision|fact|procedure|project|note. scope: user|project. visibility: private|project|team. Give
    review_after or expires_at (YYYY-MM-DD) for what will age. enforce: rules such as "deny command: git push
    --force" or "ask write: migrations/**", which wait for the user. when: give two or three cues for when it will
    matter, such as "adding a column", "command: kubectl edit", "error: too many clients", "path: db/**"."""
    from holdtrue.writing import remember as ops

    return compact(
        ops.remember(
            agent.session(),
            text,
            id=id,
            title=title,
            type=type,
            scope=scope,
            visibility=visibility,
            project=project,
            tags=tags,
            aliases=aliases,
            links=links,
            supersedes=supersedes,
            crystallizes=crystallizes,
            review_after=review_after,
            expires_at=expires_at,
            enforce=enforce,
            when=when,
            learned=learned,
            force=force,
        )
    )
