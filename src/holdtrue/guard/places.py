"""Which project a path lies in, read from the registry that `store.projects` keeps. Git is not run."""

from __future__ import annotations

import os

from holdtrue.guard.globs import within
from holdtrue.model.checkout import Checkout, keys_of, known_projects, locate, superproject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class Places:
    def __init__(self, home: str, folder: str, register: Callable[[str], object]) -> None:
        """`folder` is where the agent works. `register` adds a checkout that the registry has not seen."""
        self.home = home
        self.folder = os.path.realpath(folder)
        self._register = register
        self._registry = known_projects(home)
        self._located: dict[str, Checkout | None] = {}
        self._parents: dict[str, Checkout | None] = {}
        self._checked: set[str] = set()
        self.here = self.around(self.folder)

    def around(self, folder: str) -> Checkout | None:
        if folder not in self._located:
            self._located[folder] = locate(folder, self.home) or self._plain_project(folder)
        return self._located[folder]

    def holding(self, path: str) -> list[Checkout]:
        """The checkout that a path is in, the agent's own, and those that have either as a submodule."""
        nearest = self.around(path if os.path.isdir(path) else os.path.dirname(path))
        found: dict[str, Checkout] = {}
        for start in (nearest, self.here):
            checkout = start
            while checkout and checkout.root not in found:
                found[checkout.root] = checkout
                checkout = self._parent(checkout)
        return list(found.values())

    def working_in(self, folder: str) -> list[Checkout]:
        """The projects whose rules bind a command. Outside any, and in a submodule, that is the agent's own."""
        found = self.holding(os.path.realpath(folder))
        return [checkout for checkout in found if within(found[0].root, checkout.root)]

    def keys(self, checkout: Checkout) -> set[str]:
        """All that a memory's or a rule's `project` may say to mean this checkout."""
        if checkout.root not in self._checked:
            self._checked.add(checkout.root)
            if not checkout.is_as_noted(self._registry["checkouts"].get(checkout.fingerprint(), {})):
                self._register(checkout.root)
                self._registry = known_projects(self.home)
        id, project = self._project(checkout)
        return {project["name"], *keys_of(id, project)} if project else set()

    def name(self) -> str:
        """The name of the agent's project, if it is a known one."""
        return str(self._project(self.here)[1].get("name", "")) if self.here else ""

    def _parent(self, checkout: Checkout) -> Checkout | None:
        if checkout.root not in self._parents:
            self._parents[checkout.root] = superproject(checkout, self.home)
        return self._parents[checkout.root]

    def _project(self, checkout: Checkout) -> tuple[str, dict[str, Any]]:
        if checkout.fingerprint() not in self._registry["checkouts"]:
            self._registry = known_projects(self.home)
        id = self._registry["checkouts"].get(checkout.fingerprint(), {}).get("project", "")
        return id, self._registry["projects"].get(id, {})

    def _plain_project(self, folder: str) -> Checkout | None:
        """A folder with no repository is a project once it was named as one."""
        checkouts = (Checkout(project["root"]) for project in self._registry["projects"].values())
        known = (c for c in checkouts if c.fingerprint() in self._registry["checkouts"])
        return next((checkout for checkout in known if within(folder, checkout.root)), None)
