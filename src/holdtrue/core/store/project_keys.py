"""The keys that mean one project, as other machines know them: one line of a synced tree's file for each project.

A shallow clone can't see its root commit, and no other machine knows the id that a project had before its first
commit. Without this file, memories that are filed under those keys would belong to no project there.
"""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdtrue.core.store import files
from holdtrue.model import limits
from holdtrue.model.checkout import keys_of
from holdtrue.model.errors import UnreadableError

FILE = "projects.txt"


def groups(data: bytes) -> list[set[str]]:
    return [set(re.findall(r"\b[0-9a-f]{12}\b", line)) for line in data.decode(errors="replace").split("\n")]


def with_keys(data: bytes, keys: tuple[str, ...]) -> bytes:
    """The file's content once it says that these keys are one project."""
    if len(keys) < 2 or any(group >= set(keys) for group in groups(data)):
        return data
    return b"\n".join([*data.splitlines(), " ".join(keys).encode(), b""])


def adopt(home: Path, projects: dict[str, Any]) -> None:
    """Note in the registry the keys that each project has `elsewhere`. A key of a project known here stays its own."""
    known = [group for path in (home / FILE, *home.glob(f"teams/*/{FILE}")) for group in _read(path)]
    taken = {key for id, entry in projects.items() for key in keys_of(id, {**entry, "elsewhere": ()})}
    for id, entry in projects.items():
        entry["elsewhere"] = sorted({key for group in known if _means(group, id, entry) for key in group} - taken)


def _means(group: set[str], id: str, project: dict[str, Any]) -> bool:
    """Every copy of a template has its root commit, so that counts only while one side has no remote."""
    if group & {id, project.get("key"), *project["remotes"]}:
        return True
    names_a_remote = len(group) > len(("root commit", "id"))
    return bool(group & set(project["commits"])) and not (names_a_remote and project["remotes"])


def _read(path: Path) -> list[set[str]]:
    with suppress(FileNotFoundError, UnreadableError):
        return groups(files.read_bounded(path, limits.NOTE_FILE_BYTES))
    return []
