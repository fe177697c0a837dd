"""What an approval would collide with. The gates are loaded only here, when something is decided."""

from holdtrue.core.session import Session
from holdtrue.model.records import Record
from holdtrue.model.result import Candidate
from holdtrue.model.text import shorten
from holdtrue.writing.gates import neighbours
from holdtrue.writing.inbox.cards import Decision, Terms
from holdtrue.writing.request import EXCERPT


def stored(session: Session, record: Record, verdict: str, before: Record | None = None) -> tuple[Candidate, ...]:
    """Every memory that is a "conflict" with this one, or its "duplicate". `before` is its earlier revision."""
    if not record.text or not session.catalog.newest(session.view(), 1):  # as when a new clone is approved whole
        return ()
    found = neighbours.neighbours(session, record, {record.id}, before)
    matching = ((one.entry.record, one.verdict.reason) for one in found if one.verdict.kind == verdict)
    return tuple(Candidate(other.id, other.name, shorten(other.text, EXCERPT), why) for other, why in matching)


def unsettled(id: str, rivals: tuple[Candidate, ...], terms: Terms) -> Decision | None:
    """The refusal, if the user has yet to say what becomes of one of these. It lists them all."""
    were_shown = terms.rivals is None or all(rival.id in terms.rivals for rival in rivals)
    if were_shown and (terms.force or all(rival.id in terms.supersedes for rival in rivals)):
        return None
    next_step = (
        f"It still waits. Run `holdtrue review approve {id}` with `--supersedes ID` for each memory that it "
        "replaces, and `--force` to keep any others."
    )
    return Decision(id, "conflict", candidates=rivals, next_step=next_step)
