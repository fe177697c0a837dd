"""Projects in a workspace. As on a laptop, a project is its repository, and its label is `name@key`.

A member who has no checkout gives the remote's address, or a name. A name that no repository has is a project of its
own, whose label is that name. Its records also apply in any repository of that name that comes later.
"""

import os
import re
from collections import defaultdict
from functools import lru_cache
from pathlib import Path

from holdtrue.core.index.view import EVERYONE, Audience
from holdtrue.core.store import origins, project_keys
from holdtrue.core.store.projects import Project, Projects, project_key
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.text import as_list, slug
from holdtrue.workspace.storage.local_copy import LocalCopy
from holdtrue.workspace.storage.mirror import Mirror

NOWHERE = Path(os.devnull, "holdtrue-project")
"""What stands for the folder above each project's root. Nothing can exist under it."""
BUCKET = "projects"  # each label that a record was filed under
_LABEL = re.compile(r"[^@/\\]+@[0-9a-f]{12}")
_REMOTE = re.compile(r"(?:https?|ssh|git)://\S+/\S+|[\w.-]+@[\w.-]+:\S+|\w[\w-]*(?:\.[\w-]+)+[:/]\S+")
_PATH = re.compile(r"^[.~]|[/\\]")

Aliases = dict[str, tuple[str, ...]]  # by key, those that some laptop knows the same repository by


class WorkspaceProject(Project):
    @property
    def label(self) -> str:
        return self.name if self.id == self.name else super().label


def label_of(given: str) -> str:
    """The label that a name, a remote's address or a label stands for, whatever the workspace holds."""
    given = given.strip()
    if _LABEL.fullmatch(given):
        return f"{name_in(given)}@{project_key(given)}"
    if _REMOTE.fullmatch(given):
        address = origins.address(given)
        return f"{slug(address.rpartition('/')[2]) or 'project'}@{origins.key_from(address)}"
    if _PATH.search(given) or not slug(given):
        cause = f"In a workspace `project` is a name or a remote's address, and {shown(given, 200)} is neither."
        raise HoldtrueError(
            "bad_project", cause, "Give what `git remote get-url origin` prints, or a name like 'shop'."
        )
    return slug(given)


def name_in(label: str) -> str:
    return slug(label.rpartition("@")[0] or label)


class WorkspaceProjects(Projects):
    """The projects that one member knows of. `limits` are the only ones that they may see, if they are limited."""

    def __init__(self, cache: LocalCopy, member: str, limits: tuple[str, ...]) -> None:
        self._cache, self._member, self._limits = cache, member, limits

    def all(self) -> list[Project]:
        """The repositories. One that laptops know by several keys is listed once."""
        labels, seen, found = self._labels(), set[str](), []
        aliases = self._aliases(labels)
        for label in labels:
            if project_key(label) not in seen:
                found.append(_labelled(label, aliases))
                seen.update(found[-1].keys)
        return found

    def named(self, label: str) -> Project | None:
        if "@" in label:
            known = (project for project in self.all() if project.owns(label))
            return next(known, None) or _labelled(label, self._aliases([*self._labels(), label]))
        found = self._repositories_named(slug(label)) or [_labelled(slug(label), {})]
        return found[0] if len(found) == 1 and found[0].name else None

    def around(self, folder: str) -> Project | None:
        """A member who is limited to one project is always in it."""
        return self.named(self._limits[0]) if len(self._limits) == 1 else None

    def given(self, argument: str | os.PathLike[str]) -> Project:
        root = Path(argument)
        # A project's own root is exact: a name there may since have been taken by two repositories.
        is_root = root.parent == NOWHERE
        label = label_of(root.name if is_root else str(argument))
        with self._cache.turn():
            project = _labelled(label, {}) if is_root and "@" not in label else self.named(label)
            if project is None:
                labels = ", ".join(each.label for each in self._repositories_named(label))
                cause = f"Several repositories have the name {label}: {labels}."
                raise HoldtrueError("which_project", cause, "Give one of those as `project`, or the remote's address.")
            self.require_allowed(project.label)
        return project

    def audience(self, member: str) -> Audience:
        """A member, with the keys of the projects that they are limited to. A name means its first repository."""
        labels = self._cache.journal.shared_keys(BUCKET) if self._limits else []
        meant = (next((label for label in labels if name_in(label) == limit), limit) for limit in self._limits)
        return Audience(member, as_list((*map(name_in, self._limits), *map(project_key, meant))))

    def require_allowed(self, label: str) -> None:
        if not self._limits or project_key(label) in self.audience(EVERYONE).projects:
            return
        known = self._cache.journal.shared_keys(BUCKET)
        is_known = any(name_in(label) == name_in(other) or project_key(label) == project_key(other) for other in known)
        if is_known or name_in(label) not in self._limits:
            raise not_allowed(self._limits)

    def _repositories_named(self, name: str) -> list[Project]:
        """Only the team's count, or a private note could decide where a memory of the team's is filed."""
        labels = [label for label in self._labels(team_only=True) if name_in(label) == name]
        return [project for project in self.all() if any(map(project.owns, labels))] if labels else []

    def _labels(self, *, team_only: bool = False) -> list[str]:
        with self._cache.turn():
            journal = Mirror(self._cache.catalog.db, self.audience(EVERYONE if team_only else self._member))
            return [label for label, _ in journal.bucket(BUCKET)]

    def _aliases(self, labels: list[str]) -> Aliases:
        file = self._cache.team.root / project_keys.FILE
        return _aliases_in(file.read_bytes(), frozenset(map(project_key, labels))) if file.is_file() else {}


@lru_cache(maxsize=16)
def _aliases_in(data: bytes, in_use: frozenset[str]) -> Aliases:
    """A key that ties together repositories which nothing else does is a template's first commit, and ties none."""
    related = defaultdict[str, set[str]](set)
    for group in project_keys.groups(data):
        for key in group:
            related[key] |= group
    sound = {key for key, others in related.items() if all(others & in_use <= related[one] for one in others & in_use)}
    return {key: tuple(sorted(related[key] & sound)) for key in sound}


def _labelled(label: str, aliases: Aliases) -> Project:
    key = project_key(label)
    return WorkspaceProject(key, name_in(label), NOWHERE / label, as_list((key, *aliases.get(key, ()))))


def not_allowed(limits: tuple[str, ...]) -> HoldtrueError:
    return HoldtrueError(
        "project_not_allowed",
        f"This token is limited to the projects {', '.join(limits)}. Nothing was changed.",
        'Give one of them as `project`, and for a preference also scope "project".',
    )
