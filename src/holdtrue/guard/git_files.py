"""Git commands that name no path, and the files that they would read or overwrite. Only git knows which those are."""

from __future__ import annotations

import os

from holdtrue.guard.call import Call
from holdtrue.model.checkout import ask_git

Listing = tuple[str, ...]
"""The arguments with which git lists files."""

TRACKED: Listing = ("ls-files",)
_CHANGED: Listing = ("diff", "--name-only", "--no-renames", "--relative")
_UNTRACKED: Listing = ("ls-files", "--others", "--exclude-standard")
_UNTRACKED_OR_IGNORED: Listing = ("ls-files", "--others", "--directory")


def discarded_by(call: Call) -> list[Listing]:
    """What a call takes out of the working tree, if it is one that does so wholesale."""
    subcommand, *rest = call.operands or [""]
    resets = subcommand == "reset" and call.flags & {"--hard", "--merge"}
    if resets or (subcommand in ("checkout", "switch") and "--force" in call.flags):
        commits = ["HEAD", *(word for word in rest[:1] if not word.startswith("-"))]
        return [(*_CHANGED, commit) for commit in commits]
    if subcommand == "stash" and rest[:1] in ([], ["push"], ["save"]):
        ignored, untracked = call.flags & {"-a", "--all"}, call.flags & {"-u", "--include-untracked"}
        return [(*_CHANGED, "HEAD"), *([_UNTRACKED_OR_IGNORED] if ignored else [_UNTRACKED] if untracked else [])]
    if subcommand == "clean" and not rest and "--dry-run" not in call.flags:
        return [_UNTRACKED_OR_IGNORED if call.flags & {"-x", "-X"} else _UNTRACKED]
    return []


def listed(folder: str, listing: Listing) -> list[str]:
    """The paths that git lists below a folder."""
    names = ask_git(folder, listing[0], "-z", *listing[1:], "--").split("\0")
    return [os.path.join(folder, name) for name in names if name]
