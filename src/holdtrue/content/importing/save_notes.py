"""Importing memories and pages: once each, with their history, in step with their source, never over an edit."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from holdtrue.content.importing.drafts import Caveat, Draft, Skipped
from holdtrue.content.importing.intake import Intake, check_size, checked_path
from holdtrue.content.linking import plan_retraction
from holdtrue.core.index import private_parts
from holdtrue.core.index.view import Entry
from holdtrue.core.store import markdown
from holdtrue.core.store.edges import GOVERNS, Edge
from holdtrue.core.store.imported import BUCKET, ImportOrigin, fingerprint
from holdtrue.core.store.kinds import reader_for
from holdtrue.core.store.trees import Tree, Version
from holdtrue.english.memory_types import guess_type
from holdtrue.english.personal import is_personal
from holdtrue.guard.rules import parse_rule
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import TYPE_ALIASES, TYPES, Record
from holdtrue.model.result import compact
from holdtrue.model.text import as_list, digest, fold


def save(intake: Intake, draft: Draft) -> None:
    id = draft.record.id
    if id in intake.placed:
        intake.skipped.append(Skipped(draft.origin, f"It repeats an earlier record, {id}."))
        return
    tree, record = _placed(intake, draft)
    if entry := intake.session.catalog.get(intake.view, id):
        intake.placed[id] = entry.tree
        _update(intake, draft, entry, record)
        return
    record = intake.plan.redactor(tree).record(record)
    is_readable = draft.path and reader_for(checked_path(draft.path, markdown.FOLDERS[record.kind]))
    path = draft.path if is_readable and intake.plan.read(tree, draft.path) is None else markdown.file_name(record)
    earlier = list(_history(intake, tree, path, record, draft))
    version = _version(tree, path, record, draft.template)
    at = draft.revised_at or (max(record.updated_at, record.archived_at) if earlier else record.date_captured)
    past = draft.private_past
    for then, content in past.revisions if past else ():
        private = markdown.version(intake.plan.home, path, content)
        intake.plan.approve(intake.plan.home, path, replace(private, record=record), then)
    _write(intake, draft, tree, path, [*earlier, (at, version)])
    if past:
        private_parts.WITHHELD.put(intake.plan, id, past.withheld)
    intake.placed[id] = tree
    intake.count("imported", tree)
    intake.counts["archived"] += record.archived


def stored_twin(intake: Intake, draft: Draft, taken: set[str]) -> str:
    """The id of a record that says this already, as when two rule files agree or a folder was copied."""
    with suppress(HoldtrueError):  # reported when it is saved
        tree, record = _placed(intake, draft)
        for entry in intake.session.catalog.saying(intake.view, intake.plan.redactor(tree)(record.text)):
            stored = entry.record
            same_file = not record.title or posixpath.basename(stored.source) == posixpath.basename(record.source)
            same_use = (stored.title, stored.project) == (record.title, record.project)
            if same_file and same_use and set(record.when) <= set(stored.when) and stored.id not in taken:
                return stored.id
    return ""


def _placed(intake: Intake, draft: Draft) -> tuple[Tree, Record]:
    """The record with the defaults that `remember` would give it."""
    record = draft.record
    type, implied = TYPE_ALIASES.get(record.type, (record.type, ""))
    if record.kind == "memory" and type not in TYPES:
        type = "note" if type else guess_type(record.text)
        if type == "preference" and record.thread:  # a speaker's taste, which must not become the user's standing one
            type = "fact"
    tagged = (tag[5:] for tag in record.tags if tag.lower().startswith("proj:"))
    label = record.project or next((name for name in tagged if name and intake.project_named(name)), "")
    scope = record.scope or ("project" if label else implied) or ("user" if type == "preference" else "project")
    is_own_affair = not intake.source.project and is_personal(record.text)  # a repository's files are shared already
    visibility = record.visibility or ("private" if is_own_affair else "")
    place = intake.place(scope, label, visibility, draft.team)
    captured = record.date_captured or record.updated_at or intake.plan.now
    updated = record.updated_at or captured
    return place.tree, replace(
        record,
        type=type,
        scope="project" if place.project else "user",
        project=place.project,
        visibility=place.tree.visibility,
        date_captured=captured,
        updated_at=updated,
        archived_at=record.archived_at or (updated if record.archived and not draft.revised_at else ""),
        enforce=tuple("{} {}: {}".format(*parse_rule(rule)) for rule in record.enforce),
    )


def _update(intake: Intake, draft: Draft, entry: Entry, record: Record) -> None:
    """Follow a source that has changed, unless the memory was changed here too."""
    stored = entry.record
    origin = BUCKET.get(intake.session.journal, stored.id)
    kept = {name: getattr(stored, name) for name in ("scope", "project", "visibility", "date_captured", "updated_at")}
    aliases = as_list((*record.aliases, *stored.aliases, stored.title if stored.title != record.title else ""))
    record = intake.plan.redactor(entry.tree).record(replace(record, aliases=aliases, **kept))
    if record == stored and not (origin and origin.key):  # imported by a teammate, or by an earlier release
        origin = _origin_of(draft, stored, origin.written if origin else entry.digest)
    if draft.is_twin or (fold(record.text) == fold(stored.text) and not origin):
        intake.counts["unchanged"] += 1
    elif origin and origin.said == _said(draft) and not origin.dropped:
        intake.counts["unchanged"] += 1
        _follow_a_rename(intake, draft, entry, origin)
    elif not origin or _is_edited_here(entry, origin) or stored.kind != record.kind:
        intake.skipped.append(
            Skipped(draft.origin, f"It differs from {stored.id}, which was changed here and is kept.")
        )
        if origin:
            _note_origin(intake, draft, stored.id, origin)
    else:
        version = _version(entry.tree, entry.path, replace(record, updated_at=intake.plan.now), draft.template)
        _write(intake, draft, entry.tree, entry.path, [(intake.plan.now, version)])
        _retract_dropped_paths(intake, stored, record)
        intake.count("updated", entry.tree)


def _follow_a_rename(intake: Intake, draft: Draft, entry: Entry, origin: ImportOrigin) -> None:
    """The source says what it said. If it does so under another name, the copy takes that as its `source`."""
    stored, written = entry.record, origin.written
    is_renamed = draft.file and origin.key != draft.key and stored.source != draft.record.source
    if is_renamed and not _is_edited_here(entry, origin):
        renamed = replace(stored, source=draft.record.source)
        written = intake.plan.save(entry.tree, renamed, "imported", entry.path).digest
        intake.counts["renamed"] += 1
    _note_origin(intake, draft, stored.id, replace(origin, written=written, fingerprints=draft.fingerprints))


def _version(tree: Tree, path: str, record: Record, template: str = "") -> Version:
    content = markdown.render(record, tree, path, template)
    check_size(len(content.encode()), limits.NOTE_FILE_BYTES, "Split it, or drop it in raw/.")
    return markdown.version(tree, path, content)


def _history(intake: Intake, tree: Tree, path: str, record: Record, draft: Draft) -> Iterator[tuple[str, Version]]:
    """The versions before the present one. An archived record was active until it was archived."""
    redactor = intake.plan.redactor(tree)
    for at, content in draft.revisions:
        version = markdown.version(tree, path, redactor(content))
        yield at, replace(version, record=replace(version.record, id=record.id))
    wordings = list(draft.wordings)
    if record.archived and not draft.revised_at and record.archived_at > record.date_captured:
        wordings.append((record.updated_at if wordings else record.date_captured, record.text))
    for at, text in wordings:
        yield at, _version(tree, path, replace(record.restore(), text=redactor(text), updated_at=at))


def _write(intake: Intake, draft: Draft, tree: Tree, path: str, versions: Sequence[tuple[str, Version]]) -> None:
    """Rules are written with the memory but not put in force, so they wait in the inbox."""
    plan, (*earlier, (revised_at, present)) = intake.plan, versions
    for at, version in earlier:
        plan.approve(tree, path, version, at)
    latest = plan.save_content(tree, path, present.content, "imported", revised_at)
    record = latest.record
    _note_origin(intake, draft, record.id, _origin_of(draft, record, latest.digest))
    if record.enforce and not record.archived and record.id not in plan.rules_in_force():
        intake.rules_waiting.append(record.id)


def _said(draft: Draft) -> str:
    """A digest of what the source says, less what changes when it is merely copied."""
    record = replace(draft.record, source="", date_captured="", updated_at="", archived_at="")
    return digest(compact([record.to_json(), draft.template]))[:16]


def _origin_of(draft: Draft, copy: Record, written: str) -> ImportOrigin:
    """The origin of a `copy` that says what the draft says. `written` is the digest of its file."""
    key = draft.key or draft.record.id
    return ImportOrigin(_said(draft), written, key, fingerprints=draft.fingerprints, text=fingerprint(copy.text))


def _note_origin(intake: Intake, draft: Draft, id: str, origin: ImportOrigin) -> None:
    """Keep a record's origin, at the place where its draft was found."""
    origin, source = replace(origin, key=draft.key or draft.record.id), intake.source
    if file := draft.file:
        project = source.project.label if source.project and file.is_relative_to(source.project.root) else ""
        origin = replace(origin, file=str(file), imported=str(source.path), project=project, name=source.name(file))
    if origin != BUCKET.get(intake.session.journal, id):
        BUCKET.put(intake.plan, id, origin)


