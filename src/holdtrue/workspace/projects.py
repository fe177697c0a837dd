"""In a workspace a project is a name, and has no checkout."""

import os
import re
from pathlib import Path

from holdtrue.index import audience
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.text import slug
from holdtrue.store.projects import Project, Projects

NOWHERE = Path(os.devnull, "holdtrue-project")
"""What stands for the folder above each project's root. Nothing can exist under it."""
_PATH = re.compile(r"^[.~]|[/\\]")


class NamedProject(Project):
    @property
    def label(self) -> str:
        """A laptop takes a bare name to mean its own checkout of that name."""
        return self.name


def project_name(given: str) -> str:
    name = slug(given)
    if _PATH.search(given.strip()) or not name:
        example = slug(re.split(r"[/\\]", given.rstrip("/\\"))[-1]) or "shop"
        cause = f"In a workspace `project` is a name, and {shown(given, 200)} is not one."
        raise HoldtrueError("bad_project", cause, f"Give the name of the repository's folder, such as {example!r}.")
    return name


def name_in(label: str) -> str:
    """The name in a `project` field, which a laptop writes as name@key."""
    return slug(label.rpartition("@")[0] or label)


class NamedProjects(Projects):
    """Any name is a project. None is ever listed, since some member may be the only one to know of it."""

    def __init__(self) -> None:
        pass

    def all(self) -> list[Project]:
        return []

    def named(self, label: str) -> Project | None:
        name = name_in(label)
        return NamedProject(name, name, NOWHERE / name, (name,)) if name else None

    def around(self, folder: str) -> Project | None:
        """A member who is limited to one project is always in it."""
        allowed = audience.current().projects
        return self.named(allowed[0]) if len(allowed) == 1 else None

    def given(self, argument: str | os.PathLike[str]) -> Project:
        root = Path(argument)
        name = project_name(root.name if root.parent == NOWHERE else str(argument))
        if (allowed := audience.current().projects) and name not in allowed:
            raise not_allowed(allowed)
        return NamedProject(name, name, NOWHERE / name, (name,))


def not_allowed(allowed: tuple[str, ...]) -> HoldtrueError:
    return HoldtrueError(
        "project_not_allowed",
        f"This token is limited to the projects {', '.join(allowed)}. Nothing was changed.",
        'Give one of them as `project`, and for a preference also scope "project".',
    )
