"""A memory's revisions, and editing its file."""

from contextlib import suppress
from dataclasses import field, replace
from operator import attrgetter

from holdtrue.content import linking
from holdtrue.content.linking import private_names
from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Session, operation
from holdtrue.core.store import authors, files, markdown
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.journal import Revision
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.trees import Tree
from holdtrue.guard.rules import parse_rule
from holdtrue.model.errors import HoldtrueError, OutdatedError, UnreadableError, shown
from holdtrue.model.records import TYPE_ALIASES, TYPES, Record
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import diff


class Revised(Result):
    revision: int
    at: str
    actor: str
    text: str
    diff: str
    member: str = ""  # in a workspace
    author: str = ""  # these two are of a shared file's version that was committed
    commit: str = ""


class History(Result):
    id: str
    revisions: tuple[Revised, ...] = field(metadata=ALWAYS)  # oldest first


class MemoryFile(Result):
    """A memory's whole file, and the `version` that an edit of it is made against."""

    id: str
    path: str
    version: str
    content: str


class Edited(Result):
    id: str
    changed: bool
    redacted: tuple[str, ...] = ()
    state: str = ""  # only if the memory is out of recall: archived or expired
    warning: str = ""


@operation
def history(session: Session, id: str) -> History:
    """Every revision of a memory, with what each changed. It outlives a file that was deleted by hand."""
    session.refresh()
    if entry := lookup.find(session, id):
        id = entry.record.id
    elif not session.journal.revisions(id):
        lookup.refuse_instruction(session, id)
        raise HoldtrueError("not_found", f"No memory has the id {shown(id)}.", "Find its id with `recall`.")
    revisions, listed, before = session.journal.revisions(id), [], ""
    committed = _committed(session, revisions)
    for number, each in enumerate(revisions, 1):
        text, change = Document.parse(each.content).body, diff(before, each.content)
        listed.append(Revised(number, each.at, each.actor, text, change, each.member, *committed.get(each, ())))
        before = each.content
    return History(id, tuple(listed))


def _committed(session: Session, revisions: list[Revision]) -> dict[Revision, tuple[str, str]]:
    """The author and the commit of each revision that git has."""
    roots = {tree.key: tree.root for tree in reversed(session.trees()) if tree.shared and not session.member}
    found: dict[Revision, tuple[str, str]] = {}
    for key, path in {(revision.tree, revision.path) for revision in revisions if revision.tree in roots}:
        of_file = [revision for revision in revisions if (revision.tree, revision.path) == (key, path)]
        commits = authors.of_contents(roots[key], path, [revision.content for revision in of_file])
        found |= {revision: (by.author, by.commit) for revision, by in zip(of_file, commits, strict=True)}
    return found


@operation
def revert(session: Session, id: str, revision: int) -> Edited:
    """Bring back an earlier revision, as a new one."""
    session.require_user("restore a revision")
    with session.writing() as plan:
        entry = lookup.find(session, id)
        revisions = session.journal.revisions(entry.record.id if entry else id)
        if not 1 <= revision <= len(revisions):
            cause = f"{shown(id)} has no revision {revision}."
            raise HoldtrueError("not_found", cause, "List them with `holdtrue history ID`.")
        wanted = revisions[revision - 1]
        tree = next((tree for tree in session.trees() if tree.key == wanted.tree), session.home_tree)
        place = (entry.tree, entry.path) if entry else (tree, wanted.path)
        wanted = replace(wanted, content=markdown.with_id(wanted.content, *place, wanted.id))
        content = wanted.content if wanted.tree == place[0].key else _from_another_tree(session, *place, wanted, entry)
        content = _as_next_revision(session, *place, content, entry, updated_at=plan.now)
        warning = newly_shared(session, place[0], wanted)
        return replace(_replace(session, plan, *place, wanted.id, content, "reverted"), warning=warning)


def newly_shared(session: Session, tree: Tree, wanted: Revision) -> str:
    """A warning if restoring this revision puts words into a shared tree that were only ever private, or ""."""
    if not tree.shared or wanted.tree != session.home_tree.key:
        return ""
    old = markdown.version(tree, wanted.path, wanted.content).record
    revisions = session.journal.revisions(wanted.id)
    shared = [markdown.version(tree, each.path, each.content).record for each in revisions if each.tree == tree.key]
    parts = [part for part in ("title", "text") if getattr(old, part) not in ("", *map(attrgetter(part), shared))]
    if not parts:
        return ""
    return (
        f"That revision is from when the memory was private. Restoring it puts its {' and '.join(parts)} in a shared "
        f"file, which others get {'at once' if session.member else 'once you commit or sync'}."
    )


