"""Writing the project's shared memories into an instruction file and skills, for agents without Holdtrue.

Every clone of a commit must come to the same. An unapproved memory is never added, but stays where a teammate has
compiled it.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field, replace
from itertools import islice, pairwise
from pathlib import Path

from holdtrue.agents.compiled_files import InstructionFile, block_of, item, skills_in, skills_of
from holdtrue.checks.checker import Checker
from holdtrue.checks.checkout.git import has_git
from holdtrue.checks.marking import open_cache, subjects_of
from holdtrue.core.index import disputes
from holdtrue.core.index.disputes import rivals_in
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import compiled_copies, files, imported, markdown
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Result
from holdtrue.retrieval.recall.budget import BUDGETS

_TYPES = ("preference", "decision", "procedure", "project", "fact")  # the first get the room; a `note` is no convention
_LEAST_BUDGET = 300
_CHECKED_AT_ONCE = 50


class Compiled(Result, kw_only=True):
    file: str
    up_to_date: bool  # before this run
    changed: tuple[str, ...] = field(metadata=ALWAYS)  # the files that were written or removed, or would be
    memories: tuple[str, ...] = field(metadata=ALWAYS)  # the ids in the block
    skills: tuple[str, ...] = ()
    chars: int
    budget: int
    over_budget: tuple[str, ...] = ()  # the ids that were left out, and why
    stale: tuple[str, ...] = ()
    disputed: tuple[str, ...] = ()
    unapproved: tuple[str, ...] = ()
    check: bool | None = None
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return self.up_to_date or not self.check


@operation
def compile_conventions(
    session: Session,
    file: Folder | None = None,
    *,
    skills: bool | None = None,
    budget: int | str | None = None,
    check: bool = False,
    dry_run: bool = False,
    project: Folder | None = None,
) -> Compiled:
    """Write the project's shared conventions into a marked block of AGENTS.md or `file`, in `budget` characters.

    `skills` writes procedures as skill folders. Both options are as last time unless given. `check` only compares,
    and needs no approvals.
    """
    if not check:
        session.require_user("compile")
    session = session.at(project)
    tree = session.tree("project")
    target = InstructionFile(tree.root.parent, file)
    budget = target.budget if budget is None else _budget(budget)
    skills = target.has_skills if skills is None else skills
    entries, disputed = _in_force(session, tree)
    records = [entry.record for id, entry in entries.items() if entry.record.type in _TYPES and id not in disputed]
    records.sort(key=lambda r: (not r.enforce, _TYPES.index(r.type), r.date_captured, r.text, r.id))

    draft = _Draft(session, target, entries, needs_approval=not check)
    changes: dict[Path, str | None] = {}  # each file that differs, with its new text, or None if it is to go
    if skills or target.has_skills:
        changes = draft.add_skills([record for record in records if skills and record.type == "procedure"])
    room = budget - len(block_of([], budget, skills))
    draft.add_items([record for record in records if not (skills and record.type == "procedure")], room)
    block = block_of(list(draft.items.values()), budget, skills)
    if (draft.items or draft.skills or target.block) and block != target.block:
        changes[target.file] = target.with_block(block)
    for path, text in changes.items() if not (check or dry_run) else ():
        compiled_copies.write(path, text)
    return Compiled(
        file=target.name(target.file),
        up_to_date=not changes,
        changed=tuple(map(target.name, changes)),
        memories=tuple(draft.items),
        skills=tuple(map(target.name, draft.skills)),
        chars=len(block),
        budget=budget,
        over_budget=tuple(draft.over_budget),
        stale=tuple(sorted(draft.stale)),
        disputed=tuple(sorted(disputed)),
        unapproved=tuple(draft.held_back),
        check=check or None,
        dry_run=dry_run or None,
    )


def _budget(given: int | str) -> int:
    name = str(given).strip().lower().replace(",", "")
    budget = BUDGETS[name].cap if name in BUDGETS else int(name) if name.isdecimal() and len(name) < 10 else 0
    if budget < _LEAST_BUDGET:
        step = f"Give {_LEAST_BUDGET} characters or more, or one of: {', '.join(BUDGETS)}."
        raise HoldtrueError("bad_budget", f"{shown(given)} can't be the budget.", step)
    return budget


def _in_force(session: Session, tree: Tree) -> tuple[dict[str, Entry], set[str]]:
    """The memories as their files have them, and the ids of the disputed. Only the project's own tree is read."""
    view = session.refresh(whole=True)
    shared = view.only_in(tree).with_quarantined()
    entries = filter(None, map(_as_in_its_file, session.catalog.all(shared)))
    in_force = {each.record.id: each for each in entries if shared.state(_trusted(each)) in ("ready", "review_due")}
    disputed = set(disputes.rivals(session.catalog, view, in_force))
    for id, entry in in_force.items():  # the index knows only of disputes between approved memories
        if rivals := rivals_in(entry.record.review_note).keys() & in_force.keys():
            disputed |= {id, *rivals}
    return in_force, disputed


