"""A plan is everything that one write will change. Until it is committed, nothing has."""

from typing import Any

from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.text import digest
from holdtrue.store import files, markdown, rulebook
from holdtrue.store.journal import Changes, Intent, LogEntry, Revision
from holdtrue.store.kinds import notes
from holdtrue.store.kinds.reading import Version
from holdtrue.store.secrets import Redactor
from holdtrue.store.trees import Tree


class Plan:
    def __init__(self, home: Tree, actor: str) -> None:
        self.home = home
        self.actor = actor
        self.now = dates.now()
        self.changes = Changes()
        self.trees: dict[str, Tree] = {}
        self.approved: dict[Tree, set[str]] = {}  # files whose trust has to be judged again
        self._found: dict[tuple[str, str], bytes | None] = {}
        self._rules: dict[str, Any] | None = None

    def read(self, tree: Tree, path: str) -> bytes | None:
        """A file as it will be once the plan so far is committed."""
        place = (str(tree.root), path)
        if place in self.changes.intents:
            return self.changes.intents[place].data
        if place not in self._found:
            try:
                self._found[place] = files.read_bounded(tree.path(path), limits.RAW_FILE_BYTES)
            except FileNotFoundError:
                self._found[place] = None
            except UnreadableError as error:
                raise HoldtrueError("unreadable", f"{tree.root / path}: {error.cause}", error.remedy) from None
        return self._found[place]

    def write(self, tree: Tree, path: str, data: bytes | None) -> None:
        """Replace any file of a tree, or delete it with None."""
        place = (str(tree.root), path)
        if place[0] not in self.trees:
            tree.require_known_format()
            self.trees[place[0]] = tree
        if self.read(tree, path) != data:
            found = self._found[place]
            self.changes.intents[place] = Intent(*place, "" if found is None else digest(found), data)

    def save(self, tree: Tree, record: Record, action: str, path: str = "", at: str = "") -> str:
        """Write a memory or page to its `path`, or to a new file, and return the path.

        The text must have passed the secret gate. `at` dates the revision, for imported history.
        """
        path = path or markdown.file_name(record)
        try:
            content = markdown.render(record, tree, path, files.decode(self.read(tree, path) or b""))
        except UnreadableError as error:
            raise HoldtrueError("unreadable", f"{tree.root / path}: {error.cause}", error.remedy) from None
        self.save_content(tree, path, content, action, at)
        return path

    def save_content(self, tree: Tree, path: str, content: str, action: str, at: str = "") -> Record:
        """Write a memory or page exactly as given, such as from an editor."""
        try:
            version = notes.version(tree, path, content)
        except UnreadableError as error:
            raise HoldtrueError("bad_record", f"Line {error.line}: {error.cause}", error.remedy) from None
        self.write(tree, path, content.encode())
        self.approve(tree, path, version, at)
        self.log(action, version.record.id)
        return version.record

    def approve(self, tree: Tree, path: str, version: Version, at: str = "") -> None:
        """Trust this version of a record, and keep it in the history if its kind has one."""
        id = version.record.id
        if tree.shared:
            self.changes.approvals.append((tree.key, id, version.digest))
            self.approved.setdefault(tree, set()).add(path)
        if version.content:
            revision = Revision(
                id, tree.key, path, at or self.now, self.actor, version.digest, _without_secrets(tree, path, version)
            )
            self.changes.revisions.append(revision)

    def rules_in_force(self) -> dict[str, Any]:
        if self._rules is None:
            self._rules = rulebook.load(self.home.root)
        return self._rules

    def enforce(self, record: Record) -> None:
        """Make the rules in force for a record those that it now carries: none, if it is archived."""
        book = self.rules_in_force()
        if record.enforce and not record.archived:
            if any("[REDACTED:" in rule for rule in record.enforce):
                raise HoldtrueError(
                    "bad_rule",
                    "A rule holds a secret, or an address that would be shared. Redacted, it would never match.",
                    "Write `*` in its place.",
                )
            book[record.id] = rulebook.entry(record)
        elif book.pop(record.id, None) is None:
            return
        self.write(self.home, rulebook.PATH, rulebook.dump(book))

    def put(self, shelf: str, key: str, value: Any) -> None:
        """Keep a piece of machine-local state as JSON, or drop it with None."""
        self.changes.state[shelf, key] = value

    def log(self, action: str, id: str, detail: str = "") -> None:
        self.changes.log.append(LogEntry(self.now, self.actor, action, id, detail))


def _without_secrets(tree: Tree, path: str, version: Version) -> str:
    """A file as the history keeps it. One that was edited by hand has passed no gate."""
    redactor = Redactor()
    content = redactor(version.content)
    try:
        return notes.version(tree, path, content).content if redactor.kinds else content
    except UnreadableError:  # a placeholder's bracket broke the YAML
        return markdown.render(redactor.record(version.record), tree, path)
