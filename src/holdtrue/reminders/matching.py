"""The ids that match a moment. A hook runs this on every tool call, so each part is loaded only when it is needed."""

from __future__ import annotations

from holdtrue.reminders import exact, subject

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from sqlite3 import Connection

    from holdtrue.inference.space import Space
    from holdtrue.reminders.moment import Moment


def matching_ids(db: Connection, moment: Moment, projects: Collection[str], space: Space | None = None) -> list[str]:
    """Exact matches, then likely ones."""
    ids = list(exact.matches(db, moment, projects))
    if about := subject.of(moment):
        from holdtrue.reminders.likely import candidates

        ids += [each.id for each in candidates(db, moment.kind, about, projects, space) if each.shown]
    return list(dict.fromkeys(ids))
