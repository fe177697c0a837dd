"""The files that a patch changes: a unified diff, or the `*** Begin Patch` form that Codex writes."""

import os

_ENVELOPE_HEADS = ("*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: ")
_RENAME_HEADS = ("rename from ", "rename to ", "copy to ")
_MOST_BYTES = 4_000_000


def paths(patch: str) -> list[str]:
    found = []
    before = ""
    for line in patch.splitlines():
        for head in (*_ENVELOPE_HEADS, *_RENAME_HEADS):
            if line.startswith(head):
                found.append(line[len(head) :].strip())
        if line.startswith("+++ ") and before.startswith("--- "):
            names = (header[4:].partition("\t")[0].strip().strip('"') for header in (before, line))
            found += [name[2:] if name.startswith(("a/", "b/")) else name for name in names if name != "/dev/null"]
        before = line
    return list(dict.fromkeys(found))


def text_of(path: str) -> str:
    """The start of an ordinary file, or nothing. A pipe or a device is never opened."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return file.read(_MOST_BYTES).decode(errors="replace")
    except OSError:
        return ""
