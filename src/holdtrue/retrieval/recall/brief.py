"""Giving the brief. A session-start hook waits for this, so it imports nothing of ranking."""

from collections.abc import Callable, Sequence

from holdtrue.core.session import Session, operation
from holdtrue.guard import usage
from holdtrue.model.records import Record
from holdtrue.retrieval.recall.brief_text import Brief, Contents, compose, is_given_whole

RETRIES = 3  # answers made, when the files that they rest on keep turning out to have been edited


@operation
def brief(session: Session, *, record: bool = True) -> Brief:
    """The brief. With `record=False` no receipt notes it."""
    result, _ = for_hook(session, lambda record: record.kind == "instruction")  # whoever asks may have loaded them
    if record:
        note_delivery(session, "brief", result.ids, len(result.brief), cut=result.left_out > 0, titles=result.titles)
    return result


@operation
def for_hook(session: Session, already_read: Callable[[Record], bool]) -> tuple[Brief, list[str]]:
    """The brief without what the agent has `already_read`, and the ids of the memories that it gives whole."""
    from holdtrue.retrieval.recall.shortlist import choose, is_on_main
    from holdtrue.writing.inbox.waiting import for_brief  # late, since every recall imports this module

    session = session.at(None)
    view = session.refresh()
    waiting, backlog, notices = for_brief(session, view)
    if view.project and not session.project_tree and not is_on_main(str(view.project.root)):
        from holdtrue.retrieval.recall.absent import on_the_main_branch

        notices += filter(None, [on_the_main_branch(view)])
    for _ in range(RETRIES):
        chosen, total = choose(session, view, already_read), session.catalog.count(view.only_here())
        result, entries = compose(Contents(chosen, total, waiting, backlog, notices))
        if not session.library.recheck(entries):
            break
    return result, [e.record.id for e in entries if e.record.id in result.ids and is_given_whole(e.record)]


def note_delivery(session: Session, event: str, ids: Sequence[str], chars: int, **details: object) -> None:
    if session.surface != "viewer":  # its search runs on every key, and reaches no agent
        project = session.project.name if session.project else ""
        details |= {"surface": session.surface, "project": project, "ids": ids, "tokens": (chars + 3) // 4}
        usage.record(str(session.home), event, **details)
        session.note_given(ids)
