"""Lines: short project facts in one bounded text file, on the store's own lock, gates and quarantine."""

from holdtrue.ops.lines.recency import add, import_lines, list_lines, plan_add, prune, search, touch
from holdtrue.ops.lines.tombstones import archive, promote, remove, supersede

__all__ = [
    "add",
    "archive",
    "import_lines",
    "list_lines",
    "plan_add",
    "promote",
    "prune",
    "remove",
    "search",
    "supersede",
    "touch",
]
