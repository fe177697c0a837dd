"""Counting and paging through records, for a person who has no query."""

import sqlite3
from collections.abc import Sequence

from holdtrue.index import audience
from holdtrue.index.catalog import NEWEST_FIRST, Catalog
from holdtrue.index.eligibility import View
from holdtrue.index.entry import Entry
from holdtrue.model.text import fold

_TYPE = "iif(r.kind = 'memory', r.type, r.kind)"  # a page is listed as one more type


def listing(
    catalog: Catalog, view: View, *, type: str, tags: Sequence[str], retired: bool, skip: int, limit: int
) -> list[Entry]:
    """Newest first. With `retired`, only what is archived or expired."""
    where = ["r.row IN (SELECT row FROM tags WHERE tag = ?)"] * len(tags) + [f"? IN ('', {_TYPE})"]
    if retired:
        view = view.with_retired()
        where.append(f"r.until <= '{view.today}'")
    query = f"SELECT r.row FROM records r WHERE {' AND '.join(where)} AND {view.condition()} ORDER BY {NEWEST_FIRST}"
    rows = [row for (row,) in catalog.db.execute(f"{query} LIMIT ? OFFSET ?", (*map(fold, tags), type, limit, skip))]
    return catalog.first(view, rows, limit)


def by_type(catalog: Catalog, view: View) -> dict[str, int]:
    """How many records there are of each type, the commonest first."""
    query = f"SELECT {_TYPE}, count(*) FROM records r WHERE {view.condition()} GROUP BY 1 ORDER BY 2 DESC, 1"
    return dict(catalog.db.execute(query))


def common_tags(catalog: Catalog, view: View, limit: int) -> list[str]:
    query = f"SELECT tag FROM tags JOIN records r USING (row) WHERE {view.condition()} GROUP BY 1"
    return [tag for (tag,) in catalog.db.execute(f"{query} ORDER BY count(*) DESC, 1 LIMIT ?", (limit,))]


def completion(catalog: Catalog, opening: str) -> str:
    """The commonest indexed term that starts this way, if any."""
    query = "SELECT term FROM postings WHERE term BETWEEN ? AND ? AND +owner IN ('', ?) "
    query += "GROUP BY 1 ORDER BY sum(length(counts)) DESC, 1 LIMIT 1"
    found = catalog.db.execute(query, (opening, opening + "\U0010ffff", audience.current().member)).fetchone()
    return str(found[0]) if found else ""


def generation(db: sqlite3.Connection) -> tuple[object, ...]:
    """Differs after any change to a database, whichever connection made it."""
    return db, db.total_changes, db.execute("PRAGMA data_version").fetchone()
