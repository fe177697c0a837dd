"""Taking whole files into the team's tree, from a laptop's `team-sync` or from an import.

As with git they skip the duplicate and conflict gates. They pass the secret gate, and their rules wait for a reviewer.
"""

from dataclasses import replace

from holdtrue.core import lookup
from holdtrue.core.store import edges, files, markdown
from holdtrue.core.store.edges import Edge
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.kinds import is_note, reader_for
from holdtrue.core.store.plan import Plan, Saved
from holdtrue.core.store.secrets import Redactor
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.result import compact
from holdtrue.sharing.workspace_wire import ERASED, PURGED, WITHDRAWN, SyncedFile, is_kept
from holdtrue.workspace import changes, file_versions
from holdtrue.workspace.member_session import MemberSession


class IncomingFiles:
    """The files of one plan. A file that is refused raises."""

    def __init__(self, session: MemberSession, plan: Plan, *, project: str = "") -> None:
        """`project` is for a tree whose location says which project its records belong to."""
        self._session = session
        self._plan = plan
        self._team = session.tree("team")
        self._origin = replace(self._team, project=project)
        self._notes = session.view().notes().only_in(self._team)
        self._versions = file_versions.Versions(session.workspace.cache, session.journal)
        self._paths: dict[str, str] = {}  # by id, for the notes taken so far

    def take_pushed(self, file: SyncedFile, stored: SyncedFile | None) -> None:
        """A laptop's version of the file that is `stored`, perhaps under another path, or its removal."""
        if file.data is not None:
            self._replace(file, file.data, stored)
        elif file.digest in (WITHDRAWN, PURGED):
            self._remove(file, stored)
        else:
            raise HoldtrueError("no_reason", "A missing file deletes nothing.", "Upgrade Holdtrue on this machine.")
        history = {version: times for version, times in file.history.items() if version not in (PURGED, ERASED)}
        self._plan.changes.state[file_versions.BUCKET, file.name] = {PURGED: 1} if file.is_purge else history

    def take(self, path: str, data: bytes) -> Saved | None:
        if not is_kept(path):
            raise HoldtrueError("not_kept", "A workspace keeps no such file.", "Move it out of the team's folder.")
        if Redactor()(path) != path:
            raise HoldtrueError("secret", "Its name holds a secret.", "Rename it, and rotate the secret.")
        try:
            if is_note(path):
                return self._note(path, data)
            self._plan.write(self._team, path, self._checked(path, data))
        except UnreadableError as error:
            raise HoldtrueError("unreadable", f"Line {error.line}: {error.cause}", error.remedy) from None
        return None

    def _replace(self, file: SyncedFile, data: bytes, stored: SyncedFile | None) -> None:
        if not (stored and stored.path == file.path):
            if is_kept(file.path) and self._plan.read(self._team, file.path) is not None:
                raise HoldtrueError("repeated_name", "Another file of the team has that name.", "Rename it.")
            if stored:
                self._plan.write(self._team, stored.path, None)
        saved = self.take(file.path, data)
        name = saved.record.id if saved else file.path
        if name != (stored.name if stored else name if file.name == file.path else file.name):
            raise HoldtrueError("bad_record", "A memory's id never changes.", "Put its `id` line back.")
        if saved and saved.record.archived and self._session.is_operator:
            self._plan.enforce(saved.record)

    def _remove(self, file: SyncedFile, stored: SyncedFile | None) -> None:
        entry = self._session.catalog.get(self._notes, file.name)
        if entry:
            lookup.require_changeable(self._session, self._plan, entry)
            self._plan.enforce(Record(id=file.name))
        changes.require_may_withdraw(self._session, file.name, entry.record.author if entry else None)
        if stored:
            self._plan.write(self._team, stored.path, None)
            self._plan.log(file.digest, file.name)

    def _note(self, path: str, data: bytes) -> Saved:
        content = files.decode(data)
        if not content.strip():
            raise HoldtrueError("empty_text", "It is empty.", "Delete it, or archive the memory with `forget`.")
        if is_marked_private(content):
            raise HoldtrueError("private", "It is marked private.", "Take it out of the team's folder, or unmark it.")
        record = markdown.parse(content, self._origin, path, markdown.kind_at(path))
        if before := self._session.catalog.get(self._notes, record.id):
            lookup.require_changeable(self._session, self._plan, before)
        else:
            self._versions.require_not_purged(record.id)
        self._require_free_id(record.id, path)
        record = self._completed(record, before.record if before else None)
        self._session.projects.require_allowed(record.project)
        if record != self._record(path, data):
            content = markdown.render(record, self._team, path, content)
        self._paths[record.id] = path
        return self._plan.save_content(self._team, path, content, "updated" if before else "created")

    def _record(self, path: str, data: bytes) -> Record:
        return markdown.version(self._team, path, files.decode(data)).record

    def _completed(self, record: Record, before: Record | None) -> Record:
        """With its real author, and with the dates that a file's own time would give on a laptop."""
        captured = record.date_captured or record.updated_at or self._plan.now
        author = record.author if self._session.is_operator else before.author if before else self._session.member
        return replace(record, author=author, date_captured=captured, updated_at=record.updated_at or captured)

    def _require_free_id(self, id: str, path: str) -> None:
        holder = self._session.catalog.get(self._notes, id)
        is_held = holder and self._plan.read(self._team, holder.path) is not None
        other = self._paths.get(id) or (holder.path if holder and is_held else path)
        if other != path:
            step = "Delete one of the two, or remove the `id` line from the copy."
            raise HoldtrueError("repeated_id", f"It repeats the id {id} of {other}.", step)

    def _checked(self, path: str, data: bytes) -> bytes:
        """An edge log, a line file or a raw file. These are never reworded, so one with a secret is refused."""
        redactor, reader = Redactor(), reader_for(path)
        redactor(data.decode(errors="replace"))
        if redactor.kinds:
            cause = f"It holds a secret: {', '.join(redactor.kinds)}."
            raise HoldtrueError("secret", cause, "Remove it, and rotate it.")
        if not reader or reader.place != edges.FOLDER:
            return data
        logged = [Edge.of(version.record) for version in reader.read(self._origin, path, data)]
        return "".join(f"{compact(edge)}\n" for edge in logged).encode() if self._origin.project else data


def is_marked_private(content: str) -> bool:
    return str(Document.parse(content).fields.get("visibility", "")).strip().lower() == "private"
