"""Taking whole files into the team's tree, from a laptop's `team-sync` or from an import.

As with git they skip the duplicate and conflict gates. They pass the secret gate, and their rules wait for a reviewer.
"""

from dataclasses import replace

from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.result import compact
from holdtrue.session import Session
from holdtrue.sharing.workspace_wire import is_kept
from holdtrue.store import files, markdown
from holdtrue.store.frontmatter import Document
from holdtrue.store.kinds import edges, notes, reader_for
from holdtrue.store.kinds.edges import Edge
from holdtrue.store.plan import Plan, Saved
from holdtrue.store.secrets import Redactor
from holdtrue.workspace.projects import name_in


class Intake:
    """The files of one plan. A file that is refused raises, and leaves the plan as it was."""

    def __init__(self, session: Session, plan: Plan, *, project: str = "") -> None:
        """`project` is for a tree whose location says which project its records belong to."""
        self._session = session
        self._plan = plan
        self._team = session.tree("team")
        self._origin = replace(self._team, project=project)
        self._notes = session.view().of("memory", "page").with_retired().only_in(self._team)
        self._paths: dict[str, str] = {}  # by id, for the notes taken so far

    def take(self, path: str, data: bytes | None) -> Saved | None:
        """Write a file, or with None delete it. Take deletions first, so that a note can be renamed."""
        if not is_kept(path):
            raise HoldtrueError("not_kept", "A workspace keeps no such file.", "Move it out of the team's folder.")
        if Redactor()(path) != path:
            raise HoldtrueError("secret", "Its name holds a secret.", "Rename it, and rotate the secret.")
        try:
            if reader_for(path) in notes.READERS:
                return self._note(path, data)
            self._plan.write(self._team, path, data and self._checked(path, data))
        except UnreadableError as error:
            raise HoldtrueError("unreadable", f"Line {error.line}: {error.cause}", error.remedy) from None
        return None

    def _note(self, path: str, data: bytes | None) -> Saved | None:
        stored = self._plan.read(self._team, path)
        before = self._session.catalog.get(self._notes, self._record(path, stored).id) if stored else None
        if before:
            self._session.require_changeable(self._plan, before)
        if not (data and data.strip()):
            self._plan.write(self._team, path, None)
            if before:
                self._plan.log("deleted", before.record.id)
            return None
        content = files.decode(data)
        if is_marked_private(content):
            raise HoldtrueError("private", "It is marked private.", "Take it out of the team's folder, or unmark it.")
        record = self._completed(markdown.parse(content, self._origin, path, self._record(path, data).kind))
        self._require_free_id(record.id, path)
        if record != self._record(path, data):
            content = markdown.render(record, self._team, path, content)
        self._paths[record.id] = path
        action = "updated" if self._session.catalog.get(self._notes, record.id) else "created"
        return self._plan.save_content(self._team, path, content, action)

    def _record(self, path: str, data: bytes) -> Record:
        return notes.version(self._team, path, files.decode(data)).record

    def _completed(self, record: Record) -> Record:
        """With its project by name, and with the dates that a file's own time would give on a laptop."""
        captured = record.date_captured or record.updated_at or self._plan.now
        return replace(
            record,
            project=name_in(record.project),
            author=record.author or (self._session.member if self._session.actor == "agent" else ""),
            date_captured=captured,
            updated_at=record.updated_at or captured,
        )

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
        if reader not in edges.READERS or not reader:
            return data
        logged = [Edge.of(version.record) for version in reader.read(self._origin, path, data)]
        return "".join(f"{compact(replace(edge, project=name_in(edge.project)))}\n" for edge in logged).encode()


def is_marked_private(content: str) -> bool:
    return str(Document.parse(content).fields.get("visibility", "")).strip().lower() == "private"
