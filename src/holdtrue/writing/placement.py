"""Where a write goes: its tree and scope, and which stored memories it revises, supersedes or sums up."""

import os
import re
from dataclasses import replace
from pathlib import Path

from holdtrue.core import lookup
from holdtrue.core.index.view import Entry
from holdtrue.core.lookup import spelt_out
from holdtrue.core.session import Session
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.core.visibility import tree_for
from holdtrue.english.memory_types import EVERYWHERE, HERE, NAMES_A_FOLDER, PLACE, guess_type
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.records import Record, new_id
from holdtrue.model.result import Frozen
from holdtrue.writing.request import Request, check_scope, revise, same_project

_OPENING = 2_000  # characters
_PATH = re.compile(r"(?<![\w./~:-])(?:\./)?(\.?\w[\w-]*[./][\w./-]*|\.\w+)")
_SCRIPT = re.compile(r"\b(make|just|npm|pnpm|yarn|bun)(?: run)? ([\w:-]+)")
# Each program that runs scripts, with the files that declare them.
_SCRIPT_FILES = {"make": ("Makefile", "makefile", "GNUmakefile"), "just": ("justfile", "Justfile")}


def place(session: Session, request: Request, now: str) -> tuple[Tree, Record]:
    """The new memory that a request describes, and the tree that it belongs in."""
    tagged = (session.projects.named(tag[5:]) for tag in request.tags if tag.lower().startswith("proj:"))
    named = next(filter(None, tagged), None)
    is_this_project = named and session.project and session.project.id == named.id
    if named and not is_this_project and (session.member or named.root.is_dir()):
        session = session.at(named.root)
    check_scope(session, request.scope, request.visibility)
    type, project = request.type or guess_type(request.text), session.project
    if project is None or request.scope:
        is_local = request.scope == "project"
    else:
        is_local = (
            type != "preference"
            or named is not None
            or request.visibility == "project"
            or _ties_itself_to(project.root, f"{request.title}\n{request.text[:_OPENING]}")
        )
    words = f"{request.title}\n{request.text}"
    made_from = _made_from(session, request)
    tree = tree_for(session, request.visibility, made_from=made_from, text=words, of_project=is_local)
    blank = Record(
        id=new_id(),
        text=request.text,
        type=type,
        project=project.label if project and is_local else "",
        visibility=tree.visibility,
        author=request.author or session.member,
        date_captured=now,
    )
    return tree, revise(session, blank, request, now)


def _made_from(session: Session, request: Request) -> list[Tree]:
    """The trees of what a new memory supersedes or sums up, and the home if a private memory has its title."""
    named = filter(None, (lookup.find(session, name) for name in (*request.supersedes, *request.crystallizes)))
    private = session.view().only_here().only_in(session.home_tree)
    namesakes = session.catalog.titled(private, request.title) if request.title else []
    return [entry.tree for entry in (*named, *namesakes)]


def _ties_itself_to(root: Path, text: str) -> bool:
    """Whether a preference says "here" or "this repo", or names the checkout, or a path or a script of it."""
    if EVERYWHERE.search(text):
        return False
    paths = (path.rstrip(".") for path in _PATH.findall(text) if ".." not in path)
    bare_names = (folder or file for folder, file in NAMES_A_FOLDER.findall(text))
    return (
        bool(HERE.search(text))
        or bool(re.search(rf"\b(?:in|for) the `?{re.escape(root.name)}`? {PLACE}\b", text, re.I))
        or any(os.path.lexists(root / path) for path in (*paths, *bare_names) if path != ".git")
        or any(_declares(root, program, script) for program, script in _SCRIPT.findall(text))
    )


def _declares(root: Path, program: str, script: str) -> bool:
    declaration = rf"(?m)^@?{script}(?: .*)?:" if program in _SCRIPT_FILES else rf'"{script}"\s*:'
    files = (root / name for name in _SCRIPT_FILES.get(program, ("package.json",)))
    return any(re.search(declaration.encode(), file.read_bytes()) for file in files if os.path.isfile(file))


class Write(Frozen):
    """A memory as it will be saved, and the stored ones that this touches."""

    tree: Tree
    record: Record
    revised: Entry | None = None
    retired: tuple[Entry, ...] = ()
    sources: tuple[Entry, ...] = ()  # what it crystallizes
    sets_rules: bool = False
    consolidates: bool = False

    @property
    def before(self) -> Record | None:
        return self.revised.record if self.revised else None

    @property
    def touched(self) -> tuple[Entry, ...]:
        return (self.revised, *self.retired) if self.revised else self.retired

    @property
    def changes_text(self) -> bool:
        return not self.before or self.before.text != self.record.text


def resolve(session: Session, plan: Plan, request: Request, new_id: str = "") -> Write:
    """Find the memories that a request names, and refuse to touch those that this actor may not."""
    revised = lookup.require(session, request.id) if request.id else _with_same_title(session, plan, request)
    retired = _named(session, request.supersedes, but=revised)
    if request.links:
        linkable = session.view().notes()
        request = replace(request, links=tuple(spelt_out(session.catalog, linkable, name) for name in request.links))
    for entry in filter(None, (revised, *retired)):
        lookup.require_changeable(session, plan, entry)
    if revised:
        tree, record = revised.tree, revise(session, revised.record, request, plan.now)
    else:
        tree, record = place(session, request, plan.now)
        record = replace(record, id=new_id or record.id)
    # Rules typed into the file by hand still wait; approved ones follow their memory's title and scope.
    in_force = plan.rules_in_force().get(record.id, {}).get("rules")
    sets_rules = request.enforce is not None or (not record.archived and in_force == list(record.enforce))
    return Write(tree, record, revised, retired, _named(session, request.crystallizes, but=revised), sets_rules)


def _named(session: Session, names: tuple[str, ...], but: Entry | None) -> tuple[Entry, ...]:
    entries = {entry.record.id: entry for name in names if (entry := lookup.require(session, name)) != but}
    for id, entry in entries.items():
        if entry.trust == "quarantined":
            raise HoldtrueError("not_approved", f"{id} is not approved.", "The user can approve it in the inbox.")
    return tuple(entries.values())


def _with_same_title(session: Session, plan: Plan, request: Request) -> Entry | None:
    """The memory that has this title already, in the type, project and tree that the new one would have."""
    if not request.title:
        return None
    view, spellings = session.view(), dict.fromkeys((request.title, Redactor(shared=True)(request.title)))
    types = [entry.record.type for title in spellings for entry in session.catalog.titled(view, title)]
    if not types:
        return None
    # A type that was only guessed from the wording does not make another memory of a title.
    for type in [request.type] if request.type else dict.fromkeys(("", *types)):
        tree, record = place(session, replace(request, type=type), plan.now)
        if entry := _titled_in(session, tree, record):
            return entry
        saved_unasked = _titled_in(session, plan.home, record) if request.learned else None  # by `writes = "auto"`
        if saved_unasked and saved_unasked.record.unreviewed:
            return saved_unasked
    return None


def _titled_in(session: Session, tree: Tree, record: Record) -> Entry | None:
    as_stored = Redactor(shared=tree.shared)(record.title)
    for entry in session.catalog.titled(session.view(), as_stored):
        is_there = entry.tree.key == tree.key  # or in another worktree of it
        if is_there and entry.record.type == record.type and same_project(session, entry.record, record):
            return lookup.find(session, entry.record.id)
    return None
