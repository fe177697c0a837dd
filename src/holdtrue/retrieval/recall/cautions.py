"""What to say beside a memory that may not be right, such as a correction that waits for the user."""

from collections.abc import Iterator, Sequence

from holdtrue.checks.marking import marks
from holdtrue.checks.marks import Marks
from holdtrue.core.index import disputes
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Session
from holdtrue.core.store import imported, proposals, provenance, repairs
from holdtrue.english import injection
from holdtrue.model.result import Result
from holdtrue.model.text import fold, inert, one_line, shorten

WAITING = "change_waiting"
_TEXT = 400  # characters

_STATES = {"unreviewed": "unreviewed", "review_due": "due for review", "change_waiting": "a change to it waits"}
_DETAIL_CHARS, _CORRECTION_CHARS = 70, 200


class Correction(Result, kw_only=True):
    id: str  # in the inbox
    by: str  # agent or reader
    text: str = ""  # is left out where the words may be a stranger's
    outdated: bool | None = None  # it is held to be outdated, with no text to take its place


def waiting(session: Session, view: View, entries: Sequence[Entry]) -> dict[str, Correction]:
    """The latest for each of these memories that has one, by id."""
    live = {entry.record.id: entry for entry in entries if not entry.record.archived and entry.trust != "quarantined"}
    return dict((*_held_outdated(session, view, live), *_proposed(session, view, live), *_of_lines(session, live)))


def _of_lines(session: Session, live: dict[str, Entry]) -> Iterator[tuple[str, Correction]]:
    """For the parts of instruction files. Theirs wait for `stale --fix FILE`, and have no item in the inbox."""
    parts = [entry for entry in live.values() if entry.record.kind == "instruction"]
    for repair in repairs.OF_LINES.items(session.journal).values() if parts else ():
        if repair.line and repair.verdict != "still_true" and repair.place == repairs.place_of(parts[0].tree.root):
            correction = Correction(id="", by="reader", text=_short(repair.text), outdated=not repair.text or None)
            yield from ((part.record.id, correction) for part in parts if fold(repair.line) in fold(part.record.text))


def _held_outdated(session: Session, view: View, live: dict[str, Entry]) -> Iterator[tuple[str, Correction]]:
    for id in repairs.OUTDATED.items(session.journal).keys() & live.keys():
        if held := repairs.outdated(session.journal, live[id].record):
            successor = session.catalog.get(view, held.successor) if held.successor else None
            if successor:
                yield id, Correction(id=id, by="reader", text=_short(successor.record.text))
            elif not held.successor:
                yield id, Correction(id=id, by="reader", outdated=True)


def _proposed(session: Session, view: View, live: dict[str, Entry]) -> Iterator[tuple[str, Correction]]:
    for proposal in proposals.waiting(session.journal):
        revised, text = proposal.request.get("id"), proposal.text
        corrected = live.keys() & proposal.request.get("supersedes", ())
        if revised in live and text.strip() not in ("", live[revised].record.text.strip()):
            corrected.add(revised)
        if not corrected:
            continue
        if not text and (successor := session.catalog.get(view, revised or "")):
            text = successor.record.text
        origin = provenance.BUCKET.get(session.journal, proposal.id)
        is_strangers = proposal.warning or injection.warning(text) or (origin and origin.is_from_outside)
        is_from_here = not proposal.label or (view.project and view.project.sees(proposal.label))
        shown = _short(text) if is_from_here and not is_strangers else ""
        correction = Correction(id=proposal.id, by="reader" if origin else "agent", text=shown)
        yield from ((id, correction) for id in corrected)


def _short(text: str) -> str:
    return shorten(one_line(text), _TEXT)


def cautions(session: Session, view: View, entries: Sequence[Entry], *, patience: float = 0) -> dict[str, str]:
    """By id, for those that need one. `patience` is the seconds that code checks get beyond a recall's allowance."""
    checked = marks(session, entries, patience=patience)
    rivals = disputes.rivals(session.catalog, view, (entry.record.id for entry in entries))
    corrections = waiting(session, view, entries)
    found = {}
    for entry in entries:
        id = entry.record.id
        sources = imported.changed_source(session.journal, entry.record, session.project)
        notes = [
            f"in {_detail(entry.path)}" if entry.record.kind == "instruction" else "",
            _of_the_code(checked.get(id, Marks())),
            *(f"stale: its source {_detail(name)} has changed" for name in sources),
            *(f"disputed by [{rival.record.id}]" for rival in rivals.get(id, ())[:1]),
            _of_a_correction(corrections[id]) if id in corrections else _STATES.get(view.state(entry), ""),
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
    return "the reader holds it to be outdated" if correction.outdated else _STATES[WAITING]


def _detail(text: str) -> str:
    return shorten(one_line(text), _DETAIL_CHARS)
