from mcp.types import ToolAnnotations

from holdtrue.model.result import compact
from holdtrue.surfaces.mcp import agent

ANNOTATIONS = ToolAnnotations(read_only_hint=False, destructive_hint=True, open_world_hint=False)


def ingest(
    sources: agent.Words = None, title: str = "", text: str = "", type: str = "", start: int = 1, project: str = ""
) -> str:
    """Use when files land in raw/. With no arguments: what is new or changed, and a plan of wiki pages to write.
    With sources (raw/ paths): the first one's text, from section start. With title, text and sources: saves a page
    citing them, or revises the one with that title. type: source|concept|entity. Pages summarise documents; for
    what the user decided use remember."""
    from holdtrue.content import documents
    from holdtrue.content.documents import save_page

    if title or text:
        return compact(save_page(agent.session(), title, text, sources, type=type, project=project))
    return compact(documents.ingest(agent.session(), sources, start=start, project=project))
