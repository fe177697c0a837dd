"""The files of a tree that travel: its records, and nothing of this machine's.

It is a list of what may go rather than of what may not, so a new kind of local file stays local.
"""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from holdtrue.core.store import line_format, project_keys, purge_list
from holdtrue.core.store.trees import FORMAT_FILE
from holdtrue.model import limits

FOLDERS = ("memories", "wiki", "raw", "edges", line_format.FOLDER)
FILES = (FORMAT_FILE, line_format.FILE, line_format.SIDECAR, project_keys.FILE, purge_list.FILE)
MAX_BYTES = limits.RAW_FILE_BYTES
# A hidden or empty part (`..` and `.git` among them), git's short name on Windows, a control or a broken character.
_UNSAFE = r"(?:^|/)(?:[./]|$|git~\d)|[\\\0-\x1f\ud800-\udfff]" + (r'|[:*?"<>|]' if os.name == "nt" else "")


def is_safe(path: str) -> bool:
    """Whether a path that came from elsewhere stays inside the folder that it is written to, and is visible there."""
    return not re.search(_UNSAFE, path, re.I)


def is_carried(path: str) -> bool:
    folder, slash, _ = path.partition("/")
    return (folder in FOLDERS if slash else path in FILES) and is_safe(path)


def walk(root: Path, places: tuple[str, ...] = (*FILES, *FOLDERS)) -> Iterator[tuple[str, bool]]:
    """Every visible file in these places, and whether it can travel: a link or an oversized file can't."""
    for place in places:
        try:
            status = os.lstat(root / place)
        except FileNotFoundError:
            continue
        if stat.S_ISDIR(status.st_mode):
            names = sorted(name for name in os.listdir(root / place) if not name.startswith("."))
            yield from walk(root, tuple(f"{place}/{name}" for name in names))
        else:
            yield place, stat.S_ISREG(status.st_mode) and status.st_size <= MAX_BYTES and is_safe(place)
