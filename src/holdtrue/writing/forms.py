"""Changes that a person makes in a form. Each is refused if the memory is no longer what they saw."""

import csv
import re
from dataclasses import replace

from holdtrue.checks import anchoring
from holdtrue.content import linking
from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session, operation
from holdtrue.core.store.files import unix_lines
from holdtrue.core.store.plan import Plan
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, OutdatedError
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, one_line
from holdtrue.writing import disputes
from holdtrue.writing.history import Edited, edited
from holdtrue.writing.request import Request


def as_seen(session: Session, id: str, version: str) -> Entry:
    """The record, if its file still has the digest `version`. The caller holds the lock."""
    entry = lookup.require(session, id)
    if entry.digest != version:
        cause = "This memory changed after you opened it, so nothing was saved."
        raise OutdatedError("outdated", cause, "Look at it as it is now, then try again.")
    return entry


def fields_of(record: Record) -> dict[str, str]:
    """A record as a form shows it. Cues and rules take a line each."""
    return {
        "title": record.title,
        "type": record.type,
        "tags": ", ".join(
            '"{}"'.format(tag.replace('"', '""')) if re.search('[,"]| #', tag) else tag for tag in record.tags
        ),
        "text": unix_lines(record.text),
        "when": "\n".join(record.when),
        "enforce": "\n".join(record.enforce),
        "review_after": record.review_after[:10],
        "expires_at": record.expires_at[:10],
    }


@operation
def revise(session: Session, /, id: str, version: str, **typed: str) -> Edited:
    """Set any of the fields that `fields_of` gives. Unlike in `remember`, an empty one is cleared."""
    session.require_user("edit a memory in a form")
    with session.writing() as plan:
        entry = as_seen(session, id, version)
        shown = fields_of(entry.record)
        changed = {name: value for name, value in typed.items() if value != shown[name]}
        return plan_revision(session, plan, entry, _with_fields(entry.record, changed), "updated")


def plan_revision(session: Session, plan: Plan, entry: Entry, record: Record, action: str) -> Edited:
    """Save `record` as the next revision of `entry`, unless nothing differs."""
    lookup.require_changeable(session, plan, entry)
    old = entry.record
    if record == old and entry.trust == "trusted":
        return replace(edited(session, plan, old), changed=False)
    if record.text != old.text:
        record = disputes.end_all(session, plan, record, both_true=False)
    record = replace(linking.with_former_names(session, entry, record), unreviewed=False, updated_at=plan.now)
    record = anchoring.on_save(session, plan, record, old)
    rules_were_approved = plan.rules_in_force().get(old.id, {}).get("rules") == list(old.enforce)
    record = plan.save(entry.tree, record, action, entry.path).record
    if record.enforce != old.enforce or rules_were_approved:  # rules in force follow their memory's words and expiry
        plan.enforce(record)
    return edited(session, plan, record)


def checked_text(record: Record, text: str) -> str:
    """A page may be as long as its file. Only a memory has the limit of a text field."""
    if not text.strip():
        raise HoldtrueError("empty_text", "The text is empty.", "Type it, or archive the memory instead.")
    return (limits.check_text("text", text) if record.kind == "memory" else text).strip("\n")


def _with_fields(record: Record, typed: dict[str, str]) -> Record:
    if "text" in typed:
        record = replace(record, text=checked_text(record, typed.pop("text")))
    if "tags" in typed:
        record = replace(record, tags=limits.check_list("tags", parse_tags(typed.pop("tags"))))
    given = {name: value.splitlines() if name in ("when", "enforce") else value for name, value in typed.items()}
    checked = Request.checked(record.id, **given)
    changes = {name: getattr(checked, name) for name in typed if name != "type"}
    return replace(record, type=checked.type or record.type, **changes)


def parse_tags(typed: str) -> tuple[str, ...]:
    """Tags are parted by commas, or each has its #. Quotes keep one whole."""
    parted = re.sub(r'("[^"]*")|\s+(?=#)', lambda match: match[1] or ",", one_line(typed))
    cells = next(csv.reader([parted], skipinitialspace=True), [])
    return as_list(cell.strip().removeprefix("#") for cell in cells)
