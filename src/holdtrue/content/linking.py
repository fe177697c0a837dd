"""Recording an edge, taking it back, and keeping links alive when a memory gets another name."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from holdtrue.checks import anchoring
from holdtrue.core.index import names
from holdtrue.core.index.graph import Graph
from holdtrue.core.index.names import DECISION_LABEL, Node, Resolver
from holdtrue.core.index.view import Entry
from holdtrue.core.lookup import spelt_out
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import edgelog, wikilinks
from holdtrue.core.store.edges import PATH_LABELS, RELATES_TO, RULES, Edge
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import project_key
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.core.store.wikilinks import wiki_target
from holdtrue.core.visibility import tree_for
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, one_of, shown
from holdtrue.model.records import VISIBILITIES, Record, new_id
from holdtrue.model.result import Result
from holdtrue.model.text import as_list, fold, one_line, slug

_LABEL_CHARS = 64
_PUBLISHED = {
    "private": "Never: it is private, and travels only by your own `sync`.",
    "project": "When .holdtrue/edges/ is committed and pushed.",
    "team": "At the next `holdtrue team-sync`.",
}


class Linked(Result, kw_only=True):
    action: str  # linked, proposed, exists, retracted or not_linked
    subject: str
    rel: str
    target: str
    tree: str = ""
    published: str = ""
    unresolved: tuple[str, ...] = ()
    redacted: tuple[str, ...] = ()
    not_found: tuple[str, ...] = ()  # a path that matches no file of the checkout
    warning: str = ""
    next_step: str = ""
    dry_run: bool | None = None

    @property
    def ok(self) -> bool:
        return self.action != "not_linked"

    def in_tree(self, tree: Tree, **changes: Any) -> Self:
        return replace(self, tree=tree.visibility, published=_PUBLISHED[tree.visibility], **changes)


@operation
def link(
    session: Session,
    subject: str,
    target: str,
    rel: str | None = None,
    *,
    visibility: str | None = None,
    project: Folder | None = None,
    dry_run: bool = False,
) -> Linked:
    """Record a directed edge. An end is an id, a title, `ADR-n`, or a name that resolves later."""
    session = session.at(project)
    with session.writing(dry_run=dry_run) as plan:
        reply = plan_edge(session, plan, subject, target, rel, visibility)
    not_found = anchoring.pattern_not_found(session, reply.target) if reply.rel in PATH_LABELS else ()
    return replace(reply, not_found=not_found, warning=anchoring.not_found_warning(not_found), dry_run=dry_run or None)


@operation
def unlink(
    session: Session,
    subject: str,
    target: str,
    rel: str | None = None,
    *,
    project: Folder | None = None,
    dry_run: bool = False,
) -> Linked:
    """Retract an edge, in every tree that has it."""
    session = session.at(project)
    with session.writing(dry_run=dry_run) as plan:
        wanted, ends = _wanted(session, subject, target, rel)
        if wanted.rel in RULES:
            session.require_user(f"retract a `{wanted.rel}` edge")
        entries = _entries_of(session, wanted, ends)
        if not entries:
            hint = "`show` lists a memory's edges. A link in its text or `links` field goes when that is edited."
            return replace(wanted, action="not_linked", next_step=hint)
        plan_retraction(session, plan, entries)
        tree = max((entry.tree for entry in entries), key=lambda tree: tree.shared)
        return wanted.in_tree(tree, action="retracted", dry_run=dry_run or None)


def plan_edge(
    session: Session, plan: Plan, subject: str, target: str, rel: str | None = None, visibility: str | None = None
) -> Linked:
    """Add an edge to `plan`, unless it is there already. An end may be the id of a record that the plan saves."""
    wanted, ends = _wanted(session, subject, target, rel)
    asked = one_of("visibility", visibility, VISIBILITIES) if visibility else ""
    # An edge with a private end stays in the home whatever was asked, since it would give that end away.
    being_saved = any(r.id in wanted.unresolved and r.tree == plan.home.key for r in plan.changes.revisions)
    tree = plan.home if being_saved or any(not end.tree.shared for end in ends) else tree_for(session, asked)
    records = [entry.record for entry in _entries_of(session, wanted, ends) if entry.tree == tree]
    action = "exists" if records else "linked"
    if not records:
        edge = Edge(
            subject=wanted.subject,
            rel=wanted.rel,
            target=wanted.target,
            project=session.project.label if session.project else "",
            at=plan.now,
            writer=edgelog.writer(session.journal, plan),
            nonce=new_id(),
        )
        records = edgelog.append(plan, tree, [edge])
    if wanted.rel in RULES and not any(record.id in plan.rules_in_force() for record in records):
        if session.actor != "user":
            step = f"Not in force yet. The user can approve it with `holdtrue review approve {records[0].id}`."
            return wanted.in_tree(tree, action="proposed", next_step=step)
        plan.enforce(records[0])
        action = "linked"
    return wanted.in_tree(tree, action=action)


def plan_retraction(session: Session, plan: Plan, entries: Sequence[Entry]) -> None:
    """Add to `plan` the retraction of these entries of the log, and release their rules."""
    for entry in entries:
        record = entry.record
        if record.enforce:
            session.require_user(f"retract a `{record.type}` edge")
        writer = edgelog.writer(session.journal, plan)
        retraction = replace(Edge.of(record), retracts=(record.id,), at=plan.now, writer=writer, nonce="")
        edgelog.append(plan, entry.tree, [retraction])
        plan.enforce(record.archive(plan.now))


def resolve(session: Session, name: str) -> Entry | None:
    """The trusted memory or page that a name means here. `ADR-7` must be the label of exactly one decision."""
    view = session.view().notes()
    resolver = Resolver(session.catalog, view)
    here = project_key(session.project.label) if session.project else ""
    if label := DECISION_LABEL.fullmatch(name):
        rows = {node.row for node in resolver.candidates(f"adr-{label[1]}")}
        found = [e for e in session.catalog.first(view, sorted(rows), len(rows)) if e.record.type == "decision"]
        return _only_decision(name, [entry for entry in found if view.applies_here(entry)] or found)
    node = resolver.named(name, Node(0, "", "edge", here))
    return session.catalog.first(view, [node.row], 1)[0] if node else None


def private_names(session: Session, record: Record) -> list[str]:
    """The names of private records that a record's text links to."""
    found = {name: resolve(session, name) for name in wikilinks.targets(record.text)}
    private = {name: target.record.id for name, target in found.items() if target and not target.tree.shared}
    return [name for name, id in private.items() if id not in (name, record.id)]


