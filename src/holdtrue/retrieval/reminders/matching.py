"""The memories that match a moment. A hook runs this on every tool call, so it loads no more than it needs."""

from __future__ import annotations

from holdtrue.retrieval.reminders import exact
from holdtrue.retrieval.reminders.moment import PROMPT

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection
    from sqlite3 import Connection

    from holdtrue.core.inference.space import Space
    from holdtrue.retrieval.reminders.moment import Match, Moment


def matches(db: Connection, moment: Moment, projects: Collection[str], space: Space | None = None) -> list[Match]:
    """The best first."""
    if moment.kind != PROMPT:
        return exact.matches(db, moment, projects)
    from holdtrue.retrieval.reminders import fit

    return fit.matches(db, moment, projects, space)