def _from_another_tree(session: Session, tree: Tree, path: str, revision: Revision, entry: Entry | None) -> str:
    """A revision from before the memory was moved, with the visibility that it has now.

    The plan keeps private names out of a shared file's fields. A link in the text is not ours to rewrite.
    """
    record = markdown.version(tree, path, revision.content).record
    known = private_names(session, entry.record) if entry else []
    if tree.shared and (names := [name for name in private_names(session, record) if name not in known]):
        raise HoldtrueError(
            "private_link",
            f"That revision's text links to private records, and the memory is shared now: {', '.join(names)}.",
            "Edit it and copy what you need, or make the memory private first.",
        )
    return markdown.render(record, tree, path, revision.content)


@operation
def source(session: Session, id: str) -> MemoryFile:
    """A memory's file, for editing."""
    session.require_user("read a memory's file")
    session.refresh()
    entry = lookup.require(session, id)
    return MemoryFile(entry.record.id, str(entry.file), entry.digest, _content(entry))


@operation
def edit(session: Session, id: str, content: str, *, version: str | None = None) -> Edited:
    """Replace a memory's whole file. With `version`, refuse if the file has changed since."""
    session.require_user("edit a memory's file")
    with session.writing() as plan:
        entry = lookup.require(session, id)
        if version not in (None, entry.digest):
            raise OutdatedError("outdated", f"{entry.record.id} changed while you edited it.", "Edit it again.")
        if content == _content(entry):
            return Edited(entry.record.id, changed=False)
        _require_honoured(entry, content)
        content = markdown.with_id(content, entry.tree, entry.path, entry.record.id)
        content = _as_next_revision(session, entry.tree, entry.path, content, entry)
        return _replace(session, plan, entry.tree, entry.path, entry.record.id, content, "updated")


def edited(session: Session, plan: Plan, record: Record) -> Edited:
    """The answer to a change that leaves the record like this."""
    has_expired = bool(record.expires_at) and record.expires_at[:10] < session.view().today
    return Edited(record.id, True, plan.redacted, "archived" if record.archived else "expired" if has_expired else "")


def _require_honoured(entry: Entry, content: str) -> None:
    """Refuse an edit that would be saved, but not mean what it says."""
    try:
        before, typed = Document.parse(_content(entry)), Document.parse(content)
    except UnreadableError:  # saving it will say what is wrong
        return
    changed = {key: str(new).strip().lower() for key, new in typed.fields.items() if new != before.fields.get(key)}
    if changed.get("visibility", "") not in ("", entry.tree.visibility):
        cause = f"Line {typed.line_of('visibility')}: it is {entry.tree.visibility}, and this line doesn't move it."
        step = "Put the line back. Then use `set-visibility`, or “Change” beside its visibility in the viewer."
        raise HoldtrueError("bad_visibility", f"{cause} Nothing was saved.", step)
    if entry.record.kind == "memory" and changed.get("type", "") not in ("", *TYPES, *TYPE_ALIASES):
        cause = f"Line {typed.line_of('type')}: {shown(changed['type'])} is not a type."
        raise HoldtrueError("bad_type", cause, f"Use one of: {', '.join(TYPES)}.")
    if not typed.body.strip() and before.body.strip():
        raise HoldtrueError("empty_text", "The text below the fields is empty.", "Type it, or archive it instead.")


def _as_next_revision(
    session: Session, tree: Tree, path: str, content: str, stored: Entry | None, updated_at: str = ""
) -> str:
    """A whole file, with the former names that links still use."""
    with suppress(UnreadableError):  # saving it will say what is wrong
        given = markdown.version(tree, path, content).record
        record = linking.with_former_names(session, stored, given) if stored else given
        record = replace(record, updated_at=updated_at or record.updated_at)
        if record != given:
            return markdown.render(record, tree, path, content)
    return content


def _content(entry: Entry) -> str:
    return files.decode(entry.file.read_bytes())


def _replace(session: Session, plan: Plan, tree: Tree, path: str, id: str, content: str, action: str) -> Edited:
    record = plan.save_content(tree, path, content, action).record
    if record.id != id:
        raise HoldtrueError("bad_record", "A memory's id never changes.", f"Keep the line `id: {id}`.")
    for rule in record.enforce:
        parse_rule(rule)
    plan.enforce(record)
    return edited(session, plan, record)
