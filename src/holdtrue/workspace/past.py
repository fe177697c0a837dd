"""The history that travels with a Markdown tree: written by `workspace export`, or else found in its git commits."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from holdtrue.core.store import git, markdown
from holdtrue.model import dates
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.sharing.replica import Replica

FILE = "history/revisions.jsonl"
_GIT_SECONDS = 600


@frozen
class Earlier:
    """One version of a file."""

    path: str  # where the record lies now
    at: str
    actor: str
    member: str
    content: str

    def line(self) -> str:
        return json.dumps(asdict(self), ensure_ascii=False) + "\n"


def read(root: Path) -> dict[str, list[Earlier]]:
    """By path, oldest first."""
    by_path = defaultdict(list)
    for earlier in _exported(root / FILE) if (root / FILE).is_file() else _committed(root):
        by_path[earlier.path].append(earlier)
    return by_path


def _exported(path: Path) -> Iterator[Earlier]:
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                if line.strip():
                    said = json.loads(line)
                    words = (str(said[key]) for key in ("actor", "member", "content"))
                    yield Earlier(str(said["path"]), dates.parse(str(said["at"])), *words)
            except (ValueError, KeyError, TypeError) as error:
                cause = f"{path}, line {number}, is not a revision. Nothing was imported."
                raise HoldtrueError("unreadable", cause, "Correct or delete that line.") from error


def _committed(root: Path) -> list[Earlier]:
    """Each commit's author stands as the member. Renames are followed."""
    listing = ("log", "-z", "--raw", "--no-abbrev", "--find-renames", "--relative", "--format=%at %an")
    fields = iter((git.ask(root, *listing, "--", *markdown.FOLDERS.values(), timeout=_GIT_SECONDS) or "").split("\0"))
    changes, now_at, seconds, author = [], dict[str, str](), "0", ""
    for field in fields:  # the newest commit first
        if not field.lstrip("\n").startswith(":"):
            seconds, _, author = field.partition(" ")
            continue
        *_, blob, status = field.split()
        path = former = next(fields)
        if status.startswith("R"):
            path = next(fields)
            now_at[former] = now_at.get(path, path)
        if status != "D" and status != "R100":
            changes.append((now_at.get(path, path), dates.from_epoch(int(seconds)), author, blob))
    if not changes:
        return []
    repository = Replica(Path((git.ask(root, "rev-parse", "--absolute-git-dir") or "").rstrip("\n")), root)
    contents = repository.read(blob for *_, blob in changes)
    return [
        Earlier(path, at, "user", author, contents[blob].decode(errors="replace"))
        for path, at, author, blob in reversed(changes)
    ]
