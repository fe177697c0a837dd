"""A memory's revisions, and editing its file."""

import difflib
from contextlib import suppress
from dataclasses import field, replace

from holdtrue.graph.edges import private_names
from holdtrue.guard.rules import parse_rule
from holdtrue.index.entry import Entry
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.result import ALWAYS, Result
from holdtrue.model.text import fold
from holdtrue.session import Session, operation
from holdtrue.store import files, markdown
from holdtrue.store.frontmatter import Document
from holdtrue.store.journal import Revision
from holdtrue.store.kinds import notes
from holdtrue.store.plan import Plan
from holdtrue.store.trees import Tree


@frozen
class Revised(Result):
    revision: int
    at: str
    actor: str
    text: str
    diff: str
    member: str = ""  # in a workspace


@frozen
class History(Result):
    id: str
    revisions: tuple[Revised, ...] = field(metadata=ALWAYS)  # oldest first


@frozen
class Source(Result):
    """A memory's whole file, and the `version` that an edit of it is made against."""

    id: str
    path: str
    version: str
    content: str


@frozen
class Edited(Result):
    id: str
    changed: bool
    redacted: tuple[str, ...] = ()


class OutdatedError(HoldtrueError):
    """The file changed after the version that an edit was made against."""

    exit_status = 1


def diff(before: str, after: str) -> str:
    lines = difflib.unified_diff(before.splitlines(), after.splitlines(), lineterm="")
    return "\n".join(list(lines)[2:])


@operation
def history(session: Session, id: str) -> History:
    """Every revision of a memory, with what each changed. It outlives a file that was deleted by hand."""
    session.refresh()
    entry = session.find(id)
    revisions = session.journal.revisions(entry.record.id if entry else id)
    if not entry and not revisions:
        raise HoldtrueError("not_found", f"No memory has the id {shown(id)}.", "Find its id with `recall`.")
    contents = ["", *(revision.content for revision in revisions)]
    return History(
        entry.record.id if entry else id,
        tuple(
            Revised(
                number, r.at, r.actor, Document.parse(r.content).body, diff(contents[number - 1], r.content), r.member
            )
            for number, r in enumerate(revisions, 1)
        ),
    )


@operation
def revert(session: Session, id: str, revision: int) -> Edited:
    """Bring back an earlier revision, as a new one."""
    session.require_user("restore a revision")
    with session.writing() as plan:
        entry = session.find(id)
        revisions = session.journal.revisions(entry.record.id if entry else id)
        if not 1 <= revision <= len(revisions):
            raise HoldtrueError(
                "not_found",
                f"{shown(id)} has no revision {revision}.",
                "List them with `holdtrue history ID`.",
            )
        wanted = revisions[revision - 1]
        tree = next((tree for tree in session.trees() if tree.key == wanted.tree), session.home_tree)
        place = (entry.tree, entry.path) if entry else (tree, wanted.path)
        content = wanted.content if wanted.tree == place[0].key else _from_another_tree(session, *place, wanted, entry)
        return _replace(plan, *place, wanted.id, content, "reverted")


def _from_another_tree(session: Session, tree: Tree, path: str, revision: Revision, entry: Entry | None) -> str:
    """A revision from before the memory was moved, with the visibility that it has now.

    The plan keeps private names out of a shared file's fields. A link in the text is not ours to rewrite.
    """
    record = notes.version(tree, path, revision.content).record
    known = private_names(session, entry.record) if entry else []
    if tree.shared and (names := [name for name in private_names(session, record) if name not in known]):
        raise HoldtrueError(
            "private_link",
            f"That revision's text links to private records, and the memory is shared now: {', '.join(names)}.",
            f"Copy what you need with `holdtrue edit {revision.id}`, or make the memory private first.",
        )
    return markdown.render(record, tree, path, revision.content)


@operation
def source(session: Session, id: str) -> Source:
    """A memory's file, for editing."""
    session.require_user("read a memory's file")
    session.refresh()
    entry = session.require(id)
    return Source(entry.record.id, str(entry.file), entry.digest, _content(entry))


@operation
def edit(session: Session, id: str, content: str, *, version: str | None = None) -> Edited:
    """Replace a memory's whole file. With `version`, refuse if the file has changed since."""
    session.require_user("edit a memory's file")
    with session.writing() as plan:
        entry = session.require(id)
        if version not in (None, entry.digest):
            raise OutdatedError("outdated", f"{entry.record.id} changed while you edited it.", "Edit it again.")
        if content == _content(entry):
            return Edited(entry.record.id, changed=False)
        return _replace(plan, entry.tree, entry.path, entry.record.id, _with_former_title(entry, content), "updated")


def _with_former_title(entry: Entry, content: str) -> str:
    """A changed title stays as an alias, so that links to it still resolve."""
    former = entry.record.title
    with suppress(UnreadableError):  # saving it will say what is wrong
        record = markdown.parse(content, entry.tree, entry.path, entry.record.kind)
        if former and fold(former) not in map(fold, (record.title, *record.aliases)):
            return markdown.render(replace(record, aliases=(*record.aliases, former)), entry.tree, entry.path, content)
    return content


def _content(entry: Entry) -> str:
    return files.decode(entry.file.read_bytes())


def _replace(plan: Plan, tree: Tree, path: str, id: str, content: str, action: str) -> Edited:
    record = plan.save_content(tree, path, content, action).record
    if record.id != id:
        raise HoldtrueError("bad_record", "A memory's id never changes.", f"Keep the line `id: {id}`.")
    for rule in record.enforce:
        parse_rule(rule)
    plan.enforce(record)
    return Edited(id, True, plan.redacted)
