"""Asking the user themselves, through the client, before an agent's `approve` takes effect."""

from typing import TYPE_CHECKING, Annotated, Any

from mcp.server.mcpserver import Context, Elicit, ElicitationResult, Resolve
from pydantic import BaseModel, Field

from holdtrue.model.text import as_list, inert
from holdtrue.surfaces.mcp import agent

if TYPE_CHECKING:
    from holdtrue.writing.inbox.cards import InboxItem


class Consent(BaseModel):
    approve: bool = Field(False, title="Approve")


def _ask(action: str, id: agent.Words, project: str, context: Context[None, Any]) -> Elicit[Consent] | None:
    from holdtrue.maintenance.consolidate import names_suggestion
    from holdtrue.writing.inbox import review

    forms = context.client_capabilities.elicitation if context.client_capabilities else None
    if agent.remote.get() or not forms or (forms.url is not None and forms.form is None):
        return None
    if action.strip().lower() != "approve" or not as_list(id) or names_suggestion(id):
        return None
    items = review.look_up(agent.session().at(project), id)
    return Elicit(inert("\n\n".join(["Holdtrue: approve this?", *map(_described, items)])), Consent)


def _described(item: "InboxItem") -> str:
    replaces = f"It replaces {', '.join(item.replaces)}." if item.replaces else ""
    return "\n".join(
        filter(None, (item.warning, item.reason, item.reach, replaces, item.title, item.diff or item.text))
    )


Answer = Annotated[ElicitationResult[Consent], Resolve(_ask)]


def given(answer: ElicitationResult[Consent]) -> bool | None:
    """What the user said, or None if the client has no way to ask them."""
    if answer.action != "accept":
        return False
    return answer.data.approve if isinstance(answer.data, Consent) else None