def _only_decision(label: str, found: list[Entry]) -> Entry:
    if len(found) == 1:
        return found[0]
    if not found:
        step = "Import the decision records with `holdtrue import`, or give an id."
        raise HoldtrueError("unknown_label", f"No decision carries the label {label}.", step)
    ids = ", ".join(entry.record.id for entry in found)
    raise HoldtrueError("ambiguous_label", f"{len(found)} decisions carry the label {label}: {ids}.", "Give one id.")


def _end(session: Session, name: str) -> Entry | None:
    view = session.view().notes()
    return resolve(session, name) or session.catalog.get(view, spelt_out(session.catalog, view, name))


def _wanted(session: Session, subject: str, target: str, rel: str | None) -> tuple[Linked, list[Entry]]:
    """The edge that was asked for, and the records at its ends. Those are given by id, which survives a new title."""
    redactor = Redactor(shared=True)
    label = _label(redactor(limits.check_text("rel", rel or RELATES_TO)))
    names, ends, unresolved = [], [], []
    for role, given in (("subject", subject), ("target", target)):
        name = one_line(limits.check_text(role, given))
        if not name:
            raise HoldtrueError("empty_end", f"The {role} is empty.", "Give an id, a title or ADR-n.")
        if role == "target" and label in PATH_LABELS:
            names.append(redactor(_inside_project(session, given.strip())))
        elif entry := _end(session, name := (name.startswith("[[") and wiki_target(name)) or name):
            names.append(entry.record.id)
            ends.append(entry)
        else:
            names.append(redactor(name))
            unresolved.append(names[-1])
    if names[0] == names[1] and label not in PATH_LABELS:
        raise HoldtrueError("self_link", "Both ends are the same.", "Name another target.")
    edge = Linked(action="", subject=names[0], rel=label, target=names[1])
    return replace(edge, unresolved=tuple(unresolved), redacted=redactor.kinds), ends


def _label(rel: str) -> str:
    label = slug(rel, len(rel) * 3)
    if not 0 < len(label) <= _LABEL_CHARS:
        cause = f"{shown(rel)} is not a label of 1 to {_LABEL_CHARS} letters, digits and hyphens."
        raise HoldtrueError("bad_rel", cause, "Use one such as relates-to, derived-from or governs.")
    return label


def _inside_project(session: Session, glob: str) -> str:
    """A path or glob, made relative to the project's root."""
    is_folder = glob.endswith(("/", "\\"))
    if session.project and Path(glob).is_relative_to(session.project.root):
        glob = Path(glob).relative_to(session.project.root).as_posix()
    path = posixpath.normpath(glob.replace("\\", "/"))
    if re.match(r"/|~/|\.\.(?:/|$)|[A-Za-z]:/", path) or not path.isprintable():
        step = "Give a path or glob relative to its root, such as db/migrations/**."
        raise HoldtrueError("bad_path", f"{shown(glob)} is not a path inside the project.", step)
    return "**" if path == "." else f"{path}/**" if is_folder else path


def _entries_of(session: Session, wanted: Linked, ends: list[Entry]) -> list[Entry]:
    """The entries in force that say this edge, by whatever names they give its ends."""
    view = session.view()
    graph = Graph(session.catalog, view.only_here() if wanted.rel in PATH_LABELS else view)
    arcs = [*graph.logged_from((wanted.subject, wanted.target))]
    arcs += [arc for end in ends for arc in graph.around(end.row) if arc.subject]
    rows = set()
    for arc in arcs:
        tails, heads = {arc.subject, arc.tail and arc.tail.id}, {arc.target, arc.head and arc.head.id}
        backwards = arc.rel == RELATES_TO and wanted.subject in heads and wanted.target in tails
        if arc.rel == wanted.rel and (backwards or (wanted.subject in tails and wanted.target in heads)):
            rows.add(arc.row)
    return session.catalog.first(view.of("edge"), sorted(rows), len(rows))


def with_former_names(session: Session, stored: Entry, record: Record) -> Record:
    """The next revision of a record, with its former title as an alias, and any other former name that is in use.

    An untitled memory is named by its opening words, so correcting those renames it.
    """
    old, still_known = stored.record, {fold(name) for name in (record.name, *record.aliases)}
    lost = [name for name in (old.name, *old.aliases) if fold(name) not in still_known]
    if not lost:
        return record
    arcs = Graph(session.catalog, session.view().with_retired()).around(stored.row)
    in_use = {names.key(arc.target if arc.head and arc.head.row == stored.row else arc.subject) for arc in arcs}
    former = (name for name in lost if name == old.title or names.key(name) in in_use)
    return replace(record, aliases=as_list((*record.aliases, *former)))
