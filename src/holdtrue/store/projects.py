"""Project identity: a project is its repository, not its folder.

A project answers to several *keys*, any of which may stand in a memory's `project` field: its root
commit and its remote, which every clone shares, and an id of this machine's own for the time before
either exists. The registry remembers them by the checkout's fingerprint, so git runs once per clone.
"""

import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from holdtrue.model.checkout import Checkout, known_projects, locate, modified_at
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.home import state_path
from holdtrue.model.text import digest, slug
from holdtrue.store import files, git, project_keys
from holdtrue.store.lock import BusyError, Lock

_KEY_LENGTH = 12


@frozen
class Project:
    id: str
    name: str
    root: Path
    keys: tuple[str, ...]  # the most portable first

    @property
    def label(self) -> str:
        """What is written in a memory's `project` field."""
        return f"{self.name}@{self.keys[0]}"

    def owns(self, label: str) -> bool:
        """Whether a `project` field means this project. A hand-written one may give only the name."""
        return project_key(label) in (*self.keys, self.name)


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
        return [self._project(id) for id in self._current()["projects"]]

    def named(self, label: str) -> Project | None:
        """The one project that a name or a `project` field means."""
        matches = [project for project in self.all() if project.owns(label)]
        return matches[0] if len(matches) == 1 else None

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
            known = ", ".join(str(project.root) for project in self.all()[-20:]) or "none yet"
            raise HoldtrueError(
                "bad_project",
                f"{shown(folder, 200)} is not the absolute path of a folder.",
                f"Give the project's absolute path. Known projects: {known}.",
            )
        return self.around(folder) or self._identify(Checkout(os.path.realpath(folder)))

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

    def _project(self, id: str, root: str = "") -> Project:
        entry = self._registry["projects"][id]
        keys = tuple(dict.fromkeys([*entry["commits"], *entry["remotes"], id, *entry.get("elsewhere", ())]))
        return Project(id, entry["name"], Path(root or entry["root"]), keys)

    def _identify(self, checkout: Checkout) -> Project:
        fingerprint = checkout.fingerprint()
        seen = self._current()["checkouts"].get(fingerprint)
        if not seen or seen["stamp"] != _stamp(checkout, seen["unborn"]):
            try:
                with self._updating():
                    self._register(checkout)
            except (OSError, BusyError):  # a read-only store still knows the project while it runs
                self._register(checkout)
            seen = self._registry["checkouts"][fingerprint]
        return self._project(seen["project"], checkout.root)

    def _register(self, checkout: Checkout) -> None:
        origin = _Origin.of(checkout)
        id = self._recognise(checkout, origin) or digest(checkout.fingerprint())[:_KEY_LENGTH]
        main = Path(checkout.common).parent if checkout.common.endswith(".git") else Path(checkout.root)
        projects = self._registry["projects"]
        entry = projects.setdefault(id, {"name": slug(main.name) or "project", "commits": [], "remotes": []})
        entry["root"] = str(main if (main / ".git").exists() else checkout.root)
        for field, keys in (("commits", origin.commits), ("remotes", origin.remotes)):
            taken = {key for other in projects.values() for key in other[field]}
            entry[field] += [key for key in keys if key not in taken]
        unborn = not origin.commits
        seen = {"project": id, "stamp": _stamp(checkout, unborn), "unborn": unborn}
        self._registry["checkouts"][checkout.fingerprint()] = seen
        project_keys.adopt(Path(self._home), projects)

    def _recognise(self, checkout: Checkout, origin: "_Origin") -> str | None:
        checkouts, projects = self._registry["checkouts"], self._registry["projects"]
        source = locate(origin.local, self._home) if origin.local else None
        if source and source.root == origin.local and source.fingerprint() not in checkouts:
            checkouts[source.fingerprint()] = {}  # two repositories may be each other's remote
            self._register(source)
        relatives = [checkout, Checkout(checkout.root)]
        if source and source.root == origin.local:
            relatives.append(source)
        for relative in relatives:
            if seen := checkouts.get(relative.fingerprint()):
                return str(seen["project"])
        for id, entry in projects.items():
            if set(origin.remotes) & set(entry["remotes"]):
                return str(id)
        for id, entry in projects.items():
            # Scripts make identical first commits in unrelated repositories. A shared one counts
            # only for a clone, or where the repository has moved.
            related = origin.fetched or entry["root"] == checkout.root or not os.path.isdir(entry["root"])
            if related and set(origin.commits) & set(entry["commits"]):
                return str(id)
            if origin.boundary and git.ask(entry["root"], "cat-file", "-e", origin.boundary) is not None:
                return str(id)
        return None


@frozen
class _Origin:
    """What git says of where a repository came from."""

    commits: tuple[str, ...] = ()
    remotes: tuple[str, ...] = ()
    local: str = ""  # the remote, when it is a folder on this machine
    boundary: str = ""  # where a shallow clone's history stops
    fetched: bool = False

    @classmethod
    def of(cls, checkout: Checkout) -> "_Origin":
        if not checkout.common:
            return cls()

        def words(*arguments: str) -> list[str]:
            return (git.ask(checkout.root, *arguments) or "").split()

        roots = words("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
        shallow = os.path.exists(os.path.join(checkout.common, "shallow"))
        names = words("remote")
        name = "origin" if "origin" in names else next(iter(names), "")
        url = (git.ask(checkout.root, "config", "--get", f"remote.{name}.url") or "").strip()
        local = ""
        with suppress(OSError):
            if url and (folder := Path(checkout.root, url.removeprefix("file://"))).is_dir():
                url = local = str(folder.resolve())
        return cls(
            commits=() if shallow else tuple(root[:_KEY_LENGTH] for root in roots),
            remotes=(digest(_address(url))[:_KEY_LENGTH],) if url else (),
            local=local,
            boundary=roots[0] if shallow and roots else "",
            fetched=bool(words("for-each-ref", "--count=1", "refs/remotes")),
        )


def _address(url: str) -> str:
    """A remote without its protocol, user and port, so that its SSH and HTTPS forms are equal."""
    bare = re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", url.lower())
    return re.sub(r":(?:\d+/)?", "/", bare, count=1).rstrip("/").removesuffix(".git")


def _stamp(checkout: Checkout, unborn: bool) -> str:
    """Changes when git may have something new to say: another remote, a move, a first commit."""
    watched = ("config", "shallow", *(("refs/heads", "logs/HEAD") if unborn else ()))
    times = [modified_at(os.path.join(checkout.common, name)) for name in watched if checkout.common]
    return f"{checkout.common}:{times}"
