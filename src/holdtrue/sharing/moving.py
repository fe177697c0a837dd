"""Moving a memory or page to another tree, which is the only way that its visibility changes."""

import posixpath
from dataclasses import replace

from holdtrue.content.linking import private_names
from holdtrue.core import lookup
from holdtrue.core.index import trust
from holdtrue.core.index.view import Entry
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import compiled_copies, files, markdown
from holdtrue.core.store.frontmatter import Document, Value
from holdtrue.core.store.plan import Plan, Saved
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import HoldtrueError, one_of
from holdtrue.model.records import VISIBILITIES
from holdtrue.model.result import Result

_PUBLISHED = {
    "project": "It reaches others when you commit and push .holdtrue/.",
    "team": "It reaches the team at your next `holdtrue team-sync`.",
}
_ASK = "Nothing has moved. Show this to the user, and only if they agree, repeat it with `confirm`."


class Moved(Result, kw_only=True):
    id: str
    title: str
    moved: bool
    was: str
    visibility: str
    path: str = ""
    content: str = ""  # the file as it would be written; only in a preview
    version: str = ""
    redacted: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    next_step: str = ""
    dry_run: bool | None = None


@operation
def set_visibility(
    session: Session,
    id: str,
    visibility: str,
    *,
    project: Folder | None = None,
    version: str | None = None,
    dry_run: bool = False,
) -> Moved:
    """Move a memory or page, keeping its id and history. `dry_run` previews; `version` refuses any other content."""
    session = session.at(project)
    tree = session.tree(one_of("visibility", visibility, VISIBILITIES))
    with session.writing(dry_run=dry_run) as plan:
        entry = lookup.require(session, id)
        lookup.require_changeable(session, plan, entry)
        record = entry.record
        result = Moved(id=record.id, title=record.name, moved=False, was=record.visibility, visibility=tree.visibility)
        if entry.tree.root == tree.root:
            return replace(result, path=str(entry.file), next_step=f"It is {tree.visibility} already.")
        if version not in (None, entry.digest):
            raise HoldtrueError("outdated", f"{record.id} changed after the preview.", "Preview it again.")
        _require_movable(session, entry, tree)
        saved = _move(plan, entry, tree)
        if entry.tree.project and not dry_run:
            texts = {record.text, *(Document.parse(past.content).body for past in session.journal.revisions(record.id))}
            for checkout in trust.checkouts(session.catalog, entry.tree):
                compiled_copies.take_out(checkout.root.parent, record.id, texts)
        published = "" if session.member else _PUBLISHED.get(tree.visibility, "")  # a workspace shares it at once
        return replace(
            result,
            moved=not dry_run,
            path=str(tree.root / saved.path),
            content=saved.content if dry_run else "",
            version=entry.digest if dry_run else "",
            redacted=plan.redacted,
            warnings=_warnings(session, entry, tree),
            next_step=_ASK if dry_run and session.actor != "user" else published,
            dry_run=dry_run or None,
        )


def _require_movable(session: Session, entry: Entry, tree: Tree) -> None:
    record = entry.record
    if tree.shared and record.unreviewed:
        step = f"The user can approve it first: `holdtrue review approve {record.id}`."
        raise HoldtrueError("unreviewed", f"An agent saved {record.id}, and nobody has reviewed it.", step)
    if tree.project and not session.view().applies_here(entry):
        raise HoldtrueError("other_project", f"{record.id} belongs to another project.", "Run this in that project.")
    there = session.view().notes().with_quarantined().only_in(tree)
    if session.catalog.get(there, record.id):
        cause = f"The {tree.visibility} tree has a record with the id {record.id} already."
        raise HoldtrueError("repeated_id", cause, f"Keep one of the two: delete {entry.file} or the other file.")


def _move(plan: Plan, entry: Entry, tree: Tree) -> Saved:
    """Write the file in its new tree, with its comments and unknown keys, and delete the old one."""
    redactor = plan.redactor(tree)
    record = redactor.record(entry.record)
    if tree.project:
        record = replace(record, scope="project", project=tree.project)
    path = entry.path  # a page's relative links lean on its path
    if tree.shared and path.endswith(f"-{record.id}.md"):  # we named it, maybe for a wording that is gone
        path = posixpath.join(posixpath.dirname(path), posixpath.basename(markdown.file_name(record)))
    if record.name != entry.record.name or redactor(path) != path or plan.read(tree, path) is not None:
        path = markdown.file_name(record)
    document = Document.parse(files.decode(plan.read(entry.tree, entry.path) or b""))
    changes: dict[str, Value] = {"scope": record.scope, "visibility": tree.visibility}
    changes["project"] = "" if tree.project else record.project  # in a project's tree, the location says it
    if "id" not in document.fields:  # a hand-written note has its id and title from the path that it leaves
        changes |= {"id": record.id, "title": record.title}
    saved = plan.save_content(tree, path, document.render(changes, document.body), f"made {tree.visibility}")
    plan.write(entry.tree, entry.path, None)
    if record.id in plan.rules_in_force():
        plan.enforce(replace(saved.record, status="active", enforce=tuple(plan.rules_in_force()[record.id]["rules"])))
    return saved


def _warnings(session: Session, entry: Entry, tree: Tree) -> tuple[str, ...]:
    record = entry.record
    warnings = []
    if tree.project and not record.project:
        warnings.append("It will apply in this project only.")
    if tree.shared and (private := private_names(session, record)):
        warnings.append(f"Its text links to private records, whose names others will read: {', '.join(private)}.")
    if entry.tree.shared and session.member:
        warnings.append("The team will no longer see it. The server keeps its history until the operator purges it.")
    elif entry.tree.shared:
        warnings.append(f"If it was ever pushed, it stays in the git history of the {entry.tree.visibility} tree.")
    return tuple(warnings)
