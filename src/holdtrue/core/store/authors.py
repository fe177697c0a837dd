"""Who committed a version of a shared file. Git takes the committer's word for the name."""

import hashlib
from pathlib import Path

from holdtrue.core.store import files, git
from holdtrue.model.result import Frozen
from holdtrue.model.text import inert, shorten

_PATIENCE_SECONDS = 3
_MOST_COMMITS = 200  # of one file


class Authorship(Frozen):
    author: str = ""
    commit: str = ""


def of_files(root: Path) -> dict[str, Authorship]:
    """The last commit to each file of a tree, by its path there."""
    changes = _log(root, "--name-only", "--relative", "--no-renames", "--", ".")
    return {path: authorship for authorship, paths in reversed(changes) for path in paths.splitlines()}


def of_line(root: Path, path: str, line: str) -> Authorship:
    """The commit that brought a line into a file."""
    return next((authorship for authorship, _ in _log(root, "-1", f"-S{line}", "--", path)), Authorship())


def of_contents(root: Path, path: str, contents: list[str]) -> list[Authorship]:
    """For each content, the first commit that gave the file just that."""
    changes = _log(root, f"-{_MOST_COMMITS}", "--all", "--raw", "--no-abbrev", "--", path)
    first = {"".join(change.split()[3:4]): authorship for authorship, change in changes}
    return [next((first[blob] for blob in blob_names(content) if blob in first), Authorship()) for content in contents]


def blob_names(content: str) -> set[str]:
    """The names that git would give a content, with either hash and either kind of line end."""

    forms = {content.encode(), files.unix_lines(content).encode()}
    objects = [b"blob %d\0%s" % (len(form), form) for form in forms]
    return {hashlib.new(hash, data).hexdigest() for data in objects for hash in ("sha1", "sha256")}


def _log(root: Path, *arguments: str) -> list[tuple[Authorship, str]]:
    """Newest first: each commit, and what git printed under it."""
    asked = ("-c", "core.quotePath=false", "log", "--no-show-signature", "--format=%x00%H %an", *arguments)
    found = []
    for entry in (git.ask(root, *asked, timeout=_PATIENCE_SECONDS) or "").split("\0")[1:]:
        heading, _, change = entry.partition("\n")
        commit, _, author = heading.partition(" ")
        found.append((Authorship(shorten(inert(author), 80), commit[:12]), change))
    return found
