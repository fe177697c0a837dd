"""The memories that matter most to a brief."""

from holdtrue.index.catalog import Catalog
from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry

# It has all that eligibility asks, so a project's memories are counted without reading them.
SCHEMA = "CREATE INDEX records_by_project ON records (project, type, updated, row, kind, tree, trust, until);"
# What an agent can least work out from the code comes first.
_TYPES = ("preference", "decision", "project", "procedure", "fact", "note")
_NEWEST = "r.updated DESC, r.row DESC"


def key_memories(catalog: Catalog, view: View, limit: int) -> list[Entry]:
    """Rules, then this project's memories, then the user's; by type, and newest first. No standing preferences."""
    ruled = "SELECT row FROM records WHERE attention AND NOT standing AND json_type(data, '$.enforce') NOT NULL"
    found = {entry.row: entry for entry in catalog.select(view.only_here(), f"r.row IN ({ruled})", (), _NEWEST, limit)}
    for keys in (view.project.visible_keys if view.project else (), ("",)):
        for type in _TYPES:
            where, room = "r.project = ? AND r.type = ? AND NOT r.standing", max(0, limit - len(found))
            entries = [entry for key in keys for entry in catalog.select(view, where, (key, type), _NEWEST, room)]
            entries.sort(key=lambda entry: entry.record.updated_at, reverse=True)
            found |= {entry.row: entry for entry in entries[:room]}
    return sorted(found.values(), key=lambda entry: entry.record.unreviewed)
