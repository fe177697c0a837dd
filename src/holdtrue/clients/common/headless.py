"""Running a client so that it can only answer: no tools, hooks, MCP servers, instruction files or transcript."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path

from holdtrue.model.result import Frozen

SYSTEM_PROMPT = "You answer one job for Holdtrue, a memory for coding agents. You have no tools. Reply with JSON alone."


class Invocation(Frozen):
    """The job goes to its standard input, and the answer is its standard output."""

    arguments: list[str]
    environment: dict[str, str]


class Headless(Frozen):
    title: str  # with the vendor that gets the text
    program: str
    prepare: Callable[[str, Path, str], Invocation]  # given the program's path, a scratch folder and the model


def lend(login: Iterable[str], source: Path, target: Path) -> None:
    """Link a login's files into a scratch home. They are not copied, since a client renews its token in place."""
    for name in login:
        if (source / name).is_file():
            (os.link if os.name == "nt" else os.symlink)(source / name, target / name)
