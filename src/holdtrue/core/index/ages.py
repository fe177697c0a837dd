"""Finding records by how long ago they were last written."""

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.eligibility import View
from holdtrue.core.index.entry import Entry


def untouched_since(catalog: Catalog, view: View, day: str, after_row: int, limit: int) -> list[Entry]:
    """A page of the records last written before `day`, in the order of their rows."""
    return list(catalog.select(view, "r.row > ? AND +r.updated < ?", (after_row, day), "r.row", limit))
