"""Which memories are compiled, and in what order. Every clone of a commit must come to the same."""

from collections.abc import Sequence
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
from holdtrue.model.records import Record

TYPES = ("preference", "decision", "procedure", "project", "fact")  # the first get the room; a `note` is no convention


class Selection:
    def __init__(self, session: Session, entries: list[Entry], disputed: set[str]) -> None:
        self._session = session
        self._entries = {entry.record.id: entry for entry in entries}
        undisputed = (entry.record for entry in entries if entry.record.id not in disputed)
        # As their files have them, the most binding first.
        self.records = sorted(
            undisputed, key=lambda r: (not r.enforce, TYPES.index(r.type), r.date_captured, r.text, r.id)
        )
        self.unapproved = {entry.record.id for entry in entries if entry.trust != "trusted"}
        self.disputed = disputed
        self.stale: set[str] = set()  # of those that were checked

    def checked(self, records: Sequence[Record]) -> list[Record]:
        """Those that the code bears out, past the secret gate. With a time limit, a busy machine would differ."""
        if records and (memo := open_memo(self._session, self._session.project)) and has_git():
            entries = (replace(self._entries[record.id], trust="trusted") for record in records)
            marked = Checker(memo).mark_all(subjects_of(self._session, entries))
            self.stale |= {id for id, marks in marked.items() if marks.is_stale}
        redactor = Redactor(shared=True)  # a file that was edited by hand has passed no gate
        return [redactor.record(record) for record in records if record.id not in self.stale]

    def is_reworded(self, record: Record) -> bool:
        """Whether an imported memory no longer says what its source did. Of a teammate's, only the history tells."""
        journal = self._session.journal
        if origin := imported.BUCKET.get(journal, record.id):
            return origin.text not in ("", imported.fingerprint(record.text))
        wordings = [(Document.parse(past.content).body, past.actor) for past in journal.revisions(record.id)]
        return any(text != before and actor != "hand" for (before, _), (text, actor) in pairwise(wordings))


def select(session: Session, tree: Tree) -> Selection:
    """Only the project's own tree is read, so nothing private or of a team can reach the repository."""
    view = session.refresh(whole=True)
    shared = view.only_in(tree).with_quarantined()
    in_force = {}
    for entry in filter(None, map(_as_in_its_file, session.catalog.all(shared))):
        if shared.state(entry if entry.trust == "trusted" else replace(entry, trust="trusted")) in (
            "ready",
            "review_due",
        ):
            in_force[entry.record.id] = entry
    disputed = set(disputes.rivals(session.catalog, view, in_force))
    for id, entry in in_force.items():  # the index knows only of disputes between approved memories
        if rivals := rivals_in(entry.record.review_note).keys() & in_force.keys():
            disputed |= {id, *rivals}
    return Selection(session, [entry for entry in in_force.values() if entry.record.type in TYPES], disputed)


def _as_in_its_file(entry: Entry) -> Entry | None:
    if entry.trust == "trusted":
        return entry
    with suppress(UnreadableError, FileNotFoundError):
        content = files.decode(files.read_bounded(entry.file, limits.NOTE_FILE_BYTES))
        return replace(entry, record=markdown.parse(content, entry.tree, entry.path))
    return None
