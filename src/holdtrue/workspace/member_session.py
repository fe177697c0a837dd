"""A member's session: the team's tree and their own, in the cache, with every plan committed to the ledger."""

from __future__ import annotations

import copy
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from holdtrue.core.index.view import EVERYONE, Audience
from holdtrue.core.session import Session, explained
from holdtrue.core.store import rulebook
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.settings import Settings
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import switched_off
from holdtrue.model.records import Actor
from holdtrue.workspace.changes import MemberChange
from holdtrue.workspace.members import OPERATOR, Member
from holdtrue.workspace.projects import NOWHERE, WorkspaceProjects
from holdtrue.workspace.storage.mirror import RULES, Mirror
from holdtrue.workspace.uses import Used

if TYPE_CHECKING:
    from holdtrue.workspace.opened import Workspace


class MemberSession(Session):
    """It holds nothing open, so one is made for each request, and an idle member costs no memory.

    Its `home` is the member's own folder in the cache. What a feature keeps in a home is therefore private.
    Nothing else on the server's disk is theirs: a feature that reads the machine's own files asks `member` first.
    """

    def __init__(self, workspace: Workspace, who: Member, surface: str) -> None:
        super().__init__(workspace.cache, actor="agent" if surface == "mcp" else "user", surface=surface)
        self.who = who
        self.member = who.name
        self.is_operator = who.id == OPERATOR.id
        self.workspace = workspace
        self._cache = workspace.cache
        self._reading_for = who.id
        self.home_tree = self._cache.tree_of(who.id)
        self.home = self.home_tree.root
        self.projects: WorkspaceProjects = WorkspaceProjects(self._cache, who.id, who.projects)

    def close(self) -> None:
        """The cache is the workspace's."""

    @contextmanager
    def turn(self) -> Iterator[None]:
        with explained(), self._cache.turn():
            self._lay_out_home()
            yield

    @contextmanager
    def locked(self) -> Iterator[None]:
        with self._cache.exclusive():
            self._lay_out_home()
            yield

    def _commit(self, plan: Plan) -> None:
        if plan.changes and (entries := MemberChange(self, plan).entries()):
            self._cache.append(self.who.name, entries)
            with suppress(OSError):  # the write is saved, and the next turn tries again
                self._lay_out_home()

    def acting_as(self, actor: Actor) -> Self:
        """What a client says that its user agreed to gives a token no more authority."""
        return super().acting_as("agent" if actor == "user" and self.surface == "mcp" else actor)

    @property
    def audience(self) -> Audience:
        return self.projects.audience(self._reading_for)

    @property
    def journal(self) -> Mirror:
        return Mirror(self.catalog.db, self.audience)

    @property
    def models_home(self) -> Path:
        return self.workspace.home

    @property
    def settings(self) -> Settings:
        return self.workspace.settings

    @property
    def project_tree(self) -> Tree | None:
        return None

    def trees(self) -> list[Tree]:
        return [self._cache.team] if self._reading_for == EVERYONE else [self.home_tree, self._cache.team]

    def as_read_in(self, tree: Tree) -> Self:
        """If a private note could refuse or dispute a team's memory, the others would see its effect."""
        session = copy.copy(self)
        session._reading_for = EVERYONE if tree.shared else self.who.id
        session.projects = WorkspaceProjects(self._cache, session._reading_for, self.who.projects)
        return session

    def note_given(self, ids: Sequence[str]) -> None:
        if not switched_off("USAGE"):
            shared = self.view().notes().only_in(self._cache.team)
            self.workspace.uses.count(entry.record.id for entry in self.catalog.with_ids(shared, ids))

    def uses_by_team(self, id: str = "") -> list[Used]:
        return self.workspace.uses.of(self, id)

    def usual_tree(self, *, of_project: bool = True) -> Tree:
        return self._cache.team

    def tree(self, visibility: str) -> Tree:
        if visibility == "project":
            step = 'Use "team" with a `project`, or "private".'
            raise HoldtrueError("bad_visibility", "A workspace has no project trees.", step)
        return self.home_tree if visibility == "private" else self._cache.team

    def team_rules(self) -> dict[str, Any]:
        """The pages of the rulebook that reviewers approved for the team."""
        rules = self.journal.bucket(RULES)
        return {id: page for id, page in rules if self._cache.journal.has(EVERYONE, RULES, id)}

    def without_server_paths(self, reply: str) -> str:
        """A reply with its files named by their tree, since the cache's place is the operator's business."""
        for folder, name in ((self.home, "private"), (self._cache.team.root, "team")):
            reply = reply.replace(str(folder), name)
        return reply.replace(f"{NOWHERE}{os.sep}", "").replace(str(self.workspace.home), "the server's home")

    def _lay_out_home(self) -> None:
        """Features read the rules in force from the home. Here they are the team's and the member's own."""
        path = self.home / rulebook.PATH
        audience = self.projects.audience(self.who.id)
        if self._cache.rulebooks.get(self.who.id) == audience.projects and path.exists():
            return
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.write_bytes(rulebook.dump(dict(Mirror(self.catalog.db, audience).bucket(RULES))))
        self._cache.rulebooks[self.who.id] = audience.projects
