"""Who committed a version of a shared file. Git takes the committer's word for the name."""

import hashlib
from pathlib import Path

from holdtrue.model.frozen import frozen
from holdtrue.model.text import inert, shorten
from holdtrue.store import files, git

_PATIENCE_SECONDS = 3
_MOST_COMMITS = 200  # of one file


@frozen
class Authorship:
    author: str = ""
    commit: str = ""


def of_file(root: Path, path: str, *, line: str = "") -> Authorship:
    """The last commit to a file of a tree, or the one that brought a line into it."""
    found = _log(root, "-1", *([f"-S{line}"] if line else []), "--", path)
    return found[0][0] if found else Authorship()


def of_contents(root: Path, path: str, contents: list[str]) -> list[Authorship]:
    """For each content, the first commit that gave the file just that."""
    changes = _log(root, f"-{_MOST_COMMITS}", "--all", "--raw", "--no-abbrev", "--", path)
    first = {blob: authorship for authorship, blob in changes}
    return [next((first[blob] for blob in blob_names(content) if blob in first), Authorship()) for content in contents]


def blob_names(content: str) -> set[str]:
    """The names that git would give a content, with either hash and either kind of line end."""

    forms = {content.encode(), files.unix_lines(content).encode()}
    objects = [b"blob %d\0%s" % (len(form), form) for form in forms]
    return {hashlib.new(hash, data).hexdigest() for data in objects for hash in ("sha1", "sha256")}


def _log(root: Path, *arguments: str) -> list[tuple[Authorship, str]]:
    """Newest first: each commit, and with `--raw` the blob that it left."""
    asked = ("log", "--no-show-signature", "--format=%x00%H %an", *arguments)
    found = []
    for entry in (git.ask(root, *asked, timeout=_PATIENCE_SECONDS) or "").split("\0")[1:]:
        heading, _, change = entry.partition("\n")
        commit, _, author = heading.partition(" ")
        found.append((Authorship(shorten(inert(author), 80), commit[:12]), "".join(change.split()[3:4])))
    return found
