"""Giving the brief. A session-start hook waits for this, so it imports nothing of ranking."""

from collections.abc import Sequence

from holdtrue.guard import usage
from holdtrue.recall.brief_text import Brief, compose
from holdtrue.session import Session, operation

RETRIES = 3  # answers made, when the files that they rest on keep turning out to have been edited


@operation
def brief(session: Session, *, record: bool = True) -> Brief:
    """The brief. A hook passes `record=False`, and notes the delivery itself with what the client told it."""
    from holdtrue.inbox.review import for_brief  # late, since every recall imports this module

    view = session.refresh()
    waiting, backlog, notices = for_brief(session, view)
    if view.project and not session.project_tree:
        from holdtrue.recall.absent import on_the_main_branch

        notices += filter(None, [on_the_main_branch(view)])
    for _ in range(RETRIES):
        result, entries = compose(session.catalog, view, waiting, backlog, notices)
        if not session.recheck(entries):
            break
    if record:
        note_delivery(session, "brief", result.ids, len(result.brief), cut=result.left_out > 0)
    return result


def note_delivery(session: Session, event: str, ids: Sequence[str], chars: int, **details: object) -> None:
    if session.surface != "viewer":  # its search runs on every key, and reaches no agent
        project = session.project.name if session.project else ""
        details |= {"surface": session.surface, "project": project, "ids": ids, "tokens": (chars + 3) // 4}
        usage.record(str(session.home), event, **details)
