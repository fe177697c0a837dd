"""The words that a text would have if it followed the code's renames."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Sequence

from holdtrue.checks.checker import Checked
from holdtrue.store import git


def rewritten(text: str, start: int, checked: Sequence[Checked], folder: str = "") -> str:
    """`text` begins at `start` of what was checked. Only claims change: history and URLs keep their words."""
    edits = {}
    for reference, finding in checked:
        at = reference.at - start
        if finding.renamed_to:
            for match in re.finditer(rf"(?<![\w/]){re.escape(reference.name)}(?![\w/]|\.\w)", text):
                edits[match.start()] = (reference.name, finding.renamed_to)
        elif finding.stale and (successor := finding.stale.successor):
            if reference.kind == "file":
                edits[at] = (reference.name, _spelt_like(reference.name, successor, folder, text[:at].endswith("](")))
            elif reference.kind == "symbol":
                edits[at] = (reference.name, successor)
    for at, (old, new) in sorted(edits.items(), reverse=True):
        text = text[:at] + new + text[at + len(old) :]
    return text


def _spelt_like(written: str, successor: str, folder: str, is_link: bool) -> str:
    """A link, or a path that starts with a dot, stays relative to its document."""
    if not is_link and not written.startswith(("./", "../")):
        return successor
    path = posixpath.relpath(f"/{successor}", f"/{folder}") + "/" * successor.endswith("/")
    return f"./{path}" if written.startswith("./") and not path.startswith("../") else path


def by_line(text: str, checked: Sequence[Checked]) -> dict[int, tuple[int, str, list[Checked]]]:
    """For each line number with a reference: where the line starts, its text, and what was found on it."""
    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
    lines: dict[int, tuple[int, str, list[Checked]]] = {}
    for one in sorted(checked, key=lambda one: one.reference.at):
        number = bisect_right(starts, one.reference.at)
        start = starts[number - 1]
        lines.setdefault(number, (start, text[start : starts[number] - 1].rstrip("\r"), []))[2].append(one)
    return lines


def last_change(root: str, place: str) -> str:
    """The latest commit to touch the file of a changed definition, or "" if the file has uncommitted changes."""
    path = place.rpartition(":")[0]
    if git.ask(root, "status", "--porcelain", "--", path):
        return ""
    return (git.ask(root, "rev-list", "-1", "HEAD", "--", path) or "").strip()
