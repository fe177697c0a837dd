"""Project identity: a project is its repository, not its folder.

A project answers to several *keys*, any of which may stand in a memory's `project` field: its remote and its root
commit, which clones share, and an id of this machine's own for the time before either exists. The registry remembers
them by the checkout's fingerprint, so git runs once per clone.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from holdtrue.core.store import files, project_keys
from holdtrue.core.store.lock import BusyError, Lock
from holdtrue.model.checkout import Checkout, keys_of, known_projects, locate, modified_at, superproject
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.home import state_path
from holdtrue.model.result import Frozen
from holdtrue.model.text import slug


class Project(Frozen):
    id: str
    name: str
    root: Path
    keys: tuple[str, ...]  # the first is the one that all its clones agree on, if there is such a key
    key: str = ""  # what new records are filed under, if not the first
    tree_id: str = ""  # what its tree's approvals are bound to, if not its id
    inherited: tuple[str, ...] = ()  # those of its keys that date from before it parted from or joined another
    parent: "Project | None" = None  # the project that has this one as a submodule

    @property
    def label(self) -> str:
        """What is written in a memory's `project` field."""
        return f"{self.name}@{self.key or self.keys[0]}"

    @property
    def with_parents(self) -> tuple["Project", ...]:
        return (self, *(self.parent.with_parents if self.parent else ()))

    @property
    def visible_keys(self) -> tuple[str, ...]:
        """The keys and names of the projects whose memories apply here."""
        return tuple(key for project in self.with_parents for key in (*project.keys, project.name))

    def owns(self, label: str) -> bool:
        """Whether a `project` field means this project. A hand-written one may give only the name."""
        return project_key(label) in (*self.keys, self.name)

    def sees(self, label: str) -> bool:
        """Whether a `project` field means this project, or one that has it as a submodule."""
        return project_key(label) in self.visible_keys


def project_key(label: str) -> str:
    return label.rpartition("@")[2].lower() if "@" in label else slug(label)


class Projects:
    """The projects that this machine has seen."""

    def __init__(self, home: Path) -> None:
        self._home = str(home)
        self._path = Path(state_path(self._home, "projects.json"))
        self._lock = Lock(self._path.with_suffix(".lock"))
        self._read_at = -1
        self._registry: dict[str, Any] = {}

    def all(self) -> list[Project]:
        return [self._project(id, entry) for id, entry in self._current()["projects"].items()]

    def named(self, label: str) -> Project | None:
        """The project that a `project` field means, or the only one with a name."""
        matches = [project for project in self.all() if project.owns(label)]
        return matches[0] if len(matches) == 1 or (matches and "@" in label) else None

    def around(self, folder: str) -> Project | None:
        """The project that a folder belongs to, if any."""
        if checkout := locate(folder, self._home):
            return self._identify(checkout)
        plain = (p for p in self.all() if Checkout(str(p.root)).fingerprint() in self._registry["checkouts"])
        return next((project for project in plain if Path(folder).resolve().is_relative_to(project.root)), None)

    def given(self, argument: str | os.PathLike[str]) -> Project:
        """The project that a `project` argument names."""
        folder = os.path.expanduser(argument)
        if not os.path.isabs(folder) or not os.path.isdir(folder):
            raise HoldtrueError(
                "bad_project",
                f"{shown(folder, 200)} is not the absolute path of a folder.",
                f"Give the project's absolute path. Known projects: {self.known_paths()}.",
            )
        return self.around(folder) or self._identify(Checkout(os.path.realpath(folder)))

    def known_paths(self) -> str:
        return ", ".join(str(project.root) for project in self.all()[-20:]) or "none yet"

    def own_keys(self, project: Project) -> tuple[str, ...]:
        """A project's keys, without those that it shares with one that it parted from."""
        shared = {key for other in self.all() if other.id != project.id for key in other.keys}
        return tuple(key for key in project.keys if key not in shared)

    def join(self, project: Project, other: Project) -> Project:
        """Make `project`, with all its checkouts, the same as `other` from now on."""
        checkout = locate(str(project.root), self._home) or Checkout(str(project.root))
        with self._updating():
            self._register(checkout, same_as=other.id)
        return self._identify(checkout)

    def learn(self) -> None:
        """Take in the keys that a sync has brought."""
        with self._updating():
            project_keys.adopt(Path(self._home), self._registry["projects"])

    @contextmanager
    def _updating(self) -> Iterator[None]:
        with self._lock.hold(10):
            self._registry = known_projects(self._home)
            yield
            files.replace(self._path, json.dumps(self._registry, indent=1).encode())

    def _current(self) -> dict[str, Any]:
        if (written_at := modified_at(str(self._path))) != self._read_at:
            self._registry, self._read_at = known_projects(self._home), written_at
        return self._registry

    def _project(self, id: str, place: dict[str, Any], parent: Project | None = None) -> Project:
        """A project as it is in one of its checkouts: `place` has that one's `root`, and perhaps its `tree`."""
        entry = self._registry["projects"][id]
        tree_id, *first_key = place.get("tree") or [""]
        return Project(
            id,
            entry["name"],
            Path(place["root"]),
            keys=tuple(dict.fromkeys([*first_key, *keys_of(id, entry)])),
            key=entry.get("key", ""),
            tree_id=tree_id,
            inherited=tuple(entry.get("inherited", ())),
            parent=parent,
        )

    def _identify(self, checkout: Checkout) -> Project:
        outer = superproject(checkout, self._home)
        parent = self._identify(outer) if outer else None
        fingerprint = checkout.fingerprint()
        if not checkout.is_as_noted(self._current()["checkouts"].get(fingerprint, {})):
            try:
                with self._updating():
                    self._register(checkout)
            except (OSError, BusyError):  # a read-only store still knows the project while it runs
                self._register(checkout)
        seen = self._registry["checkouts"][fingerprint]
        return self._project(seen["project"], {**seen, "root": checkout.root}, parent)

    def _register(self, checkout: Checkout, same_as: str = "") -> None:
        from holdtrue.core.store.registry import Registry

        Registry(self._registry, self._home).register(checkout, same_as)
        project_keys.adopt(Path(self._home), self._registry["projects"])
