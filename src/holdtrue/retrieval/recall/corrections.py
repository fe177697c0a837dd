"""Corrections that wait for the user. Until then the old text is served with the new one beside it."""

from collections.abc import Iterator, Sequence

from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import line_repairs, outdated, proposals, provenance
from holdtrue.english import injection
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.model.text import fold, one_line, shorten

WAITING = "change_waiting"
_TEXT = 400  # characters


@frozen(kw_only=True)
class Correction(Result):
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
    repairs = line_repairs.BUCKET.items(session.journal).values() if parts else ()
    for repair in (each for each in repairs if each.line and each.place == line_repairs.place_of(parts[0].tree.root)):
        for part in (each.record for each in parts if fold(repair.line) in fold(each.record.text)):
            if repair.verdict != "still_true":
                yield (
                    part.id,
                    Correction(id="", by="reader", text=_short(repair.text), outdated=not repair.text or None),
                )


def _held_outdated(session: Session, view: View, live: dict[str, Entry]) -> Iterator[tuple[str, Correction]]:
    for id in outdated.BUCKET.items(session.journal).keys() & live.keys():
        if held := outdated.of(session.journal, live[id].record):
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
        yield from (
            (id, Correction(id=proposal.id, by="reader" if origin else "agent", text=shown)) for id in corrected
        )


def _short(text: str) -> str:
    return shorten(one_line(text), _TEXT)
