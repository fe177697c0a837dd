"""The words that a text would have if it followed the code's renames and new values."""

import posixpath
import re
from bisect import bisect_right
from collections.abc import Sequence

from holdtrue.checks.findings import Checked, Reference


def rewritten(text: str, start: int, checked: Sequence[Checked], folder: str = "", field: str = "text") -> str:
    """`text` begins at `start` of the field that was checked. History and URLs keep their words."""
    claimed = {finding.stale.successor for _, finding in checked if finding.stale and finding.state != "moved"}
    edits: dict[int, tuple[str, str]] = {}
    for reference, finding in checked:
        at, successor = reference.at - start, finding.stale.successor if finding.stale else ""
        if reference.kind == "anchor":
            edits |= _everywhere(text, reference, finding.new_name)
        elif reference.field != field:
            continue
        elif finding.new_name:
            edits[at] = (reference.name, finding.new_name)
        elif finding.stale and finding.stale.kind == "file" and successor:
            warns_of_the_old_name = finding.state == "moved" and successor in text and successor not in claimed
            if not warns_of_the_old_name:  # as "Don't use old.py, use new.py" does
                edits[at] = (reference.name, _spelt_like(reference.name, successor, folder, text[:at].endswith("](")))
    for at, (old, new) in sorted(edits.items(), reverse=True):
        if text[at : at + len(old)] == old:  # a value may be wrapped over two lines of a document
            text = text[:at] + new + text[at + len(old) :]
    return text


def _everywhere(text: str, reference: Reference, new_name: str) -> dict[int, tuple[str, str]]:
    matches = re.finditer(rf"(?<![\w/]){re.escape(reference.name)}(?![\w/]|\.\w)", text) if new_name else ()
    return {match.start(): (reference.name, new_name) for match in matches}


def _spelt_like(written: str, successor: str, folder: str, is_link: bool) -> str:
    """A link, or a path that starts with a dot, stays relative to its document."""
    if not is_link and not written.startswith(("./", "../")):
        return successor
    path = posixpath.relpath(f"/{successor}", f"/{folder}") + "/" * successor.endswith("/")
    return f"./{path}" if written.startswith("./") and not path.startswith("../") else path


def left_behind(text: str, checked: Sequence[Checked]) -> list[str]:
    """The renamed paths that a text still has."""
    lost = (finding.stale for _, finding in checked if finding.stale)
    renamed = dict.fromkeys(stale.path for stale in lost if stale.kind == "file" and stale.successor)
    return [path for path in renamed if re.search(rf"(?<![\w./-]){re.escape(path)}(?![\w-])", text)]


def by_line(text: str, checked: Sequence[Checked]) -> dict[int, tuple[int, str, list[Checked]]]:
    """For each line number with a reference: where the line starts, its text, and what was found on it."""
    starts = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
    lines: dict[int, tuple[int, str, list[Checked]]] = {}
    for one in sorted(checked, key=lambda one: one.reference.at):
        number = bisect_right(starts, one.reference.at)
        start = starts[number - 1]
        lines.setdefault(number, (start, text[start : starts[number] - 1].rstrip("\r"), []))[2].append(one)
    return lines
