"""A plan is everything that one write will change. Until it is committed, nothing has.

It is also the only way to save memories and pages. Whatever `save` and `save_content` are given, the file
that they write holds no secret, and if it is shared, no email address and no field that names a private record.
"""

from typing import Any, Protocol

from holdtrue.core.store import files, markdown, rulebook, written
from holdtrue.core.store.journal import Changes, Intent, LogEntry, Revision
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree, Version
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen
from holdtrue.model.text import as_list, digest, fold


class Privacy(Protocol):
    """Knows which records are private, which takes the index."""

    def take_out(self, plan: "Plan", tree: Tree, record: Record) -> Record:
        """The record as its file in this tree may hold it. What is taken out is kept in the home."""

    def put_back(self, plan: "Plan", record: Record) -> Record:
        """A record read from its file, with what was taken out of it before."""


class Saved(Frozen):
    """A memory or page as its file will hold it."""

    path: str
    record: Record
    digest: str
    content: str


class Plan:
    def __init__(self, home: Tree, actor: str, privacy: Privacy | None = None, *, by_member: bool = False) -> None:
        self.home = home
        self.actor = actor
        self.now = dates.now()
        self.changes = Changes()
        self.trees: dict[str, Tree] = {}
        self.approved: dict[Tree, set[str]] = {}  # files whose trust has to be judged again
        self.saved: dict[str, tuple[Tree, str]] = {}  # the tree and id of each record, by id and by folded title
        self._privacy = privacy
        self._redactors = {False: Redactor(), True: Redactor(shared=True, keeps_author=by_member)}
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
        """Replace any file of a tree as it is given, or delete it with None. For a record, use `save`."""
        place = (str(tree.root), path)
        if place[0] not in self.trees:
            tree.require_known_format()
            self.trees[place[0]] = tree
        if self.read(tree, path) != data:
            found = self._found[place]
            self.changes.intents[place] = Intent(*place, "" if found is None else digest(found), data)
            if tree.project and path.endswith(".md"):
                written.BUCKET.drop(self, written.key(tree, path))

    def redactor(self, tree: Tree) -> Redactor:
        """The secret gate of a tree, for a caller that must compare a text as it would be stored."""
        return self._redactors[tree.shared]

    @property
    def redacted(self) -> tuple[str, ...]:
        """The kinds of secret that the gate has removed so far."""
        return as_list(kind for redactor in self._redactors.values() for kind in redactor.kinds)

    def save(self, tree: Tree, record: Record, action: str, path: str = "", at: str = "") -> Saved:
        """Write a memory or page to its `path`, or to a new file. `at` dates the revision, for imported history."""
        try:
            previous = files.decode(self.read(tree, path) or b"") if path else ""
            stored = markdown.parse(previous, tree, path, record.kind) if previous else None
            record = self.redactor(tree).record(self._without_private_parts(tree, record), already_stored=stored)
            path = path or markdown.file_name(record)
            content = markdown.render(record, tree, path, previous)
        except UnreadableError as error:
            raise HoldtrueError("unreadable", f"{tree.root / path}: {error.cause}", error.remedy) from None
        version = _parsed(tree, path, content)
        # What the file held already may have been typed by hand, past no gate.
        return self._store(tree, path, version, action, at, is_clean=not previous)

    def save_content(self, tree: Tree, path: str, content: str, action: str, at: str = "") -> Saved:
        """Write the whole file of a memory or page, such as from an editor, keeping its comments and layout."""
        version = _redacted(self.redactor(tree), tree, path, _parsed(tree, path, content))
        whole = self._privacy.put_back(self, version.record) if self._privacy else version.record
        if (record := self._without_private_parts(tree, whole)) != version.record:
            version = _parsed(tree, path, markdown.render(record, tree, path, version.content))
        return self._store(tree, path, version, action, at, is_clean=True)

    def _without_private_parts(self, tree: Tree, record: Record) -> Record:
        return self._privacy.take_out(self, tree, record) if self._privacy else record

    def _store(self, tree: Tree, path: str, version: Version, action: str, at: str, *, is_clean: bool) -> Saved:
        self.write(tree, path, version.content.encode())
        if tree.project:
            acknowledged = written.Written(version.record.id, version.digest, tree.key, str(tree.root), tree.project)
            written.BUCKET.put(self, written.key(tree, path), acknowledged)
        self.approve(tree, path, version, at, is_clean=is_clean)
        self.log(action, version.record.id)
        for name in filter(None, (version.record.id, fold(version.record.title))):
            self.saved[name] = (tree, version.record.id)
        return Saved(path, version.record, version.digest, version.content)

    def approve(self, tree: Tree, path: str, version: Version, at: str = "", *, is_clean: bool = False) -> None:
        """Trust this version of a record, and keep it in the history if its kind has one.

        The history keeps no secret. `is_clean` says that the content has passed the gate already.
        """
        id = version.record.id
        if tree.shared:
            self.changes.approvals.append((tree.key, id, version.digest))
            self.approved.setdefault(tree, set()).add(path)
        if version.content:
            kept = version if is_clean else _redacted(Redactor(), tree, path, version)
            revision = Revision(id, tree.key, path, at or self.now, self.actor, version.digest, kept.content)
            self.changes.revisions.append(revision)

    def rules_in_force(self) -> dict[str, Any]:
        if self._rules is None:
            self._rules = rulebook.load(self.home.root)
        return self._rules

    def enforce(self, record: Record) -> None:
        """Make the rules in force for a record those that it now carries: none, if it is archived."""
        book = self.rules_in_force()
        if rulebook.is_shared_with_copies(book, record):
            rulebook.change_in_one_copy(book, record)
        elif record.enforce and not record.archived:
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

    def enforce_in_copy(self, record: Record) -> None:
        """Put in force a record's rules, which hold already in another copy of the template that it came with."""
        rulebook.add_copy(self.rules_in_force(), record)
        self.write(self.home, rulebook.PATH, rulebook.dump(self.rules_in_force()))

    def forget_reason(self, id: str) -> None:
        """Keep a purged record's rules in force, without its words."""
        if entry := self.rules_in_force().get(id):
            entry.update(title="A purged memory", reason="")
            self.write(self.home, rulebook.PATH, rulebook.dump(self.rules_in_force()))

    def log(self, action: str, id: str, detail: str = "") -> None:
        self.changes.log.append(LogEntry(self.now, self.actor, action, id, detail))


def _parsed(tree: Tree, path: str, content: str) -> Version:
    try:
        return markdown.version(tree, path, content)
    except UnreadableError as error:
        raise HoldtrueError("bad_record", f"Line {error.line}: {error.cause}", error.remedy) from None


def _redacted(redactor: Redactor, tree: Tree, path: str, version: Version) -> Version:
    """A whole file past the secret gate, its comments and unknown keys included."""
    if (content := redactor(version.content)) == version.content:
        return version
    record = redactor.record(version.record)
    try:
        content = markdown.render(record, tree, path, content)
    except UnreadableError:  # a placeholder's bracket broke the YAML
        content = markdown.render(record, tree, path)
    return markdown.version(tree, path, content)
