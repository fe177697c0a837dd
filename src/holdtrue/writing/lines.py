"""The two changes to lines that meet the gates: adding one, and making one a full memory."""

from dataclasses import replace

from holdtrue.content.lines import Lines, bury, opened, plan_add
from holdtrue.core.session import Session, operation
from holdtrue.model.errors import HoldtrueError
from holdtrue.writing.gates import neighbours
from holdtrue.writing.gates.neighbours import Models, on_the_subject
from holdtrue.writing.remember import plan_request
from holdtrue.writing.request import Request


@operation
def add(session: Session, text: str, *, visibility: str = "", dry_run: bool = False) -> Lines:
    """Add a fact as the newest line, and prune the oldest past `lines.max_lines`."""
    with session.writing(dry_run=dry_run) as plan:
        added = replace(plan_add(session, plan, text, visibility), dry_run=dry_run or None)
        view = session.view().of("memory", "line").only_here()
        close = on_the_subject(session, view, added.entries[0].text, Models.of(session), added.handle)
    similar = neighbours.similar(near for near in close if near.entry.record.text not in added.pruned)
    next_step = f"Is one of `similar` now out of date? If it is a line, supersede it by {added.handle}."
    return replace(added, similar=similar, next_step=next_step if similar else "")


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
