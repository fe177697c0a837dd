"""Taking lines out of the file on purpose. Each leaves one tombstone in the sidecar."""

from holdtrue.content.lines.opened import Lines, OpenLines, opened
from holdtrue.content.lines.recency import put, require_confirmation
from holdtrue.core.session import Session, operation
from holdtrue.core.store.kinds.lines import handle_of
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import counted

# What becomes of a line when the capture that it came from is purged: its new state, if it leaves the file.
DISPOSITIONS = {
    "retain": "",
    "origin-unavailable": "",
    "revoke": "archived",
    "supersede": "superseded",
    "delete": "removed",
}


@operation
def archive(session: Session, line: str, *, reason: str = "", confirm: bool = False, dry_run: bool = False) -> Lines:
    """Take a fact out of the file, keeping its text in the tombstone."""
    return _retire(session, line, "archived", reason, "", confirm, dry_run)


@operation
def remove(session: Session, line: str, *, reason: str = "", confirm: bool = False, dry_run: bool = False) -> Lines:
    """Take a fact out of the file, keeping only its handle."""
    return _retire(session, line, "removed", reason, "", confirm, dry_run)


@operation
def supersede(
    session: Session, line: str, *, by: str, reason: str = "", confirm: bool = False, dry_run: bool = False
) -> Lines:
    """Replace a fact. `by` is a handle or other reference, or the new fact in words, which is then added."""
    if not by.strip():
        raise HoldtrueError("no_successor", "Nothing replaces the line.", "Give --by.")
    return _retire(session, line, "superseded", reason, by, confirm, dry_run)


def dispose(file: OpenLines, capture: str, disposition: str, by: str) -> tuple[str, ...]:
    """Apply a purged capture's disposition to the lines that came from it, and return their handles."""
    sources = [
        (h, s) for h, note in file.notes.items() for s in note.get("provenance", ()) if s.get("capture") == capture
    ]
    if sources and not disposition:
        cause = f"{counted(len(sources), 'line')} came from this capture."
        raise HoldtrueError(
            "no_disposition", cause, f"Say what becomes of them: --disposition {'|'.join(DISPOSITIONS)}."
        )
    if sources and disposition == "supersede" and not by:
        raise HoldtrueError("no_successor", "Nothing replaces the line.", "Give --by.")
    for handle, source in sources:
        source["disposition"] = disposition
        file.note(handle)
        if state := DISPOSITIONS[disposition]:
            bury(file, handle, state, reason=f"its capture was purged: {disposition}", by=by)
    return tuple(dict(sources))


def bury(file: OpenLines, handle: str, state: str, *, reason: str = "", by: str = "") -> Lines:
    text = file.text_of(handle)
    if text is None and file.notes[handle].get("state") == state:
        return file.report(state, handle=handle, removed=0, already_applied=True)
    if handle in (by.strip(), handle_of(by)):
        raise HoldtrueError("bad_successor", "A line can't replace itself.", "Name another one.")
    removed = file.drop(handle)
    if len(by.split()) > 1:
        by = handle_of(by) if file.text_of(handle_of(by)) else put(file, "added", [by]).handle
    disposition = {key: value for key, value in (("reason", reason), ("replacement", by)) if value}
    kept = None if state == "removed" else text or file.notes[handle].get("text", "")
    file.note(handle, state=state, text=kept, disposition=disposition or None)
    file.plan.log(f"line_{state}", handle)
    return file.report(state, handle=handle, removed=removed)


def _retire(session: Session, line: str, state: str, reason: str, by: str, confirm: bool, dry_run: bool) -> Lines:
    require_confirmation(confirm or dry_run)
    with opened(session, line, dry_run=dry_run) as file:
        return bury(file, file.handle(line), state, reason=reason, by=by)
