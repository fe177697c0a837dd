"""Keeping an imported memory in step with its source, but never over an edit made here."""

from dataclasses import replace

from holdtrue.content.graph.edges import plan_retraction
from holdtrue.content.importing.intake.batch import Batch
from holdtrue.content.importing.items import Caveat, Draft
from holdtrue.core.index.entry import Entry
from holdtrue.core.store.imported import BUCKET, ImportOrigin, fingerprint
from holdtrue.core.store.kinds.edges import GOVERNS, Edge
from holdtrue.model.records import Record
from holdtrue.model.result import compact
from holdtrue.model.text import digest


def said(draft: Draft) -> str:
    """A digest of what the source says, less what changes when it is merely copied."""
    record = replace(draft.record, source="", date_captured="", updated_at="", archived_at="")
    return digest(compact([record.to_json(), draft.template]))[:16]


def origin_of(batch: Batch, draft: Draft, copy: Record, written: str) -> ImportOrigin:
    """The origin of a `copy` that says what the draft says. `written` is the digest of its file."""
    origin = ImportOrigin(said(draft), written, fingerprints=draft.fingerprints, text=fingerprint(copy.text))
    return relocated(batch, draft, origin)


def relocated(batch: Batch, draft: Draft, origin: ImportOrigin) -> ImportOrigin:
    """The origin, at the place where the draft was found."""
    origin, source = replace(origin, key=draft.key or draft.record.id), batch.source
    if not draft.file:
        return origin
    project = source.project.label if source.project and draft.file.is_relative_to(source.project.root) else ""
    return replace(
        origin, file=str(draft.file), imported=str(source.path), project=project, name=source.name(draft.file)
    )


def keep(batch: Batch, id: str, origin: ImportOrigin) -> None:
    if origin != BUCKET.get(batch.session.journal, id):
        BUCKET.put(batch.plan, id, origin)


def is_edited_here(entry: Entry, origin: ImportOrigin) -> bool:
    return origin.written != entry.digest or entry.trust != "trusted"


def archive(batch: Batch, entry: Entry, origin: ImportOrigin) -> None:
    """Archive a copy of what its source no longer has."""
    plan, record = batch.plan, entry.record
    if record.archived:
        return
    if is_edited_here(entry, origin):
        batch.tally.warnings.append(Caveat(record.source, f"It no longer has {record.id}, which was changed here."))
    elif record.id in plan.rules_in_force():
        reason = f"It no longer has {record.id}, whose rules hold until you run `holdtrue forget {record.id}`."
        batch.tally.warnings.append(Caveat(record.source, reason))
    else:
        saved = plan.save(entry.tree, record.archive(plan.now), "archived", entry.path)
        BUCKET.put(plan, record.id, replace(origin, written=saved.digest, dropped=True))
        batch.tally.counts["dropped"] += 1


def retract_dropped_paths(batch: Batch, old: Record, new: Record) -> None:
    """A glob that left a rule file takes its `governs` edge with it."""
    for cue in set(old.when) - set(new.when):
        edge = Edge(subject=old.id, rel=GOVERNS, target=cue.removeprefix("path: "), at=batch.plan.now)
        logged = batch.session.catalog.saying(
            batch.session.view().of("edge"), edge.version(batch.plan.home).record.text
        )
        plan_retraction(batch.session, batch.plan, [entry for entry in logged if not entry.record.supersedes])
