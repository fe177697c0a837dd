"""Buckets: machine-local state that a feature keeps in the journal, as JSON under a key."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result

if TYPE_CHECKING:
    from holdtrue.core.store.journal import Changes, Journal
    from holdtrue.core.store.plan import Plan

T = TypeVar("T")
R = TypeVar("R", bound=Result)


@frozen
class Purging:
    """What the user is erasing: a record's id, and every wording that it has had."""

    id: str
    texts: frozenset[str] = frozenset()


def never(purging: Purging, key: str, value: object) -> bool:
    """For a bucket that holds nothing of any record."""
    return False


def keyed_by_its_id(purging: Purging, key: str, value: object) -> bool:
    """For a bucket whose key is a record's id, alone or after a colon."""
    return key.rpartition(":")[2] == purging.id


def _unchanged(value: Any) -> Any:
    return value


class Bucket(Generic[T]):
    """`erase_if` says which items go when a record is purged. Unless it is `never`, list the bucket in
    maintenance/purge.py. `read` and `write` turn JSON into an item and back, where an item is not plain JSON.
    """

    def __init__(
        self,
        name: str,
        *,
        erase_if: Callable[[Purging, str, T], bool],
        read: Callable[[Any], T] = _unchanged,
        write: Callable[[T], Any] = _unchanged,
    ) -> None:
        self.name = name
        self.erase_if = erase_if
        self._read = read
        self._write = write

    @staticmethod
    def of(kind: type[R], name: str, *, erase_if: Callable[[Purging, str, R], bool]) -> Bucket[R]:
        """A bucket whose items are of one class."""
        return Bucket(name, erase_if=erase_if, read=kind.from_json, write=kind.to_json)

    def get(self, journal: Journal, key: str, plan: Plan | None = None) -> T | None:
        """The item under a key; with `plan`, as it will be once that is committed."""
        planned = plan.changes.state if plan else {}
        data = planned[self.name, key] if (self.name, key) in planned else journal.get(self.name, key)
        return None if data is None else self._read(data)

    def items(self, journal: Journal) -> dict[str, T]:
        """Oldest first."""
        return {key: self._read(data) for key, data in journal.bucket(self.name)}

    def put(self, plan: Plan, key: str, item: T) -> None:
        self.change(plan.changes, key, item)

    def drop(self, plan: Plan, key: str) -> None:
        self.change(plan.changes, key, None)

    def change(self, changes: Changes, key: str, item: T | None) -> None:
        """For the few that commit to the journal without a plan. None drops the item."""
        changes.state[self.name, key] = None if item is None else self._write(item)

    def erase(self, journal: Journal, plan: Plan, purging: Purging) -> None:
        for key, item in self.items(journal).items():
            if self.erase_if(purging, key, item):
                self.drop(plan, key)
