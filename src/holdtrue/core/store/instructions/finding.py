"""Which files are instruction files, which of them a checkout has, and which they take in with `@path`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from holdtrue.core.store import git
from holdtrue.core.store.wikilinks import NOTE_SUFFIXES
from holdtrue.model.checkout import git_folder
from holdtrue.model.result import Frozen

# Upper case, as the clients want them: a vault's note on Claude is not an instruction.
_FILES = (
    r"/(?:(?:CLAUDE|AGENTS?|GEMINI)(?:\.local|\.override)?\.(?:md|MD)|\.(?:cursor|windsurf|cline)rules|copilot-instructions\.md"
    r"|[^/]+\.instructions\.md|[^/]+\.mdc|(?:\.(?:claude|cursor|windsurf)/rules|\.clinerules)/.+\.md)$"
)
_USUAL_FOLDERS = (
    *("", ".claude", ".claude/rules", ".cursor/rules", ".windsurf/rules", ".clinerules"),
    *(".github", ".github/instructions"),
)
_OTHER_PEOPLES = {"node_modules", "vendor", "third_party", "third-party"}
_GIT_SECONDS = 2

INCLUDE_DEPTH = 5  # as far as Claude Code follows them

_CODE = re.compile(r"^[ \t]*(```|~~~)(?s:.*?)(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.M)
_INCLUDE = re.compile(r"(?<![^\s(*_])@((?:[\w.~/-]|\\ )*\w)")
_PROSE = (*NOTE_SUFFIXES, ".mdc", ".txt")


def is_instructions(file: Path) -> bool:
    return bool(re.search(_FILES, file.as_posix()))


def files_of(root: Path) -> list[Path]:
    """Those that git doesn't ignore and those in the usual places, personal ones too. The shallowest come first."""
    names = (git.ask(root, "ls-files", "-coz", "--exclude-standard", timeout=_GIT_SECONDS) or "").split("\0")
    listed = (root / name for name in names if name.endswith((".md", ".MD", ".mdc", "rules")))
    usual = (file for folder in _USUAL_FOLDERS for file in (root / folder).glob("*"))
    found = (
        file
        for file in {*usual, *listed}
        if is_instructions(file)
        and file.as_posix().isprintable()
        and not _OTHER_PEOPLES & set(file.relative_to(root).parts)
        and file.is_file()
        and file.resolve() == root.resolve() / file.relative_to(root)  # no link leads to it
    )
    return sorted(found, key=lambda file: (len(file.parts), file))


def signs_of_new_files(root: Path) -> list[Path]:
    """What changes when a checkout gains an instruction file: a usual folder, or git's list of files."""
    return [*(root / folder for folder in _USUAL_FOLDERS), Path(git_folder(str(root)), "index")]


class Include(Frozen):
    written: str
    line: int
    file: Path | None = None
    problem: str = ""  # why it is not followed


def includes_in(text: str, file: Path, within: Path) -> Iterator[Include]:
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
