"""Comparing a laptop's copy of a team with the workspace: what to write here, and what to send.

A file that is missing on one side is given back to it. A record leaves the other side only if somebody purged it or
moved it out of the team, which the journal here, or the workspace, has on record.
"""

import posixpath
from contextlib import suppress
from dataclasses import replace

from holdtrue.core.session import Session
from holdtrue.core.store import carried, purge_list
from holdtrue.core.store.kinds import is_note, reader_for
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record, id_from, is_random_id
from holdtrue.model.text import digest
from holdtrue.sharing import merge
from holdtrue.sharing.merge import Conflict
from holdtrue.sharing.workspace_link import Pulled, WorkspaceState
from holdtrue.sharing.workspace_wire import PURGED, WITHDRAWN, SyncedFile, is_kept

# How the log names the actions that take a record out of the team's tree.
_WITHDRAWALS = ("made private", "made project", "import_undone", "undone")
_KEPT_PRIVATELY = "It was taken out of the team's workspace, so this version is now private."


class WorkspaceMerge:
    """Making one adds the workspace's changes to `plan`, and notes them in `state`."""

    def __init__(self, session: Session, plan: Plan, tree: Tree, state: WorkspaceState, pulled: Pulled) -> None:
        self._session, self._plan, self._tree, self._state, self._pulled = session, plan, tree, state, pulled
        self._purged_here = purge_list.news(plan.read(plan.home, purge_list.FILE), None)
        self._ours: dict[str, SyncedFile] = {}  # by name
        self._names: dict[str, str] = {}  # by path
        self.written: dict[str, str] = {}  # the paths of what came from the workspace, by name
        self.deleted: list[str] = []
        self.conflicts: list[Conflict] = []
        self.skipped: list[str] = []
        self.ahead: set[str] = set()  # the names of what the workspace has lost, or has an earlier version of
        self.lacks_data = False  # a missing file has not changed there, so it takes a whole pull to bring it back
        self._read_files()
        for name in sorted({*state.files, *pulled.files, *self._ours}):
            self._merge(name)

    def outgoing(self) -> list[SyncedFile]:
        """What the workspace lacks. What it once had itself still bears its seal."""
        found = []
        for name in sorted({*self._state.files, *self._ours}):
            ours, held, theirs = self._local(name), self._state.files.get(name), self._pulled.files.get(name)
            if ours is None or (ours.is_removal and not (theirs or ours.seal)):
                continue
            base = theirs.digest if theirs and not theirs.is_removal else ""
            if not held or ours.digest != held.digest or (ours.path != held.path and not ours.is_removal):
                found.append(replace(ours, base=base, seal=""))
            elif name in self.ahead:
                found.append(replace(held, data=ours.data, base=base))
        return found

    def _read_files(self) -> None:
        known = {file.path: file for file in self._state.files.values()}
        for path, travels in sorted(carried.walk(self._tree.root), key=lambda found: found[0] not in known):
            if not (travels and is_kept(path)):
                self.skipped += [] if path in carried.FILES else [path]
            elif (data := (self._tree.root / path).read_bytes()).strip() or not is_note(path):
                was = known.get(path)
                version = None if was and was.digest == digest(data) else merge.note_in(self._tree, path, data)
                name = version.record.id if version else was.name if was else path
                self._hold(path if name in self._ours else name, path, data)

    def _local(self, name: str) -> SyncedFile | None:
        """Our version with its history: a file, a removal that somebody made, or None if it is merely missing."""
        held, ours = self._state.files.get(name), self._ours.get(name)
        if held and held.is_purge:
            return held
        ours = self._removal(name, is_missing=ours is None) or ours
        if ours is None:
            return held if held and held.is_removal else None
        if held and held.digest == ours.digest:
            return replace(ours, history=held.history, seal=held.seal)
        seen = (each.digest for each in self._session.journal.revisions(name) if each.tree == self._tree.key)
        before = held.history if held else {}
        return replace(ours, history={**dict.fromkeys(seen, 1), **before, ours.digest: before.get(ours.digest, 0) + 1})

    def _removal(self, name: str, *, is_missing: bool) -> SyncedFile | None:
        held = self._state.files.get(name)
        log = self._session.journal.log(1, [name]) if is_missing else []
        action = log[0].action if log else ""
        # An id that somebody chose may once have named something else.
        if (name in self._purged_here or action == "purged") and (held or is_random_id(name)):
            return SyncedFile("", name=name, digest=PURGED)
        return SyncedFile("", name=name, digest=WITHDRAWN) if action in _WITHDRAWALS else None

    def _merge(self, name: str) -> None:
        held, ours, theirs = self._state.files.get(name), self._local(name), self._pulled.files.get(name)
        if theirs is None:
            is_lost = self._pulled.rewound or bool(held and held.is_purge)
        else:
            is_lost = bool(held and held.follows(theirs) and not theirs.follows(held))
        if held and ours and is_lost:
            self.ahead.add(name)
        elif theirs:
            self._state.files[name] = replace(theirs, data=None)
            self._take(theirs, ours, held)
        elif held:  # it is beyond this token's projects now
            del self._state.files[name]
            if ours and ours.digest == held.digest:
                self._delete(name)
        if (now := self._local(name)) and now.is_purge:
            self._purge(name, was_known=bool(held and held.is_purge and self._state.mark))

    def _take(self, theirs: SyncedFile, ours: SyncedFile | None, held: SyncedFile | None) -> None:
        name = theirs.name
        if theirs.is_purge or (ours and ours.is_purge):
            return
        if ours is None:
            self._bring(theirs, theirs.path)
            return
        path = ours.path if held and held.path == theirs.path and not ours.is_removal else theirs.path
        is_unchanged = bool(held and held.digest == ours.digest)
        # Other files than notes have only their latest versions in the history.
        is_behind = theirs.follows(ours) or (is_unchanged and name == theirs.path and not self._pulled.rewound)
        if ours.digest != theirs.digest and is_behind:
            if theirs.is_removal and not held:  # the private note that it became may have gone with a restore
                self._keep_privately(ours, author=self._pulled.member)
            self._bring(theirs, path)
        elif ours.digest == theirs.digest or ours.follows(theirs) or (held and held.digest == theirs.digest):
            if ours.data is not None and not theirs.is_removal and path != ours.path:
                self._write(name, path, ours.data)
        else:
            self._settle(ours, theirs, path)

    def _settle(self, ours: SyncedFile, theirs: SyncedFile, path: str) -> None:
        """Both sides changed it. If one took it from the team, the other's edit becomes a private note here."""
        if ours.data is not None and theirs.data is not None:
            self._keep_both(ours.name, merge.ThreeVersions(path, None, ours.data, theirs.data))
        else:
            self._keep_privately(theirs if ours.is_removal else ours, beside_ours=True)
            self._delete(ours.name)

    def _bring(self, theirs: SyncedFile, path: str) -> None:
        if theirs.is_removal:
            self._delete(theirs.name)
        elif any(path == stuck or path.startswith(f"{stuck}/") for stuck in self.skipped):
            return  # a link stands in its place
        elif theirs.data is None:
            self.lacks_data = True
        else:
            self._write(theirs.name, path, theirs.data)
            self.written[theirs.name] = path

    def _keep_both(self, name: str, versions: merge.ThreeVersions) -> None:
        merged = merge.Merge()
        merge.both_changed(merged, self._tree, versions)
        self.conflicts += merged.conflicts
        for path, data in {versions.path: versions.ours, **merged.incoming}.items():
            copy = merge.note_in(self._tree, path, data or b"")
            named = name if path == versions.path else copy.record.id if copy else path
            if data is not None and (named == name or named not in self._pulled.files):  # else another laptop sent it
                self._write(named, path, data)
        self.written[name] = versions.path

    def _purge(self, name: str, *, was_known: bool) -> None:
        if was_known and name not in self._purged_here:  # shared again since, by somebody who wants the text
            self._keep_privately(self._ours.get(name))
        self._delete(name)
        if file := self._state.files.get(name):  # a file is named after its title
            self._state.files[name] = file if file.is_purge else replace(file, path="")
        if self._session.journal.latest(name, self._tree.key) and not self._is_in_another_tree(name):
            self._plan.enforce(Record(id=name))
            purge_list.PURGED_ELSEWHERE.put(self._plan, name, True)

    def _keep_privately(self, file: SyncedFile | None, *, author: str = "", beside_ours: bool = False) -> None:
        version = merge.note_in(self._tree, file.path, file.data) if file and file.data else None
        if not (file and version and author in ("", version.record.author)):
            return
        is_there = self._is_in_another_tree(file.name)
        if beside_ours or not is_there:
            id = id_from(f"{file.name}:{file.digest}") if is_there else file.name
            record = replace(version.record, id=id, visibility="private", review_note=_KEPT_PRIVATELY)
            saved = self._plan.save(self._plan.home, record, "made private")
            self.conflicts.append(Conflict(file.path, str(self._plan.home.root / saved.path)))

    def _is_in_another_tree(self, id: str) -> bool:
        view = self._session.view().notes().with_quarantined()
        others = {number: tree for number, tree in view.trees.items() if tree.root != self._tree.root}
        return id in self._plan.saved or bool(self._session.catalog.get(replace(view, trees=others, twins=True), id))

    def _write(self, name: str, path: str, data: bytes) -> None:
        """Write a file, approved, in the place of any that the record had. Another that is in its way moves aside."""
        self._release(name)
        if other := self._ours.get(self._names.get(path, "")):
            stem, suffix = posixpath.splitext(path)
            self._write(other.name, f"{stem}.conflict-{other.digest[:6]}{suffix}", other.data or b"")
        self._plan.write(self._tree, path, data)
        self._hold(name, path, data)
        if reader := reader_for(path, self._tree):
            with suppress(UnreadableError):  # `status` will name it
                for version in reader.read(self._tree, path, data):
                    self._plan.approve(self._tree, path, version, version.record.updated_at)

    def _delete(self, name: str) -> None:
        if ours := self._release(name):
            self.deleted.append(ours.path)

    def _hold(self, name: str, path: str, data: bytes) -> None:
        self._ours[name], self._names[path] = SyncedFile(path, data, name=name, digest=digest(data)), name

    def _release(self, name: str) -> SyncedFile | None:
        if ours := self._ours.pop(name, None):
            if self._plan.read(self._tree, ours.path) != ours.data:
                raise HoldtrueError("busy", f"{self._tree.root / ours.path} was edited meanwhile.", "Sync again.")
            self._plan.write(self._tree, ours.path, None)
            del self._names[ours.path]
        return ours