def _as_in_its_file(entry: Entry) -> Entry | None:
    if entry.trust == "trusted":
        return entry
    with suppress(UnreadableError, FileNotFoundError):
        content = files.decode(files.read_bounded(entry.file, limits.NOTE_FILE_BYTES))
        return replace(entry, record=markdown.parse(content, entry.tree, entry.path))
    return None


def _trusted(entry: Entry) -> Entry:
    return entry if entry.trust == "trusted" else replace(entry, trust="trusted")


class _Draft:
    """What the files should say, and which memories were left out for which reason."""

    def __init__(self, session: Session, target: InstructionFile, entries: dict[str, Entry], *, needs_approval: bool):
        self._session, self._target, self._entries = session, target, entries
        self._unapproved = {id for id, entry in entries.items() if needs_approval and entry.trust != "trusted"}
        self.items: dict[str, str] = {}
        self.skills: dict[Path, str] = {}
        self.over_budget: list[str] = []
        self.held_back: list[str] = []
        self.stale: set[str] = set()

    def add_skills(self, procedures: list[Record]) -> dict[Path, str | None]:
        """Returns the changes to the skills that are there."""
        old = skills_in(self._target.skills_folder)
        for id, (file, text) in skills_of(self._target.skills_folder, self._checked(procedures), old).items():
            if id in self._unapproved and text != old.get(file):
                self.held_back.append(id)
            else:
                self.skills[file] = text
        differing = [file for file in old | self.skills if self.skills.get(file) != old.get(file)]
        for file in differing:
            self._target.inside(file)
        return {file: self.skills.get(file) for file in differing}

    def add_items(self, records: list[Record], room: int) -> None:
        """Only what there is still room for is checked against the code."""

        def fits(record: Record) -> bool:
            if not (has_room := len(record.text.strip()) < room and len(item(record)) < room):
                self.over_budget.append(record.id)
            return has_room

        fitting = (record for record in records if self._is_wanted(record) and fits(record))
        while batch := list(islice(fitting, _CHECKED_AT_ONCE)):
            for record in filter(fits, self._checked(batch)):
                if record.id in self._unapproved and not self._target.has_item(record):
                    self.held_back.append(record.id)
                else:
                    self.items[record.id] = item(record)
                    room -= len(self.items[record.id]) + 1

    def _checked(self, records: Sequence[Record]) -> list[Record]:
        """Those that the code bears out, past the secret gate. With a time limit, a busy machine would differ."""
        if records and (cache := open_cache(self._session, self._session.project)) and has_git():
            subjects = subjects_of(self._session, (_trusted(self._entries[record.id]) for record in records))
            self.stale |= {id for id, marks in Checker(cache).mark_all(subjects).items() if marks.is_stale}
        redactor = Redactor(shared=True)  # a file that was edited by hand has passed no gate
        return [redactor.record(record) for record in records if record.id not in self.stale]

    def _is_wanted(self, record: Record) -> bool:
        is_from_this_file = record.source and record.source.partition(" > ")[0] == self._target.name(self._target.file)
        is_a_copy = is_from_this_file and not (self._is_reworded(record) or self._target.has_item(record))
        return not (is_a_copy or self._target.says(record.text))

    def _is_reworded(self, record: Record) -> bool:
        """Whether an imported memory no longer says what its source did. Of a teammate's, only the history tells."""
        journal = self._session.journal
        if origin := imported.BUCKET.get(journal, record.id):
            return origin.text not in ("", imported.fingerprint(record.text))
        wordings = [(Document.parse(past.content).body, past.actor) for past in journal.revisions(record.id)]
        return any(text != before and actor != "hand" for (before, _), (text, actor) in pairwise(wordings))
