"""The memories that matter most to a brief."""

from holdtrue.index.catalog import NEWEST_FIRST, Catalog
from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry

# What an agent can least work out from the code comes first.
_TYPES = ("preference", "decision", "project", "procedure", "fact", "note")
_RECENT = 5_000  # rows looked through for them, so that a large store costs no more


def key_memories(catalog: Catalog, view: View, limit: int) -> list[Entry]:
    """Rules, then this project's memories, then the user's; by type, and newest first. No standing preferences."""
    by_type = " ".join(f"WHEN '{type}' THEN {rank}" for rank, type in enumerate(_TYPES))
    order = f"r.project = '', CASE r.type {by_type} END, {NEWEST_FIRST}"
    eligible = f"SELECT row FROM records r WHERE {view.condition()} AND NOT standing"
    recent = f"{eligible} ORDER BY {NEWEST_FIRST} LIMIT {_RECENT}"
    best = f"r.row IN (SELECT row FROM records r WHERE row IN ({recent}) ORDER BY {order} LIMIT {limit})"
    ruled = catalog.select(
        view, "r.attention AND NOT r.standing AND json_type(data, '$.enforce') NOT NULL", (), order, limit
    )
    found = {entry.row: entry for entry in (*ruled, *catalog.select(view, best, (), order))}
    return sorted(found.values(), key=lambda entry: entry.record.unreviewed)[:limit]
