"""Changes that a person makes in a form. Each is refused if the memory is no longer what they saw."""

from dataclasses import replace

from holdtrue.checks import anchoring
from holdtrue.index.entry import Entry
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import as_list, fold
from holdtrue.session import Session, operation
from holdtrue.store.plan import Plan
from holdtrue.writing.history import Edited, OutdatedError
from holdtrue.writing.request import Request


def as_seen(session: Session, id: str, version: str) -> Entry:
    """The record, if its file still has the digest `version`. The caller holds the lock."""
    entry = session.require(id)
    if entry.digest != version:
        raise OutdatedError(
            "outdated",
            "This memory changed after you opened it, so nothing was saved.",
            "Look at it as it is now, then try again.",
        )
    return entry


@operation
def revise(session: Session, id: str, version: str, *, text: str, title: str, type: str, tags: str) -> Edited:
    """Set these fields. Unlike in `remember`, an empty title or list of tags clears it."""
    session.require_user("edit a memory in a form")
    request = Request.checked(text, title=title, type=type, tags=tags)
    with session.writing() as plan:
        return _plan_revision(session, plan, as_seen(session, id, version), request)


@operation
def merge(session: Session, kept: tuple[str, str], dropped: tuple[str, str], text: str) -> Edited:
    """Give one memory this text, and archive another with a pointer to it. Each is an id and a version."""
    session.require_user("merge memories")
    request = Request.checked(text)
    with session.writing() as plan:
        keeper, other = as_seen(session, *kept), as_seen(session, *dropped)
        if keeper.record.id == other.record.id or keeper.record.archived:
            raise HoldtrueError(
                "bad_successor", "A memory can be merged only into another, active one.", "Choose again."
            )
        session.require_changeable(plan, other)
        archived = other.record.archive(plan.now, keeper.record.id)
        plan.save(other.tree, archived, "merged", other.path)
        plan.enforce(archived)
        return _plan_revision(
            session, plan, keeper, replace(request, title=keeper.record.title, tags=keeper.record.tags)
        )


def _plan_revision(session: Session, plan: Plan, entry: Entry, request: Request) -> Edited:
    session.require_changeable(plan, entry)
    old, request = entry.record, request.redacted(plan.redactor(entry.tree))
    record = replace(
        old, text=request.text.strip("\n"), title=request.title, type=request.type or old.type, tags=request.tags
    )
    if record == old:
        return Edited(old.id, changed=False)
    former = old.title if fold(old.title) != fold(record.title) else ""  # links to it go on working
    record = replace(record, aliases=as_list((*old.aliases, former)), unreviewed=False, updated_at=plan.now)
    record = replace(record, anchors=anchoring.on_save(session, record, old))
    plan.save(entry.tree, record, "updated", entry.path)
    return Edited(old.id, True, plan.redacted)
