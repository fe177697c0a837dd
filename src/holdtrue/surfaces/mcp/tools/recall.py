from mcp.types import ToolAnnotations

from holdtrue.model.result import compact
from holdtrue.surfaces.mcp import agent

ANNOTATIONS = ToolAnnotations(read_only_hint=True, open_world_hint=False)


def recall(
    query: str = "",
    budget: str = "small",
    mode: str = "",
    as_of: str = "",
    memory_type: str = "",
    tags: agent.Words = None,
    id: str = "",
    full: bool = False,
    limit: int | None = None,
    spread: int | None = None,
    session: str = "",
    project: str = "",
) -> str:
    """Search what the user and team decided; to save, use `remember`. No query (or mode=brief) gives the brief: get it
    once, unless a hook gave it. Before reading widely or asking the user to repeat something, ask a plain question
    with budget=micro (or small, medium, large). An empty packet means nothing is on record. Verify weak, semantic-only
    and stale hits. `as_of` (YYYY-MM-DD) or "last month" in the query asks about the past. `id` fetches one memory
    whole; `full` gives whole bodies; `tags` must all match, and alone list the newest; `limit` gives the best N, weak
    ones too; spread=0 follows no links; recalls with one `session` prime each other. mode=conversations searches past
    conversations, if the user kept them. `project` is an absolute path."""
    from holdtrue.learning import handoff_note
    from holdtrue.retrieval.recall import recall as ops
    from holdtrue.retrieval.recall.brief_text import Brief

    result = ops.recall(
        agent.session(),
        query,
        budget=budget,
        mode=mode,
        as_of=as_of,
        memory_type=memory_type,
        tags=tags,
        id=id,
        full=full,
        limit=limit,
        spread=spread,
        session=session,
        project=project,
    )
    # A client without hooks gets its brief here, and so its handoff.
    if isinstance(result, Brief) and (note := handoff_note.take(agent.session().at(project), agent.CONVERSATION)):
        return compact({"handoff": note, **result.to_json()})
    return compact(result)
