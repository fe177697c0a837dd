"""Everything that waits for a decision, gathered from the journal, the rulebook and the index."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import Result, compact
from holdtrue.model.text import digest
from holdtrue.session import Session
from holdtrue.sharing import quarantine
from holdtrue.sharing.quarantine import Held
from holdtrue.store import proposals, rulebook
from holdtrue.store.proposals import Proposal
from holdtrue.writing.history import diff
from holdtrue.writing.request import same_project

DECLINED = "declined_rules"  # the shelf of rule changes that the user turned down: id -> version
_ORIGINS = {
    "learned": "An agent found this out by itself.",
    "capture": "Captured from a conversation.",
    "rule": "An agent asks for these rules.",
}
_HELD = {
    "quarantined": ("quarantined", "It came through git, and is not used until it is approved."),
    "changed": ("changed", "It was changed through git. The approved text is served meanwhile."),
    "archived": ("changed", "It was archived through git, and has left recall."),
    "settings": ("settings", "These settings came through git, and don't apply until they are approved."),
}


@frozen(kw_only=True)
class Item(Result):
    """One thing in the inbox. `version` changes whenever what the user would be agreeing to does."""

    id: str
    kind: str  # proposal, rule, quarantined, changed, settings, unreviewed, note or due
    reason: str = ""
    title: str = ""
    text: str = ""
    type: str = ""
    project: str = ""
    at: str = ""
    replaces: tuple[str, ...] = ()
    diff: str = ""
    rules: tuple[str, ...] = ()  # what is in force once it is approved
    rules_in_force: tuple[str, ...] = ()
    warning: str = ""
    version: str = ""

    @property
    def has_rules(self) -> bool:
        return bool(self.rules or self.rules_in_force)


@frozen
class Waiting:
    """An item, and the thing that it stands for: None for rules whose record is gone."""

    item: Item
    subject: Proposal | Held | Entry | None
    here: bool = True  # whether it bears on the current project


def gather(session: Session, view: View, *, declined: bool = False) -> list[Waiting]:
    """Proposals, what came through git, rules, then what wants a second look. `declined` adds what was turned down."""
    book = rulebook.load(session.home)
    view = view.of("memory", "page", "edge").with_retired()
    entries = {entry.record.id: entry for entry in session.catalog.needing_attention(view)}
    found = [_proposed(session, view, book, proposal) for proposal in proposals.waiting(session.journal)]
    found += map(_held, quarantine.held(session, view, rejected=declined))
    found += [
        rule
        for rule in _rule_changes(session, view, book, entries)
        if declined or session.journal.get(DECLINED, rule.item.id) != rule.item.version
    ]
    found += filter(None, (_flagged(view, book, entry) for entry in entries.values()))
    once: dict[str, Waiting] = {}
    for waiting in found:
        once.setdefault(waiting.item.id, waiting)
    return list(once.values())


def _in_force(book: dict[str, Any], id: str) -> tuple[str, ...]:
    return tuple(book[id]["rules"]) if id in book else ()


def _proposed(session: Session, view: View, book: dict[str, Any], proposal: Proposal) -> Waiting:
    request = proposal.request
    names = filter(None, (request.get("id"), *request.get("supersedes", ())))
    touched = [entry.record for name in names if (entry := session.catalog.get(view, name))]
    in_force = tuple(rule for record in touched for rule in _in_force(book, record.id) or record.enforce)
    item = Item(
        id=proposal.id,
        kind="rule" if proposal.rules or in_force else "proposal",
        reason=_ORIGINS.get(proposal.origin, ""),
        title=request.get("title", ""),
        text=proposal.text,
        type=request.get("type", ""),
        project=proposal.label.rpartition("@")[0],
        at=proposal.at,
        replaces=tuple(record.id for record in touched),
        diff=diff(touched[0].text, proposal.text) if touched and proposal.text else "",
        rules=proposal.rules,
        rules_in_force=in_force,
        warning=proposal.warning,
        version=proposal.id,
    )
    here = not proposal.label or bool(view.project and view.project.owns(proposal.label))
    return Waiting(item, proposal, here)


def _held(held: Held) -> Waiting:
    kind, reason = _HELD[held.reason]
    item = Item(
        id=held.id,
        kind=kind,
        reason=reason,
        title=held.title,
        text=held.text,
        type=held.kind,
        project=held.tree.project.partition("@")[0],
        diff=held.diff,
        rules=held.rules,
        rules_in_force=held.rules_in_force,
        warning=held.warning,
        version=held.digest,
    )
    return Waiting(item, held)


def _rule_changes(session: Session, view: View, book: dict[str, Any], entries: dict[str, Entry]) -> Iterator[Waiting]:
    """Wherever the files and the rulebook disagree. The book holds until the user decides."""
    for id in dict.fromkeys([*(id for id, entry in entries.items() if entry.record.enforce), *book]):
        entry, in_force = entries.get(id) or session.catalog.get(view, id), _in_force(book, id)
        if entry is None:
            reason = "Its file is deleted, broken, not approved or on another branch. Approving releases its rules."
            item = Item(id=id, kind="rule", reason=reason, title=book[id]["title"], rules_in_force=in_force)
            here = not book[id]["project"] or bool(view.project and view.project.owns(f"@{book[id]['project']}"))
            yield Waiting(replace(item, version=digest(compact(in_force))), None, here)
        elif entry.trust == "trusted" and (reason := _rule_change(session, view, entry, book.get(id))):
            rules = () if view.state(entry) in ("archived", "expired") else entry.record.enforce
            version = digest(compact([rules, in_force, entry.record.project, entry.record.expires_at]))
            item = replace(_item(entry, "rule", reason), rules=rules, rules_in_force=in_force, version=version)
            if entry.record.kind == "edge" and (subject := session.catalog.get(view, entry.record.links[0])):
                item = replace(item, title=subject.record.name, text=subject.record.text)  # the rule's reason
            yield Waiting(item, entry, view.applies_here(entry))


def _rule_change(session: Session, view: View, entry: Entry, page: dict[str, Any] | None) -> str:
    record, state = entry.record, view.state(entry)
    if state in ("archived", "expired"):
        return f"It is {state}. Approving releases its rules." if page else ""
    if not page:
        return "Its rules are not in force until they are approved."
    if not record.enforce:
        return "Its rules were taken out of the file. Approving releases them."
    if record.expires_at[:10] != page.get("expires_at", ""):
        return "Its expiry date was changed in the file. The earlier one holds until this is approved."
    if set(record.enforce) != set(page["rules"]):
        return "Its rules were changed in the file. The earlier ones hold until this is approved."
    return (
        ""
        if same_project(session, Record(id="", project=f"@{page['project']}"), record)
        else "The file now names another project for its rules."
    )


def _flagged(view: View, book: dict[str, Any], entry: Entry) -> Waiting | None:
    record, state = entry.record, view.state(entry)
    if record.kind == "edge":
        return None
    if state == "unreviewed":
        item = _item(entry, "unreviewed", "An agent saved this by itself.")
    elif state == "review_due":
        item = _item(entry, "due", f"Its review was due on {record.review_after[:10]}.")
    elif state == "ready" and record.review_note:
        item = _item(entry, "note", "")
    else:
        return None
    item = replace(item, reason=f"{item.reason} {record.review_note}".strip())
    rules = _in_force(book, record.id)
    return Waiting(replace(item, rules=rules, rules_in_force=rules), entry, view.applies_here(entry))


def _item(entry: Entry, kind: str, reason: str) -> Item:
    record = entry.record
    return Item(
        id=record.id,
        kind=kind,
        reason=reason,
        title=record.name,
        text=record.text,
        type=record.type,
        project=record.project.partition("@")[0],
        at=record.updated_at,
        version=entry.digest,
    )
