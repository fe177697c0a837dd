"""How often the team's memories reached agents, and helped or were noise. These are totals: never who, or when."""

import json
import threading
from collections import Counter
from collections.abc import Iterable

from holdtrue.core.session import Session
from holdtrue.model.result import Result
from holdtrue.retrieval.reminders.verdicts import BUCKET, HELPED, NOISE
from holdtrue.workspace.storage.database import Database

_LISTED = 20


class Used(Result):
    id: str
    title: str
    given: int
    helped: int
    noise: int


class Uses:
    """A recall must not wait for a write to the database, so each process adds its counts every few seconds."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._unsaved: Counter[str] = Counter()
        self._lock = threading.Lock()

    def count(self, ids: Iterable[str]) -> None:
        with self._lock:
            self._unsaved.update(ids)

    def save(self) -> None:
        with self._lock:
            counts, self._unsaved = self._unsaved, Counter()
        if counts:
            add = "ON CONFLICT (id) DO UPDATE SET given = holdtrue_uses.given + excluded.given"
            with self._database.transaction():  # in one order, so that two processes can't wait for each other
                self._database.run_many(f"INSERT INTO holdtrue_uses VALUES (?, ?) {add}", sorted(counts.items()))

    def of(self, session: Session, id: str = "") -> list[Used]:
        """One memory of the team's that this reader can open, or those that were judged or given most."""
        self.save()
        given: Counter[str] = Counter(
            dict(self._database.run("SELECT id, given FROM holdtrue_uses WHERE ? IN ('', id)", id))
        )
        everybodys = "SELECT key, value FROM state WHERE shelf = ? AND ? IN ('', key)"
        rows = session.journal.db.execute(everybodys, (BUCKET.name, id))
        said = Counter((key, each["verdict"]) for key, value in rows for each in json.loads(value))
        judged = Counter(key for key, _ in said.elements())
        view, found = session.view().notes().only_in(session.tree("team")), []
        for key in sorted({*given, *judged}, key=lambda key: (-judged[key], -given[key], key)):
            if entry := session.catalog.get(view, key):
                found.append(Used(key, entry.record.name, given[key], said[key, HELPED], said[key, NOISE]))
            if len(found) == _LISTED:
                break
        return found
