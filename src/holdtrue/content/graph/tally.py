"""The distinct edges among some arcs, and how many neighbours each memory or page has."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple, TypeVar

from holdtrue.core.index.graph import Arc
from holdtrue.core.store.kinds.edges import PATH_LABELS, RELATES_TO

K = TypeVar("K", bound=Hashable)


class CountedEdge(NamedTuple):
    subject: str
    rel: str
    target: str


class Tally:
    """Only edges whose ends hold `today` count. Arcs can be taken out again, one by one."""

    def __init__(self, today: str, arcs: Iterable[Arc] = ()) -> None:
        self._today = today
        self.edges: Counter[CountedEdge] = Counter()
        self.unresolved: Counter[CountedEdge] = Counter()
        self.neighbours: dict[int, Counter[int]] = {}  # by row
        for arc in arcs:
            self.count(arc)

    def count(self, arc: Arc, times: int = 1) -> None:
        tail, head = arc.tail, arc.head
        if arc.rel in PATH_LABELS or any(end and end.until <= self._today for end in (tail, head)):
            return
        if not (tail and head):
            _add(
                self.unresolved,
                CountedEdge(tail.id if tail else arc.subject, arc.rel, head.id if head else arc.target),
                times,
            )
        elif tail.id != head.id:
            first, second = sorted((tail.id, head.id)) if arc.rel == RELATES_TO else (tail.id, head.id)
            _add(self.edges, CountedEdge(first, arc.rel, second), times)
            for one, other in ((tail.row, head.row), (head.row, tail.row)):
                _add(self.neighbours.setdefault(one, Counter()), other, times)
                if not self.neighbours[one]:
                    del self.neighbours[one]

    def degree(self, row: int) -> int:
        return len(self.neighbours.get(row, ()))

    def best_linked(self) -> list[int]:
        degrees = dict(zip(self.neighbours, map(len, self.neighbours.values()), strict=True))
        return sorted(sorted(degrees), key=degrees.__getitem__, reverse=True)

    def within(self, start: int, depth: int) -> list[int]:
        """The rows within `depth` links of one, the nearest first."""
        distances, rows = {start: 0}, [start]
        for row in rows:
            if distances[row] < depth:
                fresh = [other for other in self.neighbours.get(row, ()) if other not in distances]
                distances.update(dict.fromkeys(fresh, distances[row] + 1))
                rows += fresh
        return rows


def _add(counter: Counter[K], key: K, times: int) -> None:
    counter[key] += times
    if not counter[key]:
        del counter[key]
