"""Who may read and decide an inbox item."""

from dataclasses import replace

from holdtrue.core.session import Session
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import shorten
from holdtrue.writing.inbox.choices import Terms
from holdtrue.writing.inbox.item import InboxItem
from holdtrue.writing.inbox.kinds.base import Waiting

_AGENT_TEXT = 400


def in_person(session: Session) -> bool:
    """An answer that an MCP client passes on is the user's word for a proposal, but not for rules or trust."""
    return session.actor == "user" and session.surface != "mcp"


def require_in_person(session: Session, waiting: Waiting) -> None:
    if (waiting.from_git or waiting.item.has_rules) and not in_person(session):
        why = "came through git" if waiting.from_git else "carries enforced rules"
        raise HoldtrueError(
            "user_only",
            f"Only the user can decide {waiting.id}, which {why}.",
            "Ask them to run `holdtrue review`, or to open the viewer.",
        )


def require_approvable(session: Session, waiting: Waiting, terms: Terms, acknowledge: bool) -> None:
    require_in_person(session, waiting)
    item = waiting.item
    if item.warning:
        session.require_user(f"approve {item.id}, which carries a warning")
    if item.origin and item.needs_care:
        session.require_user(f"approve {item.id}, whose words may be a stranger's")
    if terms.to_project:
        session.require_user(f"share {item.id}")
        session.tree("project")
        if not item.origin:
            raise HoldtrueError(
                "bad_destination", f"{item.id} is not a finding.", "Approve it, then use `set-visibility`."
            )
    if (terms.corrections and not item.correctable) or ("enforce" in terms.corrections and not item.rules):
        raise HoldtrueError("not_correctable", f"{item.id} takes no such correction.", "Approve it, then edit it.")
    if terms.to_lines and (item.has_rules or not waiting.proposed):
        raise HoldtrueError("bad_destination", f"{item.id} is not a plain proposal.", "Approve it without `--to`.")
    if terms.to_lines and item.warning and not acknowledge:
        raise HoldtrueError("unacknowledged", item.warning, "Read it; if it is safe, add `--acknowledge`.")


def for_an_agent(waiting: Waiting) -> InboxItem:
    """As much of a card as an agent needs to put it to the user."""
    if waiting.from_git:
        return InboxItem(id=waiting.id, kind=waiting.kind)
    item = waiting.item
    return InboxItem(
        id=item.id,
        kind=item.kind,
        reason=item.reason,
        title=item.title,
        text=shorten(item.text, _AGENT_TEXT),
        project=item.project,
        scope=item.scope,
        visibility=item.visibility,
        expires_at=item.expires_at,
        origin=item.origin,
        replaces=item.replaces,
        sides=tuple(replace(side, text=shorten(side.text, _AGENT_TEXT)) for side in item.sides),
        diff=shorten(item.diff, 2 * _AGENT_TEXT),
        rules=item.rules,
        rules_in_force=item.rules_in_force,
        warning=item.warning,
    )
