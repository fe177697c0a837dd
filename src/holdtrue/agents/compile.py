"""Writing the project's shared memories into an instruction file and skills, for agents without Holdtrue."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import field, replace
from itertools import islice, pairwise
from pathlib import Path

from holdtrue.agents import compiled_block, compiled_skills
from holdtrue.agents.compiled_block import Target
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
from holdtrue.model.compiled import BrokenBlockError
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Result, frozen
from holdtrue.retrieval.recall.budget import BUDGETS

TYPES = ("preference", "decision", "procedure", "project", "fact")  # the first get the room; a `note` is no convention

_LEAST_BUDGET = 300
_CHECKED_AT_ONCE = 50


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
        if records and (memo := open_cache(self._session, self._session.project)) and has_git():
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


@frozen(kw_only=True)
class Compiled(Result):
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
    target = Target(tree.root.parent, file)
    options = compiled_block.BlockOptions(
        target.options.budget if budget is None else _budget(budget),
        target.options.skills if skills is None else skills,
    )
    selection = select(session, tree)
    draft = _Draft(target, options, selection, set() if check else selection.unapproved)
    draft.add_skills([record for record in selection.records if options.skills and record.type == "procedure"])
    draft.add_items([record for record in selection.records if not (options.skills and record.type == "procedure")])
    changes = draft.changes()
    for path, text in changes.items() if not (check or dry_run) else ():
        compiled_copies.write(path, text)
    return Compiled(
        file=target.name(target.file),
        up_to_date=not changes,
        changed=tuple(map(target.name, changes)),
        memories=tuple(draft.items),
        skills=tuple(map(target.name, draft.skills)),
        chars=len(draft.block),
        budget=options.budget,
        over_budget=tuple(draft.over_budget),
        stale=tuple(sorted(selection.stale)),
        disputed=tuple(sorted(selection.disputed)),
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


class _Draft:
    """What the files should say. An unapproved memory is never added, but stays where a teammate has compiled it."""

    def __init__(
        self, target: Target, options: compiled_block.BlockOptions, selection: Selection, unapproved: set[str]
    ) -> None:
        self.items: dict[str, str] = {}
        self.skills: dict[Path, str] = {}
        self.over_budget: list[str] = []
        self.held_back: list[str] = []
        self._target, self._options, self._selection, self._unapproved = target, options, selection, unapproved
        self._old_skills = (
            compiled_skills.written_by_us(target.skills_folder) if options.skills or target.options.skills else {}
        )
        self._room = options.budget - len(self.block)

    @property
    def block(self) -> str:
        return compiled_block.render(list(self.items.values()), self._options)

    def add_skills(self, procedures: list[Record]) -> None:
        sound = self._selection.checked(procedures)
        for id, (file, text) in compiled_skills.render(self._target.skills_folder, sound, self._old_skills).items():
            if id in self._unapproved and text != self._old_skills.get(file):
                self.held_back.append(id)
            else:
                self.skills[file] = text

    def add_items(self, records: list[Record]) -> None:
        """Only what there is still room for is checked against the code."""
        fitting = (record for record in records if self._is_wanted(record) and self._fits(record))
        while batch := list(islice(fitting, _CHECKED_AT_ONCE)):
            for record in filter(self._fits, self._selection.checked(batch)):
                if record.id in self._unapproved and not self._is_compiled(record):
                    self.held_back.append(record.id)
                else:
                    self.items[record.id] = compiled_block.item(record)
                    self._room -= len(self.items[record.id]) + 1

    def _is_wanted(self, record: Record) -> bool:
        is_from_this_file = record.source and record.source.partition(" > ")[0] == self._target.name(self._target.file)
        is_a_copy = is_from_this_file and not (self._selection.is_reworded(record) or self._is_compiled(record))
        return not (is_a_copy or self._target.says(record.text))

    def _fits(self, record: Record) -> bool:
        if not (fits := len(record.text.strip()) < self._room and len(compiled_block.item(record)) < self._room):
            self.over_budget.append(record.id)
        return fits

    def _is_compiled(self, record: Record) -> bool:
        return f"\n{compiled_block.item(record)}\n" in self._target.block

    def changes(self) -> dict[Path, str | None]:
        """Each file that differs, with its new text, or None if it is to go."""
        target = self._target
        changes: dict[Path, str | None] = dict.fromkeys(file for file in self._old_skills if file not in self.skills)
        changes |= {file: text for file, text in self.skills.items() if text != self._old_skills.get(file)}
        for file in changes:
            target.inside(file)
        if (self.items or self.skills or target.block) and self.block != target.block:
            try:
                changes[target.file] = compiled_block.spliced(target.text, self.block)
            except BrokenBlockError as error:
                raise target.refusal(error) from None
        return changes
