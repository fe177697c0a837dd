"""Which files are instruction files, and which of them a checkout has."""

import re
from pathlib import Path

from holdtrue.core.store import git
from holdtrue.model.checkout import git_folder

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
