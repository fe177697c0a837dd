"""The history of each of the team's files, by which a laptop tells whose copy is behind. See `File`.

A note's revisions say most of it. A bucket has the rest: removals, the versions of other files than notes, and those
that a laptop had and the workspace never did, or lost in a restore.
"""

import hmac
import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from holdtrue.core.store.kinds import is_note
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import digest
from holdtrue.sharing.workspace_wire import ERASED, PURGED, WITHDRAWN, SyncedFile, is_kept
from holdtrue.workspace.storage.local_copy import LocalCopy
from holdtrue.workspace.storage.mirror import Mirror

BUCKET = "versions"
_MOST_OF_A_FILE = 100  # a line file has a new version whenever it is read


class Versions:
    def __init__(self, cache: LocalCopy, journal: Mirror) -> None:
        self._cache, self._journal = cache, journal
        self._team = cache.catalog.tree_number(cache.team)

    def stored(self, path: str, data: bytes) -> SyncedFile:
        """A file of the team's tree, as a laptop gets it."""
        ids = self._cache.catalog.db.execute("SELECT id FROM records WHERE tree = ? AND path = ?", (self._team, path))
        name = next((id for (id,) in ids), path) if is_note(path) else path
        return self._sealed(SyncedFile(path, data, name=name, digest=digest(data)))

    def current(self, name: str) -> SyncedFile | None:
        """The file or the removal that has this name, if there is either."""
        if self._cache.ledger.is_erased(name):
            return self._sealed(SyncedFile("", name=name, digest=ERASED))
        notes = "SELECT path FROM records WHERE id = ? AND +tree = ? AND kind IN ('memory', 'page')"
        path = next((path for (path,) in self._cache.catalog.db.execute(notes, (name, self._team))), name)
        if is_kept(path) and (file := self._cache.team.root / path).is_file():
            return self.stored(path, file.read_bytes())
        history = self._history(name)
        return (
            self._sealed(SyncedFile("", name=name, digest=PURGED if PURGED in history else WITHDRAWN))
            if history
            else None
        )

    def removed(self, *, whole: bool) -> Iterator[SyncedFile]:
        """What has left the team. `whole` adds the removals from format 1, which only their revisions show."""
        names = {name for name, history in self._journal.bucket(BUCKET) if history.keys() & {WITHDRAWN, PURGED}}
        if whole:
            names.update(self._journal.unindexed(self._cache.team.key, self._team))
        found = map(self.current, sorted({*names, *self._cache.ledger.erased()}))
        return (file for file in found if file and file.is_removal)

    def require_not_purged(self, id: str) -> None:
        if self._cache.ledger.is_erased(id) or PURGED in self._in_the_bucket(id):
            raise HoldtrueError("purged", f"{id} was purged, and can't return.", "Save its text as a new memory.")

    def has_seal(self, file: SyncedFile) -> bool:
        return hmac.compare_digest(file.seal.encode(errors="replace"), self._seal(file).encode())

    def after(self, name: str, old: str, new: str, revised: Sequence[str], said: Mapping[str, int]) -> dict[str, int]:
        """The bucket's item once a file goes from one digest to another, given revisions and a laptop's history."""
        history, revisions = self._history(name), self._revisions(name, revised)
        if old:
            history[old] = history[old] or 1
        if new != old and (history or revised):
            history[new] = history.pop(new, 0) + 1
        noted = (history | Counter(said)) - revisions
        return dict(noted if revisions else [*noted.items()][-_MOST_OF_A_FILE:])

    def _history(self, name: str) -> Counter[str]:
        return self._revisions(name) + self._in_the_bucket(name)

    def _revisions(self, id: str, added: Sequence[str] = ()) -> Counter[str]:
        """A revision that only moved the file is no new version."""
        stored = (each.digest for each in self._journal.revisions(id) if each.tree == self._cache.team.key)
        return Counter(version for version, _ in groupby((*stored, *added)))

    def _in_the_bucket(self, name: str) -> Counter[str]:
        return Counter(self._journal.get(BUCKET, name))

    def _sealed(self, file: SyncedFile) -> SyncedFile:
        history = {file.digest: 1, **({} if file.is_purge else self._history(file.name))}
        file = replace(file, history=history)
        return replace(file, seal=self._seal(file))

    def _seal(self, file: SyncedFile) -> str:
        signed = json.dumps([file.name, file.path, file.digest, file.history], sort_keys=True)
        return hmac.new(self._cache.ledger.secret.encode(), signed.encode(), "sha256").hexdigest()[:32]
