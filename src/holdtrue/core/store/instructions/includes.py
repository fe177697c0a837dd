"""The files that an instruction file takes in with `@path`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from holdtrue.core.store.wikilinks import NOTE_SUFFIXES
from holdtrue.model.frozen import frozen

DEPTH = 5  # as far as Claude Code follows them

_CODE = re.compile(r"^[ \t]*(```|~~~)(?s:.*?)(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.M)
_INCLUDE = re.compile(r"(?<![^\s(*_])@((?:[\w.~/-]|\\ )*\w)")
_PROSE = (*NOTE_SUFFIXES, ".mdc", ".txt")


@frozen
class Include:
    written: str
    line: int
    file: Path | None = None
    problem: str = ""  # why it is not followed


def found_in(text: str, file: Path, within: Path) -> Iterator[Include]:
    """Only prose under `within` is followed, so that a cloned repository's file can't have a key or a diary read."""
    prose = _CODE.sub(lambda code: "\n" * code[0].count("\n"), text)
    for number, line in enumerate(prose.split("\n"), 1):
        for written in _INCLUDE.findall(line):
            path = os.path.expanduser(written.replace("\\ ", " "))
            target = next((folder / path for folder in (file.parent, within) if os.path.isfile(folder / path)), None)
            if target:
                problem = _why_not_follow(target.resolve(), within)
                yield Include(written, number, None if problem else target.resolve(), problem)
            elif written.lower().endswith(_PROSE):  # anything else is a person, a package or a decorator
                yield Include(written, number, problem="which doesn't exist.")


def is_only_includes(words: str) -> bool:
    """Whether these words only point at other files, as "See @docs/git.md" does."""
    paths = [path for path in _INCLUDE.findall(words) if re.search(r"\.[a-z]{1,4}$", path)]
    rest = re.findall(r"\w+", _INCLUDE.sub("", words).lower())
    return bool(paths) and set(rest) <= {"see", "read", "also", "and", "import", "include"}


def _why_not_follow(target: Path, within: Path) -> str:
    if not target.is_relative_to(within):
        return f"which lies outside {within}. Import it by itself if you want it."
    if not target.name.lower().endswith(_PROSE) and target.name not in ("README", "CONTRIBUTING"):
        return "which is not Markdown or plain text."
    return ""
