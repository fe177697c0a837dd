"""What to say beside a memory that is shown unasked, in the brief or in a reminder, when it may not be right."""

from collections.abc import Sequence

from holdtrue.checks.marks import Marks
from holdtrue.checks.memory_checks import marks
from holdtrue.core.index import disputes
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import imported
from holdtrue.model.text import inert, one_line, shorten
from holdtrue.retrieval.recall import corrections
from holdtrue.retrieval.recall.corrections import Correction

_STATES = {"unreviewed": "unreviewed", "review_due": "due for review", "change_waiting": "a change to it waits"}
_DETAIL_CHARS, _CORRECTION_CHARS = 70, 200


def cautions(session: Session, view: View, entries: Sequence[Entry], *, patience: float = 0) -> dict[str, str]:
    """By id, for those that need one. `patience` is the seconds that code checks get beyond a recall's allowance."""
    checked = marks(session, entries, patience=patience)
    rivals = disputes.rivals(session.catalog, view, (entry.record.id for entry in entries))
    waiting = corrections.waiting(session, view, entries)
    found = {}
    for entry in entries:
        id = entry.record.id
        sources = imported.changed_source(session.journal, entry.record, session.project)
        notes = [
            f"in {_detail(entry.path)}" if entry.record.kind == "instruction" else "",
            _of_the_code(checked.get(id, Marks())),
            *(f"stale: its source {_detail(name)} has changed" for name in sources),
            *(f"disputed by [{rival.record.id}]" for rival in rivals.get(id, ())[:1]),
            _of_a_correction(waiting[id]) if id in waiting else _STATES.get(view.state(entry), ""),
            f"from {_detail(entry.record.source)}" if entry.record.unreviewed and entry.record.source else "",
        ]
        if any(notes):
            found[id] = "; ".join(filter(None, notes))
    return found


def _of_the_code(mark: Marks) -> str:
    if mark.is_stale:
        first = next((f"{gone.symbol or gone.path} was {gone.reason}" for gone in mark.stale_paths), None)
        return f"stale, the code has changed: {_detail(first or mark.changed[0])}"
    if mark.other_branch:
        return f"true only on branch {_detail(mark.other_branch[0].branch)}"
    return "unchecked against the code" if mark.unfinished else ""


def _of_a_correction(correction: Correction) -> str:
    if correction.text:
        return f"a correction waits for the user: {inert(shorten(correction.text, _CORRECTION_CHARS))}"
    return "the reader holds it to be outdated" if correction.outdated else _STATES[corrections.WAITING]


def _detail(text: str) -> str:
    return shorten(one_line(text), _DETAIL_CHARS)
