"""Giving the brief. A session-start hook waits for this, so it imports nothing of ranking."""

from collections.abc import Callable

from holdtrue.core.session import Session, operation
from holdtrue.model.records import Record
from holdtrue.retrieval.recall.brief_text import Brief, compose, is_given_whole
from holdtrue.retrieval.recall.report import RETRIES, note_delivery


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
        result, entries = compose(choose(session, view, already_read), waiting, backlog, notices)
        if not session.library.recheck(entries):
            break
    return result, [e.record.id for e in entries if e.record.id in result.ids and is_given_whole(e.record)]
