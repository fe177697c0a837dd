"""The whole graph, kept by a long-lived reader. After a write, only the links that it can affect are resolved again."""

from holdtrue.content.graph.tally import Tally
from holdtrue.core.index.follower import Follower
from holdtrue.core.index.graph import Arc, Graph
from holdtrue.core.session import Session

_MANY = 1_000  # changed records, past which starting afresh is quicker


class KeptGraph:
    def __init__(self) -> None:
        self._follower = Follower()
        self._arcs: dict[int, list[Arc]] = {}  # by the row that says them
        self._tally = Tally("")

    def tally(self, session: Session) -> Tally:
        """The graph as the index now has it."""
        try:
            self._catch_up(session)
        except BaseException:
            self._follower.forget()
            raise
        return self._tally

    def _catch_up(self, session: Session) -> None:
        view = session.view()
        came, went, is_first = self._follower.catch_up(
            session.catalog, view.of("memory", "page", "edge").with_retired()
        )
        graph = Graph(session.catalog, view)
        if is_first or len(came) + len(went) > _MANY:
            self._arcs, self._tally, arcs = {}, Tally(view.today), graph.all()
        else:
            rows = came | went | graph.rows_naming(came) | self._rows_reaching(went)
            for row in rows:
                for arc in self._arcs.pop(row, ()):
                    self._tally.count(arc, -1)
            arcs = graph.said_by(rows)
        for arc in arcs:
            self._arcs.setdefault(arc.row, []).append(arc)
            self._tally.count(arc)

    def _rows_reaching(self, ends: set[int]) -> set[int]:
        return {
            arc.row
            for arcs in (self._arcs.values() if ends else ())
            for arc in arcs
            if not ends.isdisjoint(arc.rests_on)
        }
