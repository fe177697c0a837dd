"""Which records have come and gone since a long-lived reader last looked, so that it need not read them all again.

A changed record gets a new row, so it shows as one that went and one that came.
"""

import json
from typing import NamedTuple

from holdtrue.core.index.catalog import Catalog
from holdtrue.core.index.eligibility import View


class Difference(NamedTuple):
    came: set[int]
    went: set[int]
    is_first: bool  # all that was worked out before is void, and `came` is every row


class Follower:
    def __init__(self) -> None:
        self._basis: object = None
        self.active: set[int] = set()
        self.retired: set[int] = set()

    def catch_up(self, catalog: Catalog, view: View) -> Difference:
        """A record that is retired or brought back in place has both gone and come."""
        is_first = self._basis != (catalog.db, view)
        was_active, was_retired = (set(), set()) if is_first else (self.active, self.retired)
        query = (
            f"SELECT json_group_array(iif(r.until > ?, r.row, -r.row)) FROM records r INDEXED BY records_in_brief "
            f"WHERE {view.condition()}"
        )
        rows = json.loads(catalog.db.execute(query, (view.today,)).fetchone()[0])
        self._basis = (catalog.db, view)
        self.active, self.retired = {row for row in rows if row > 0}, {-row for row in rows if row < 0}
        came = (self.active - was_active) | (self.retired - was_retired)
        return Difference(came, (was_active - self.active) | (was_retired - self.retired), is_first)

    def forget(self) -> None:
        """Start afresh next time, as after a failure halfway through acting on a difference."""
        self._basis = None
