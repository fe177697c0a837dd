"""Erasing a memory, line, proposal or capture for good."""

import os
import shutil
from collections.abc import Iterable
from dataclasses import replace
from itertools import product
from pathlib import Path

from holdtrue.content.importing import undo
from holdtrue.content.lines import ACCESS_BUCKET, DISPOSITIONS, dispose, file_of, line_files
from holdtrue.core import lookup, tiers
from holdtrue.core.index import graph, note_ids, past_work, private_parts, trust
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session, operation
from holdtrue.core.store import (
    baselines,
    compiled_copies,
    database,
    git,
    imported,
    local_cues,
    proposals,
    provenance,
    purge_list,
    repairs,
    rulebook,
    written,
)
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.journal import Purging
from holdtrue.core.store.line_format import handle_of
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.purge_list import PURGED_ELSEWHERE
from holdtrue.core.store.trees import Tree
from holdtrue.learning import capture, handoff_note, keeping
from holdtrue.learning.reader import asking
from holdtrue.maintenance import backup_archive
from holdtrue.model.errors import HoldtrueError, one_of, shown
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import as_list
from holdtrue.retrieval.reminders import verdicts
from holdtrue.sharing import workspace_link
from holdtrue.writing import replacements
from holdtrue.writing.disputes import BOTH_TRUE

# Every bucket that may hold something of a record. A test fails when one is missing.
BUCKETS = (
    proposals.BUCKET,
    private_parts.WITHHELD,
    note_ids.BUCKET,
    written.BUCKET,
    written.ENTRIES,
    PURGED_ELSEWHERE,
    replacements.BUCKET,
    BOTH_TRUE,
    ACCESS_BUCKET,
    imported.BUCKET,
    undo.BUCKET,
    handoff_note.BUCKET,
    provenance.BUCKET,
    repairs.OUTDATED,
    baselines.BUCKET,
    repairs.OF_LINES,
    baselines.CONFIRMATIONS,
    local_cues.BUCKET,
    verdicts.BUCKET,
)
_TEAMMATES = "the history that Holdtrue keeps on teammates' machines, until each of them purges it too"
_OUTSIDE = "any export, snapshot or backup outside the home that was made before now"


class Purged(Result, kw_only=True):
    id: str
    purged: bool = False
    files: tuple[str, ...] = ()
    revisions: int = 0
    disposition: str = ""
    lines: tuple[str, ...] = ()  # the handles that the disposition was applied to
    rules_kept: tuple[str, ...] = ()  # edges from it that still enforce a rule
    may_remain_in: tuple[str, ...] = ()


_Outcome = tuple[Purged, list[Purging]]  # the reply so far, and all that is erased


@operation
def purge(
    session: Session, id: str, *, disposition: str | None = None, by: str | None = None, dry_run: bool = False
) -> Purged:
    """Erase a text from files, history, index, ledgers, compiled files and the home's backups.

    `id` may also be that of a conversation that `learn` kept. For a capture that lines came from,
    `disposition` says what becomes of them.
    """
    session.require_user("purge a memory")
    with session.writing(dry_run=dry_run) as plan:
        if capture.BUCKET.get(session.journal, id):
            result, purged = _purge_capture(session, plan, id, disposition, by or "")
        elif id.startswith("lm_"):
            result, purged = _purge_line(session, plan, id)
        else:
            result, purged = _purge_memory(session, plan, id)
        plan.changes.erased.append(result.id)
        on_devices = _tell_other_devices(plan, result.id)
        once_in = {revision.tree for revision in session.journal.revisions(result.id)}
        trees = {tree.root: tree for tree in session.trees() if tree.key in once_in or str(tree.root) in plan.trees}
        plan.log("purged", result.id, result.disposition)
        compiled = _take_out_of_compiled(session, trees.values(), purged, dry_run)
    unreadable = [] if dry_run else _scrub(session, purged)
    in_git = [] if session.member else filter(None, map(_in_git, trees.values()))
    on_teammates = [_TEAMMATES] if any(tree.shared for tree in trees.values()) else []
    places = (*result.may_remain_in, *in_git, *on_teammates, *on_devices, *unreadable, _OUTSIDE)
    changed = (os.path.normpath(os.path.join(*place)) for place in plan.changes.intents)
    return replace(result, purged=not dry_run, files=(*changed, *map(str, compiled)), may_remain_in=places)


def finish_purges_from_elsewhere(session: Session) -> None:
    """Erase the history of what other devices purged. The sync that told of it has deleted the files."""
    if ids := PURGED_ELSEWHERE.items(session.journal):
        with session.writing() as plan:
            purged = [_erase_traces(session, plan, id) for id in ids]
            for id in ids:
                plan.forget_reason(id)
                plan.changes.erased.append(id)
                plan.log("purged", id, "on another device")
        _scrub(session, purged)


def unsaved_edit(id: str) -> str:
    """Where in the home an edit that could not be saved is kept."""
    return f"state/unsaved-{id}.md"