def _is_edited_here(entry: Entry, origin: ImportOrigin) -> bool:
    return origin.written != entry.digest or entry.trust != "trusted"


def archive(intake: Intake, id: str, origin: ImportOrigin) -> None:
    """Archive a copy of what its source no longer has."""
    entry = intake.session.catalog.get(intake.view, id)  # as it is by now
    if not entry or entry.record.archived:
        return
    plan, record = intake.plan, entry.record
    if _is_edited_here(entry, origin):
        intake.warnings.append(Caveat(record.source, f"It no longer has {record.id}, which was changed here."))
    elif record.id in plan.rules_in_force():
        reason = f"It no longer has {record.id}, whose rules hold until you run `holdtrue forget {record.id}`."
        intake.warnings.append(Caveat(record.source, reason))
    else:
        saved = plan.save(entry.tree, record.archive(plan.now), "archived", entry.path)
        BUCKET.put(plan, record.id, replace(origin, written=saved.digest, dropped=True))
        intake.counts["dropped"] += 1


def _retract_dropped_paths(intake: Intake, old: Record, new: Record) -> None:
    """A glob that left a rule file takes its `governs` edge with it."""
    session, plan = intake.session, intake.plan
    for cue in set(old.when) - set(new.when):
        edge = Edge(subject=old.id, rel=GOVERNS, target=cue.removeprefix("path: "), at=plan.now)
        logged = session.catalog.saying(session.view().of("edge"), edge.version(plan.home).record.text)
        plan_retraction(session, plan, [entry for entry in logged if not entry.record.supersedes])
