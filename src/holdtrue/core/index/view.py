"""The one place that decides which records count: for recall, briefs, gates, hubs and all else."""

import os
from dataclasses import field, replace
from pathlib import Path
from typing import Self

from holdtrue.core.index import twins
from holdtrue.core.store.projects import Project
from holdtrue.core.store.trees import Tree
from holdtrue.core.store.worktrees import Uncommitted
from holdtrue.model.records import Kind, Record, Trust
from holdtrue.model.result import Frozen

EVERYONE = ""  # the owner of what all readers see


class Entry(Frozen):
    """With `trust` at "change_waiting" or "change_rejected", `record` is the approved version, `digest` the file's."""

    row: int
    tree: Tree
    path: str
    trust: Trust
    digest: str
    record: Record

    @property
    def file(self) -> Path:
        return Path(os.path.join(self.tree.root, self.path))


class Audience(Frozen):
    """Whom the index is read for. On a laptop that is always `Audience()`.

    In a workspace one index holds every member's private notes. A view's trees keep those out of the hits, but a
    word's rarity, spelling and completion are drawn from the whole index. So each member's words are filed apart.
    """

    member: str = EVERYONE  # sees their own records besides everyone's
    projects: tuple[str, ...] = ()  # if any, the keys of the only projects whose records are seen

    def sees(self, owner: str, project: str) -> bool:
        return owner in (EVERYONE, self.member) and (not self.projects or project in ("", *self.projects))

    def condition(self) -> str:
        """The same as SQL, for a table with an `owner` and a `project`."""
        in_projects = f" AND +project IN ({_quoted(('', *self.projects))})" if self.projects else ""
        return f"+owner IN ({_quoted((EVERYONE, self.member))}){in_projects}"


class View(Frozen):
    """What one reader sees. As made, that is the trusted memories that hold today."""

    trees: dict[int, Tree]  # by their number in the index
    today: str
    project: Project | None
    audience: Audience
    kinds: tuple[Kind, ...] = ("memory",)
    retired: bool = False  # archived and expired records too
    quarantined: bool = False  # for the inbox and for lookup by id, never for a query
    local: bool = False  # only what applies here: the user's records and this project's
    twins: bool = False  # also the older of two records that have one id
    worktrees: dict[int, Uncommitted] = field(default_factory=dict)  # the project's other ones, by their number too
    instructions: dict[int, Tree] = field(default_factory=dict)  # the checkout, for records of that kind

    def of(self, *kinds: Kind) -> Self:
        return replace(self, kinds=kinds)

    def notes(self) -> Self:
        """The memories and pages, retired ones too."""
        return replace(self, kinds=("memory", "page"), retired=True)

    def with_retired(self) -> Self:
        return self if self.retired else replace(self, retired=True)

    def with_quarantined(self) -> Self:
        return replace(self, quarantined=True)

    def only_here(self) -> Self:
        return replace(self, local=True)

    def only_in(self, tree: Tree) -> Self:
        trees = {number: each for number, each in self.trees.items() if each.root == tree.root}
        return replace(self, trees=trees, worktrees={n: w for n, w in self.worktrees.items() if w.tree == tree})

    def tree(self, number: int) -> Tree:
        return self.trees.get(number) or self.instructions.get(number) or self.worktrees[number].tree

    def other_projects(self) -> list[int]:
        """The numbers of the trees that lie in other repositories than this one and its parents."""
        roots = [project.root for project in self.project.with_parents] if self.project else []
        return [
            number for number, tree in self.trees.items() if roots and tree.project and tree.root.parent not in roots
        ]

    def condition(self) -> str:
        """SQL that is true of the eligible rows of `records r`. The `+` keeps SQLite off weak indexes."""
        parts = [self._in_its_trees(), f"+r.kind IN ({_quoted(self.kinds)})"]
        if not self.quarantined:
            parts.append("r.trust != 'quarantined'")
        if not self.twins:
            parts.append(twins.is_newest(self.trees))
        if others := self.other_projects():  # where a template's memory is in this project too, only that one counts
            ours = ",".join(str(number) for number, tree in self.trees.items() if tree.project and number not in others)
            copy = f"SELECT 1 FROM records ours WHERE ours.id = r.id AND +ours.tree IN ({ours})"
            parts.append(f"NOT (+r.tree IN ({','.join(map(str, others))}) AND EXISTS ({copy}))")
        if self.instructions and "instruction" in self.kinds:
            parts.append(self._is_not_also_a_memory())
        if not self.retired:
            parts.append(f"r.until > '{self.today}'")
        if self.local:
            keys = self.project.visible_keys if self.project else ()
            parts.append(f"+r.project IN ({_quoted(('', *keys))})")
        if allowed := self.audience.projects:
            parts.append(f"+r.project IN ({_quoted(('', *allowed))})")
        return " AND ".join(parts)

    def _in_its_trees(self) -> str:
        """Of a record that several worktrees have, the newest version counts: at a tie, the uncommitted one."""
        numbers = ",".join(map(str, self.trees | self.instructions))
        if not self.worktrees:
            return f"+r.tree IN ({numbers})"
        files = " OR ".join(f"(tree = {n} AND path IN ({_quoted(w.paths)}))" for n, w in self.worktrees.items())
        lent = f"SELECT row FROM records WHERE ({files}) AND trust = 'trusted'"
        keys = {worktree.tree.key for worktree in self.worktrees.values()}
        own = ",".join(str(number) for number, tree in self.trees.items() if tree.key in keys)
        outdated = f"""SELECT iif((a.updated, a.until = '') >= (b.updated, b.until = ''), b.row, a.row)
            FROM records a CROSS JOIN records b ON b.id = a.id
            WHERE a.row IN ({lent}) AND (+b.tree IN ({own}) OR (+b.row IN ({lent}) AND b.row < a.row))"""
        return f"(+r.tree IN ({numbers}) OR +r.row IN ({lent})) AND r.row NOT IN ({outdated})"

    def _is_not_also_a_memory(self) -> str:
        """A part of an instruction file gives way to a memory with its words, or to its copy, however revised."""
        keys = _quoted(("", *(self.project.visible_keys if self.project else ())))
        copy = f"""SELECT 1 FROM records m WHERE (m.claim = r.claim OR m.id = substr(r.id, 1, length(r.id) - 1))
            AND +m.kind = 'memory' AND +m.project IN ({keys}) AND +m.tree IN ({",".join(map(str, self.trees))})
            AND m.trust != 'quarantined' AND (m.until > '{self.today}' OR json_extract(m.data, '$.superseded_by') != '')
        """
        return f"(+r.kind != 'instruction' OR NOT EXISTS ({copy}))"

    def applies_here(self, entry: Entry) -> bool:
        label = entry.record.project
        return not label or bool(self.project and self.project.sees(label))

    def state(self, entry: Entry) -> str:
        """What a packet reports as `recall.state`."""
        record = entry.record
        if entry.trust == "quarantined":
            return "quarantined"
        if record.archived:
            return "archived"
        if record.expires_at and record.expires_at[:10] < self.today:
            return "expired"
        if entry.trust == "change_waiting":
            return "change_waiting"
        if record.unreviewed:
            return "unreviewed"
        return "review_due" if record.review_after and record.review_after[:10] <= self.today else "ready"


def until(archived: bool, expires_at: str) -> str:
    """A string that sorts after every day on which a record holds, its day of expiry included."""
    return "" if archived else f"{expires_at[:10]}~"


def _quoted(words: tuple[str, ...]) -> str:
    return ",".join("'{}'".format(word.replace("'", "''")) for word in words)