def _purge_memory(session: Session, plan: Plan, name: str) -> _Outcome:
    entry = lookup.find(session, name)
    id = entry.record.id if entry else name
    revisions = session.journal.revisions(id)
    if not (entry or revisions or session.journal.log(1, [id]) or keeping.is_kept(session, id)):
        lookup.refuse_instruction(session, id)
        raise HoldtrueError("not_found", f"No memory has the id {shown(id)}.", "Find its id with `recall`.")
    if entry:
        for path in (entry.path, *session.library.copies(entry)):
            plan.write(entry.tree, path, None)
    view = session.view().notes()
    worktrees = [session.project_tree, *(other.tree for other in view.worktrees.values())]
    in_worktrees = (session.catalog.get(view.only_in(tree), id) for tree in worktrees if tree)
    for twin in (*session.catalog.outdated_twins(view, id), *filter(None, in_worktrees)):
        plan.write(twin.tree, twin.path, None)
    plan.enforce(Record(id=id))
    purging = _erase_traces(session, plan, id)
    if entry and entry.record.source in map(handle_of, purging.texts):  # it was promoted from a line
        file = file_of(session, plan, entry.record.source)
        file.erase(entry.record.source)
        file.close()
    edges = tuple(rulebook.carriers(plan.rules_in_force(), id))
    return Purged(id=id, revisions=len(revisions), rules_kept=edges, may_remain_in=_mentions(session, entry)), [purging]


def _erase_traces(session: Session, plan: Plan, id: str) -> Purging:
    """Clear what this machine keeps of a record beside its file and history."""
    texts = frozenset(Document.parse(revision.content).body for revision in session.journal.revisions(id)) - {""}
    plan.write(plan.home, unsaved_edit(id), None)
    workspace_link.erase_names(plan, id)
    return _erase_copies(session, plan, Purging(id, texts))


def _erase_copies(session: Session, plan: Plan, purging: Purging) -> Purging:
    for bucket in BUCKETS:
        bucket.erase(session.journal, plan, purging)
    keeping.plan_purge(session, plan, purging)
    return purging


def _tell_other_devices(plan: Plan, id: str) -> list[str]:
    """Leave word of the purge for any later sync or restore, and say who has the text till then."""
    plan.write(plan.home, purge_list.FILE, purge_list.with_purge(plan.read(plan.home, purge_list.FILE), id))
    is_synced = (plan.home.root / ".git").exists()
    return ["your other devices and their history, until you have run `holdtrue sync` here and then there"] * is_synced


def _mentions(session: Session, entry: Entry | None) -> tuple[str, ...]:
    """What is not ours to rewrite: links that may spell out the title, and copies in other checkouts."""
    view = session.view().notes()
    links = graph.neighbours(session.catalog, view, entry) if entry and entry.record.title else []
    others = trust.checkouts(session.catalog, entry.tree) if entry else []
    copies = (tree.root / entry.path for tree in others if entry and tree.root != entry.tree.root)
    linking = (f"the links of {link.entry.file}" for link in links if not link.outgoing)
    return as_list((*linking, *(str(copy) for copy in copies if copy.exists())))


def _take_out_of_compiled(session: Session, trees: Iterable[Tree], purged: list[Purging], dry_run: bool) -> list[Path]:
    roots = {each.root.parent for tree in trees if tree.project for each in trust.checkouts(session.catalog, tree)}
    changed: list[Path] = []
    for root, purging in product(sorted(roots), purged):
        changed += compiled_copies.take_out(root, purging.id, purging.texts, dry_run=dry_run)
    return changed


def _purge_line(session: Session, plan: Plan, handle: str) -> _Outcome:
    having = [file for file in line_files(session, plan) if handle in file.notes or file.text_of(handle)]
    if not having and not any(entry.id == handle for entry in written.ENTRIES.items(session.journal).values()):
        raise HoldtrueError("not_found", f"There is no line {shown(handle)}.", "Find its handle with `lines search`.")
    texts = frozenset(file.text_of(handle) or file.notes[handle].get("text", "") for file in having) - {""}
    for file in having:
        file.erase(handle)
        file.close()
    return Purged(id=handle), [_erase_copies(session, plan, Purging(handle, texts))]


def _purge_capture(session: Session, plan: Plan, id: str, disposition: str | None, by: str) -> _Outcome:
    chosen = one_of("disposition", disposition, tuple(DISPOSITIONS)) if disposition else ""
    kept = capture.BUCKET.get(session.journal, id) or {}
    for proposal in kept.get("proposals", ()):
        proposals.remove(plan, proposal)
    handles: tuple[str, ...] = ()
    for file in line_files(session, plan):
        handles += dispose(file, id, chosen, by)
        file.close()
    purged = {"at": plan.now, "disposition": chosen, "lines": handles}
    purged = {key: value for key, value in purged.items() if value}
    capture.BUCKET.put(plan, id, {**kept, "proposals": [], "purged": purged})
    erased = (*kept.get("proposals", ()), *(handles if chosen == "delete" else ()))
    return Purged(id=id, disposition=chosen, lines=handles), list(map(Purging, erased))


def _scrub(session: Session, purged: list[Purging]) -> list[str]:
    """Remove what is left in the databases' free pages and in backups. Returns the backups that can't be read."""
    with session.locked():
        database.scrub(session.journal.db)
        session.library.discard_index()
        session.refresh()
        tiers.erase_unused(session)
        keeping.erase_purged(session)
        asking.clear(session.home)
        past_work.erase(session.home)  # a command may hold any part of the text
        shutil.rmtree(session.home / "cache" / "checks", ignore_errors=True)  # it has the names that were checked
        for journal in session.home.glob("history/damaged-*"):
            if any(purging.id.encode() in journal.read_bytes() for purging in purged):
                journal.unlink()
        return [str(archive) for archive in backup_archive.erase_everywhere(session.home, purged)]


def _in_git(tree: Tree) -> str:
    top = git.ask(tree.root, "rev-parse", "--show-toplevel")
    return f"the git history of {top.strip()}, its remotes and its clones" if top else ""
