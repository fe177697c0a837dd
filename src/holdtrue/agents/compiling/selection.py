"""Which memories are compiled, and in what order. Every clone of a commit must come to the same."""

from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from holdtrue.checks.checker import Checker
from holdtrue.checks.memory_checks import open_memo, subjects_of
from holdtrue.checks.readiness import has_git
from holdtrue.core.index import disputes
from holdtrue.core.index.entry import Entry
from holdtrue.core.session import Session
from holdtrue.core.store import files, imported, markdown
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.disputes import rivals_in
from holdtrue.model.errors import UnreadableError
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record

TYPES = ("preference", "decision", "procedure", "project", "fact")  # the first get the room; a `note` is no convention


@frozen
class Selection:
    records: list[Record]  # as their files have them, the most binding first
    unapproved: set[str]  # the ids of those among them that this machine has not approved
    stale: tuple[str, ...]  # the ids of those left out
    disputed: tuple[str, ...]
    reworded: set[str]  # the ids of imported ones that no longer say what their source did


def select(session: Session, tree: Tree) -> Selection:
    """Only the project's own tree is read, so nothing private or of a team can reach the repository."""
    view = session.refresh(whole=True)
    shared = view.only_in(tree).with_quarantined()
    in_force = {}
    for entry in filter(None, map(_as_in_its_file, session.catalog.all(shared))):
        if shared.state(replace(entry, trust="trusted")) in ("ready", "review_due"):
            in_force[entry.record.id] = entry
    disputed = set(disputes.rivals(session.catalog, view, in_force))
    for id, entry in in_force.items():  # the index knows only of disputes between approved memories
        if rivals := rivals_in(entry.record.review_note).keys() & in_force.keys():
            disputed |= {id, *rivals}
    entries = [entry for entry in in_force.values() if entry.record.type in TYPES]
    stale = _stale(session, entries)
    redactor = Redactor(shared=True)  # a file that was edited by hand has passed no gate
    records = [redactor.record(entry.record) for entry in entries if entry.record.id not in stale | disputed]
    return Selection(
        sorted(records, key=lambda r: (not r.enforce, TYPES.index(r.type), r.date_captured, r.text, r.id)),
        {entry.record.id for entry in entries if entry.trust != "trusted"},
        tuple(sorted(stale)),
        tuple(sorted(disputed)),
        {record.id for record in records if record.source and _is_reworded(session, record)},
    )


def _is_reworded(session: Session, record: Record) -> bool:
    """Of what a teammate imported, only the history tells."""
    if origin := imported.BUCKET.get(session.journal, record.id):
        return origin.text not in ("", imported.fingerprint(record.text))
    wordings = [(Document.parse(past.content).body, past.actor) for past in session.journal.revisions(record.id)]
    return any(text != before and actor != "hand" for (before, _), (text, actor) in pairwise(wordings))


def _as_in_its_file(entry: Entry) -> Entry | None:
    if entry.trust == "trusted":
        return entry
    with suppress(UnreadableError, FileNotFoundError):
        content = files.decode(files.read_bounded(entry.file, limits.NOTE_FILE_BYTES))
        return replace(entry, record=markdown.parse(content, entry.tree, entry.path))
    return None


def _stale(session: Session, entries: list[Entry]) -> set[str]:
    """There is no time limit, or a busy machine would compile something else."""
    memo = open_memo(session, session.project)
    if not (memo and has_git()):
        return set()
    subjects = subjects_of(session, (replace(entry, trust="trusted") for entry in entries))
    return {id for id, marks in Checker(memo).mark_all(subjects).items() if marks.is_stale}
