"""Making a line a full memory."""

from dataclasses import replace

from holdtrue.content.lines.opened import Lines, opened
from holdtrue.content.lines.tombstones import bury
from holdtrue.core.session import Session, operation
from holdtrue.model.errors import HoldtrueError
from holdtrue.writing.remember import plan_request
from holdtrue.writing.request import Request


@operation
def promote(session: Session, line: str, *, title: str | None = None, dry_run: bool = False) -> Lines:
    """Make a line a full memory, which then supersedes it."""
    session.require_user("promote a line")
    with opened(session, line, dry_run=dry_run) as file:
        handle = file.handle(line)
        if (text := file.text_of(handle)) is None:
            return file.report("promoted", handle=handle, removed=0, already_applied=True)
        scope = "project" if session.project else "user"
        request = Request.checked(text, title=title, scope=scope, visibility=file.tree.visibility, source=handle)
        saved = plan_request(session, file.plan, request)
        if saved.action == "conflict":
            raise HoldtrueError("conflict", f"It conflicts with memory {saved.id}.", "Settle that with `remember`.")
        return replace(bury(file, handle, "superseded", by=saved.id), action="promoted", memory=saved.id)
