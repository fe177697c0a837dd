"""Which project a path lies in, read from the registry that `store.projects` keeps. Git is not run."""

import os
from collections.abc import Callable
from functools import cache

from holdtrue.guard.globs import within
from holdtrue.model.checkout import Checkout, keys_of, known_projects, locate, superproject


class Places:
    def __init__(self, home: str, folder: str, register: Callable[[str], object]) -> None:
        """`folder` is where the agent works. `register` adds a checkout that the registry has not seen."""
        self.home = home
        self.folder = os.path.realpath(folder)
        self._register = register
        self._registry = known_projects(home)
        self.around = cache(lambda folder: locate(folder, home) or self._plain_project(folder))
        self._parent = cache(lambda checkout: superproject(checkout, home))
        self._checked: set[str] = set()
        self.here = self.around(self.folder)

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
        id = self._project_id(checkout)
        project = self._registry["projects"].get(id)
        return {project["name"], *keys_of(id, project)} if project else set()

    def name(self) -> str:
        """The name of the agent's project, if it is a known one."""
        id = self.here and self._project_id(self.here)
        return str(self._registry["projects"].get(id, {}).get("name", ""))

    def _project_id(self, checkout: Checkout) -> str:
        if checkout.fingerprint() not in self._registry["checkouts"]:
            self._registry = known_projects(self.home)
        return str(self._registry["checkouts"].get(checkout.fingerprint(), {}).get("project", ""))

    def _plain_project(self, folder: str) -> Checkout | None:
        """A folder with no repository is a project once it was named as one."""
        checkouts = (Checkout(project["root"]) for project in self._registry["projects"].values())
        known = (c for c in checkouts if c.fingerprint() in self._registry["checkouts"])
        return next((checkout for checkout in known if within(folder, checkout.root)), None)
