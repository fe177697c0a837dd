"""Carrying out a write that has passed the gates."""

from collections.abc import Sequence
from dataclasses import replace

from holdtrue.checks.memory_checks import anchors_for
from holdtrue.graph.edges import plan_edge
from holdtrue.index.entry import Entry
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, shorten
from holdtrue.session import Session
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree
from holdtrue.writing.gates import candidates
from holdtrue.writing.gates.candidates import Neighbour
from holdtrue.writing.replies import EXCERPT, Remembered

DERIVED_FROM = "derived-from"


@frozen
class Write:
    """A memory as it will be saved, and the stored ones that this touches."""

    tree: Tree
    record: Record
    revised: Entry | None
    retired: tuple[Entry, ...]
    sources: tuple[Entry, ...]  # what it crystallizes
    sets_rules: bool
    consolidates: bool = False

    @property
    def touched(self) -> tuple[Entry, ...]:
        return (self.revised, *self.retired) if self.revised else self.retired


def save(session: Session, plan: Plan, write: Write, nearby: Sequence[Neighbour]) -> Remembered:
    record = write.record
    doubts = candidates.possible_contradictions(session, record, nearby)
    note = ", ".join(f"{doubt.name} ({doubt.probability:.2f})" for doubt in doubts)
    record = replace(
        record,
        anchors=_anchors(session, record),
        supersedes=as_list((*record.supersedes, *(entry.record.id for entry in write.retired))),
        review_note=f"It may contradict {note}." if doubts else record.review_note,
    )
    action = "updated" if write.revised else "consolidated" if write.consolidates else "created"
    record = plan.save(write.tree, record, action, write.revised.path if write.revised else "").record
    if write.sets_rules:
        plan.enforce(record)
    for entry in write.retired:
        supersede(plan, entry, record.id, "auto-consolidated" if write.consolidates else "superseded")
    for entry in write.sources:
        plan_edge(session, plan, record.id, entry.record.id, DERIVED_FROM, write.tree.visibility)
    return Remembered(
        action=action,
        id=record.id,
        title=record.name,
        type=record.type,
        scope=record.scope,
        visibility=write.tree.visibility,
        unreviewed=record.unreviewed or None,
        replaced=shorten(write.revised.record.text, EXCERPT) if write.revised else "",
        supersedes=tuple(entry.record.id for entry in write.retired),
        crystallizes=tuple(entry.record.id for entry in write.sources),
        anchors=tuple(anchor.partition(" @")[0] for anchor in record.anchors),
        redacted=plan.redacted,
        possible_contradictions=doubts,
        similar=candidates.listed(nearby, "conflict", "duplicate", "extends", "similar")[:3],
        next_step="Saved. Ask the user whether both hold." if doubts else _next_step(write),
    )


def supersede(plan: Plan, entry: Entry, successor: str, action: str) -> None:
    archived = entry.record.archive(plan.now, successor)
    plan.save(entry.tree, archived, action, entry.path)
    plan.enforce(archived)


def absorbing(record: Record, other: Record) -> Record:
    """A memory that replaces its duplicate answers to that one's names too, and keeps its links."""
    title = other.title if record.title not in ("", other.title) else ""
    return replace(
        record,
        title=record.title or other.title,
        tags=as_list((*record.tags, *other.tags)),
        aliases=as_list((*record.aliases, *other.aliases, title)),
        when=as_list((*record.when, *other.when)),
        links=as_list(link for link in (*record.links, *other.links) if link not in (record.id, other.id)),
    )


def _anchors(session: Session, record: Record) -> tuple[str, ...]:
    """Taken afresh, unless the memory is about another project than the one whose code is at hand."""
    if record.project and not (session.project and session.project.owns(record.project)):
        project = session.projects.named(record.project)
        if not (project and project.root.is_dir()):
            return record.anchors
        session = session.at(project.root)
    return anchors_for(session, record.text)


def _next_step(write: Write) -> str:
    if write.consolidates:
        return f"It replaced a near-duplicate. `holdtrue review restore {write.retired[0].record.id}` brings that back."
    return f"It is still archived. `review restore {write.record.id}` brings it back." if write.record.archived else ""
