"""The operation: work out what the instruction file and the skills should say, then compare or write."""

from dataclasses import field
from itertools import islice
from pathlib import Path

from holdtrue.agents.compiling import block, skills
from holdtrue.agents.compiling.selection import Selection, select
from holdtrue.agents.compiling.target import Target
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import compiled_copies
from holdtrue.model.compiled import BrokenBlockError
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import ALWAYS, Result
from holdtrue.retrieval.recall.budget import BUDGETS

_LEAST_BUDGET = 300
_CHECKED_AT_ONCE = 50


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
    options = block.BlockOptions(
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

    def __init__(self, target: Target, options: block.BlockOptions, selection: Selection, unapproved: set[str]) -> None:
        self.items: dict[str, str] = {}
        self.skills: dict[Path, str] = {}
        self.over_budget: list[str] = []
        self.held_back: list[str] = []
        self._target, self._options, self._selection, self._unapproved = target, options, selection, unapproved
        self._old_skills = skills.written_by_us(target.skills_folder) if options.skills or target.options.skills else {}
        self._room = options.budget - len(self.block)

    @property
    def block(self) -> str:
        return block.render(list(self.items.values()), self._options)

    def add_skills(self, procedures: list[Record]) -> None:
        sound = self._selection.checked(procedures)
        for id, (file, text) in skills.render(self._target.skills_folder, sound, self._old_skills).items():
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
                    self.items[record.id] = block.item(record)
                    self._room -= len(self.items[record.id]) + 1

    def _is_wanted(self, record: Record) -> bool:
        is_from_this_file = record.source and record.source.partition(" > ")[0] == self._target.name(self._target.file)
        is_a_copy = is_from_this_file and not (self._selection.is_reworded(record) or self._is_compiled(record))
        return not (is_a_copy or self._target.says(record.text))

    def _fits(self, record: Record) -> bool:
        if not (fits := len(record.text.strip()) < self._room and len(block.item(record)) < self._room):
            self.over_budget.append(record.id)
        return fits

    def _is_compiled(self, record: Record) -> bool:
        return f"\n{block.item(record)}\n" in self._target.block

    def changes(self) -> dict[Path, str | None]:
        """Each file that differs, with its new text, or None if it is to go."""
        target = self._target
        changes: dict[Path, str | None] = dict.fromkeys(file for file in self._old_skills if file not in self.skills)
        changes |= {file: text for file, text in self.skills.items() if text != self._old_skills.get(file)}
        for file in changes:
            target.inside(file)
        if (self.items or self.skills or target.block) and self.block != target.block:
            try:
                changes[target.file] = block.spliced(target.text, self.block)
            except BrokenBlockError as error:
                raise target.refusal(error) from None
        return changes
