"""Lines: short project facts in one bounded text file. Whatever is used becomes the newest, and the oldest fall off."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import field, replace
from typing import Any

from holdtrue.core.session import Session, operation
from holdtrue.core.store import line_format
from holdtrue.core.store.journal import Bucket, keyed_by_its_id
from holdtrue.core.store.line_format import handle_of
from holdtrue.core.store.linefile import LineFile
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.projects import Project
from holdtrue.core.store.trees import Tree
from holdtrue.core.visibility import tree_for
from holdtrue.english.personal import is_personal
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.result import ALWAYS, Candidate, Result
from holdtrue.model.text import counted, digest, fold, one_line

ACCESS_BUCKET: Bucket[int] = Bucket("line_access", erase_if=keyed_by_its_id)  # counts, by "tree:handle"
DEFAULT_LIMIT = 20
# What becomes of a line when the capture that it came from is purged: its new state, if it leaves the file.
DISPOSITIONS = {
    "retain": "",
    "origin-unavailable": "",
    "revoke": "archived",
    "supersede": "superseded",
    "delete": "removed",
}


class Line(Result):
    text: str
    handle: str
    digest: str
    recency: int  # 1 is the newest
    access_count: int
    state: str
    provenance: tuple[dict[str, Any], ...] = field(metadata=ALWAYS)


class Lines(Result, kw_only=True):
    action: str
    path: str
    handle: str = ""
    entries: tuple[Line, ...] = field(default=(), metadata=ALWAYS)  # newest first
    total: int
    quarantined: int | None = None
    removed: int | None = None
    pruned: tuple[str, ...] = ()
    already_applied: bool | None = None
    memory: str = ""
    redacted: tuple[str, ...] = ()
    similar: tuple[Candidate, ...] = ()  # lines and memories that an added line may have put out of date
    next_step: str = ""
    dry_run: bool | None = None


class OpenLines(LineFile):
    """The project's line file in one tree. By default that is its own once `init` was run, else the home."""

    dry_run = False  # for its reports

    def __init__(self, session: Session, plan: Plan, tree: Tree | None = None) -> None:
        tree = tree or tree_for(session)
        super().__init__(plan, tree, *_paths_in(tree, session.project))
        self.session, self.settings = session, session.settings
        view = session.view().of("line").only_in(self.tree).with_quarantined()
        self.held = {entry.record.id for entry in session.catalog.all(view) if entry.trust == "quarantined"}

    def visible(self) -> list[int]:
        """The positions of the approved facts, oldest first. Of repeats, as a merge leaves, only the newest."""
        approved = [position for position in self.facts() if handle_of(self.lines[position]) not in self.held]
        if self.settings["lines.dedupe"]:
            return sorted({handle_of(self.lines[position]): position for position in approved}.values())
        return approved

    def handle(self, name: str) -> str:
        """The handle that a handle or a fact's text means, whether the fact is present or retired."""
        for handle in (name.strip(), handle_of(name)):
            if handle not in self.held and (handle in self.notes or self.text_of(handle) is not None):
                return handle
        raise HoldtrueError("not_found", f"There is no line {shown(name)}.", "Find its handle with `lines search`.")

    def use(self, positions: list[int]) -> list[int]:
        """Count an access to these lines and make them the newest. Returns where they now are."""
        for handle in {handle_of(self.lines[position]) for position in positions}:
            ACCESS_BUCKET.put(self.plan, f"{self.tree.key}:{handle}", self._accesses(handle) + 1)
        self.move_to_end(positions)
        return list(range(len(self.lines) - len(positions), len(self.lines)))

    def close(self) -> None:
        self.save(trim_blank_lines=self.settings["lines.trim_blank_lines"])

    def report(self, action: str, positions: Iterable[int] = (), **details: Any) -> Lines:
        recency = {position: rank for rank, position in enumerate(reversed(self.facts()), 1)}
        return Lines(
            action=action,
            path=os.path.normpath(self.tree.root / self.path),
            entries=tuple(self._line(self.lines[p].strip(), recency[p]) for p in sorted(positions, reverse=True)),
            total=len(self.visible()),
            quarantined=len(self.held) or None,
            dry_run=self.dry_run or None,
            **details,
        )

    def _line(self, text: str, recency: int) -> Line:
        handle = handle_of(text)
        # The sidecar can come through git unapproved, so an agent is told only how many sources there are.
        sources = tuple(self.notes.get(handle, {}).get("provenance", ()))
        if self.session.actor != "user" and self.tree.shared:
            sources = ({"sources": len(sources)},) if sources else ()
        return Line(text, handle, digest(fold(text)), recency, self._accesses(handle), "active", sources)

    def _accesses(self, handle: str) -> int:
        return ACCESS_BUCKET.get(self.session.journal, f"{self.tree.key}:{handle}", self.plan) or 0


def line_files(session: Session, plan: Plan) -> list[OpenLines]:
    """The usual line file and, if that is shared, the private one."""
    trees = dict.fromkeys((tree_for(session), session.home_tree))
    return [OpenLines(session, plan, tree) for tree in trees]


def file_of(session: Session, plan: Plan, line: str) -> OpenLines:
    """The file that has a line, given by its handle or text; else the usual one."""
    files, handles = line_files(session, plan), (line.strip(), handle_of(line))
    present = (file for file in files if any(map(file.text_of, handles)))
    retired = (file for file in files if file.notes.keys() & handles)
    return next(present, None) or next(retired, files[0])


@contextmanager
def opened(session: Session, line: str = "", *, dry_run: bool = False) -> Iterator[OpenLines]:
    """A line file to change: the one that has a line, or the usual one."""
    with session.writing(dry_run=dry_run) as plan:
        file = file_of(session, plan, line) if line else OpenLines(session, plan)
        file.dry_run = dry_run
        yield file
        file.close()


def _paths_in(tree: Tree, project: Project | None) -> tuple[str, str]:
    """The line file and its sidecar. A tree that is not the project's own keeps them in a folder named for it."""
    if tree.project or not project:
        return line_format.paths_in(tree)
    name = project.label
    with suppress(FileNotFoundError):  # the label may have changed since, as at the first commit
        name = next(filter(project.owns, sorted(os.listdir(tree.root / line_format.FOLDER))), name)
    return f"{line_format.FOLDER}/{name}/{line_format.FILE}", f"{line_format.FOLDER}/{name}/{line_format.SIDECAR}"


@operation
def import_lines(
    session: Session,
    text: str,
    *,
    source_ref: str = "",
    reviewer: str = "",
    reason: str = "",
    confirm: bool = False,
    dry_run: bool = False,
) -> Lines:
    """Add reviewed facts, one for each line of `text`, with where they came from and who checked them."""
    session.require_user("import reviewed lines")
    if not source_ref.strip() or not reviewer.strip():
        raise HoldtrueError("no_provenance", "An import needs its provenance.", "Give --source-ref and --reviewer.")
    _require_confirmation(confirm or dry_run)
    with opened(session, dry_run=dry_run) as file:
        facts = [line for line in text.splitlines() if line.strip()] or [""]
        return _put(file, "imported", facts, {"source_ref": source_ref, "reviewer": reviewer, "reason": reason})


def plan_add(session: Session, plan: Plan, text: str, visibility: str = "", **source: str) -> Lines:
    """Add one fact as part of a larger write. A reviewed one has a `source`."""
    file = OpenLines(session, plan, tree_for(session, visibility, text=text))
    if visibility and file.tree not in (session.home_tree, tree_for(session)):
        raise HoldtrueError("bad_visibility", f"A line here can't be {visibility}.", "Save it with `remember`.")
    added = _put(file, "imported" if source else "added", [text], source)
    if visibility == "private":
        file.note(added.handle, private=True)  # so that `init` leaves it where it is
    file.close()
    return added


def _put(file: OpenLines, action: str, texts: Sequence[str], source: dict[str, Any] | None = None) -> Lines:
    redactor = file.plan.redactor(file.tree)  # repeats are looked for in the text as it will be stored
    facts = [one_line(redactor(limits.check_text("line", text))) for text in texts]
    source = {key: redactor(limits.check_text(key, value)) for key, value in (source or {}).items() if value}
    for fact in facts:
        if not fact or fact.startswith(("<" * 7, ">" * 7)):
            raise HoldtrueError("bad_line", "A line can't be blank or a conflict marker.", "Give the fact as text.")
        handle = handle_of(fact)
        file.append(fact, dedupe=file.settings["lines.dedupe"])
        file.held.discard(handle)
        known = file.notes[handle].get("provenance", [])
        if source and not any(source.items() <= other.items() for other in known):
            file.note(handle, provenance=[*known, {**source, "at": file.plan.now}])
        file.plan.log(f"line_{action}", handle)
    pruned = _prune(file)
    newest = file.facts()[-len({handle_of(fact) for fact in facts}) :]
    return file.report(action, newest, handle=handle, pruned=pruned, redacted=redactor.kinds)


@operation
def touch(session: Session, line: str, *, dry_run: bool = False) -> Lines:
    """Make a fact the newest, by its handle or its text."""
    with opened(session, line, dry_run=dry_run) as file:
        handle = file.handle(line)
        found = [position for position in file.visible() if handle_of(file.lines[position]) == handle]
        if not found:
            raise HoldtrueError("not_found", f"{handle} is no longer in the file.", "Add it again with `lines add`.")
        return file.report("touched", file.use(found[-1:]), handle=handle)


@operation
def list_lines(session: Session, *, limit: int = DEFAULT_LIMIT, touch: bool = True) -> Lines:
    """The newest facts."""
    return _read(session, "listed", "", limit, touch, case_sensitive=False)


@operation
def search(
    session: Session, query: str, *, limit: int = DEFAULT_LIMIT, touch: bool = True, case_sensitive: bool = False
) -> Lines:
    """The newest facts that contain `query`. They become the newest of all, unless `touch` is false."""
    if not query.strip():
        raise HoldtrueError("empty_query", "There is nothing to search for.", "Give some text, or use `lines list`.")
    return _read(session, "found", query, limit, touch, case_sensitive=case_sensitive)


@operation
def prune(session: Session, *, dry_run: bool = False) -> Lines:
    """Remove the oldest facts past `lines.max_lines`."""
    with opened(session, dry_run=dry_run) as file:
        return file.report("pruned", pruned=_prune(file))


def _require_confirmation(confirmed: bool) -> None:
    if not confirmed:
        raise HoldtrueError("not_confirmed", "Nothing was changed.", "Add --confirm, or --dry-run to preview.")


def _prune(file: OpenLines) -> tuple[str, ...]:
    if file.settings["lines.dedupe"]:
        file.fold_repeats()
    pruned = file.prune(file.settings["lines.max_lines"])
    for text in pruned:
        file.plan.log("line_pruned", handle_of(text))
    return tuple(text for text in pruned if handle_of(text) not in file.held)


def _read(session: Session, action: str, query: str, limit: int, touch: bool, *, case_sensitive: bool) -> Lines:
    if limit < 1:
        raise HoldtrueError("bad_limit", f"The limit is {limit}.", "Make it 1 or more.")
    spelt = str if case_sensitive else str.casefold

    def found_in(files: list[OpenLines], *, use: bool) -> Lines:
        reports, room = [], limit
        for file in files:
            matching = [position for position in file.visible() if spelt(query) in spelt(file.lines[position])]
            matching = matching[max(len(matching) - room, 0) :]
            room -= len(matching)
            reports.append(file.report(action, file.use(matching) if use else matching))
            if use and (matching or file is files[0]):
                file.close()
        entries = tuple(entry for report in reports for entry in report.entries)
        return replace(reports[0], entries=entries, total=sum(report.total for report in reports))

    if touch and not session.library.read_only:
        with session.writing() as plan:
            return found_in(line_files(session, plan), use=True)
    session.refresh()
    return found_in(line_files(session, session.plan()), use=False)


@operation
def archive(session: Session, line: str, *, reason: str = "", confirm: bool = False, dry_run: bool = False) -> Lines:
    """Take a fact out of the file, keeping its text in the tombstone."""
    return _retire(session, line, "archived", reason, "", confirm, dry_run)


@operation
def remove(session: Session, line: str, *, reason: str = "", confirm: bool = False, dry_run: bool = False) -> Lines:
    """Take a fact out of the file, keeping only its handle."""
    return _retire(session, line, "removed", reason, "", confirm, dry_run)


@operation
def supersede(
    session: Session, line: str, *, by: str, reason: str = "", confirm: bool = False, dry_run: bool = False
) -> Lines:
    """Replace a fact. `by` is a handle or other reference, or the new fact in words, which is then added."""
    if not by.strip():
        raise HoldtrueError("no_successor", "Nothing replaces the line.", "Give --by.")
    return _retire(session, line, "superseded", reason, by, confirm, dry_run)


def dispose(file: OpenLines, capture: str, disposition: str, by: str) -> tuple[str, ...]:
    """Apply a purged capture's disposition to the lines that came from it, and return their handles."""
    every = ((handle, source) for handle, note in file.notes.items() for source in note.get("provenance", ()))
    sources = [(handle, source) for handle, source in every if source.get("capture") == capture]
    if sources and not disposition:
        cause = f"{counted(len(sources), 'line')} came from this capture."
        step = f"Say what becomes of them: --disposition {'|'.join(DISPOSITIONS)}."
        raise HoldtrueError("no_disposition", cause, step)
    if sources and disposition == "supersede" and not by:
        raise HoldtrueError("no_successor", "Nothing replaces the line.", "Give --by.")
    for handle, source in sources:
        source["disposition"] = disposition
        file.note(handle)
        if state := DISPOSITIONS[disposition]:
            bury(file, handle, state, reason=f"its capture was purged: {disposition}", by=by)
    return tuple(dict(sources))


def bury(file: OpenLines, handle: str, state: str, *, reason: str = "", by: str = "") -> Lines:
    text = file.text_of(handle)
    if text is None and file.notes[handle].get("state") == state:
        return file.report(state, handle=handle, removed=0, already_applied=True)
    if handle in (by.strip(), handle_of(by)):
        raise HoldtrueError("bad_successor", "A line can't replace itself.", "Name another one.")
    removed = file.drop(handle)
    if len(by.split()) > 1:
        by = handle_of(by) if file.text_of(handle_of(by)) else _put(file, "added", [by]).handle
    disposition = {key: value for key, value in (("reason", reason), ("replacement", by)) if value}
    kept = None if state == "removed" else text or file.notes[handle].get("text", "")
    file.note(handle, state=state, text=kept, disposition=disposition or None)
    file.plan.log(f"line_{state}", handle)
    return file.report(state, handle=handle, removed=removed)


def _retire(session: Session, line: str, state: str, reason: str, by: str, confirm: bool, dry_run: bool) -> Lines:
    _require_confirmation(confirm or dry_run)
    with opened(session, line, dry_run=dry_run) as file:
        return bury(file, file.handle(line), state, reason=reason, by=by)


def move_from_home(session: Session, plan: Plan, tree: Tree) -> int:
    """Move the facts with their notes and access counts, and say how many there were. What is private stays."""
    source = LineFile(plan, plan.home, *_paths_in(plan.home, session.project))
    facts = [source.lines[position].strip() for position in source.facts()]
    private = [fact for fact in facts if is_personal(fact) or source.notes.get(handle_of(fact), {}).get("private")]
    if not (facts := [fact for fact in facts if fact not in private]):
        return 0
    target, redactor = LineFile(plan, tree, *line_format.paths_in(tree)), plan.redactor(tree)
    for fact in facts:
        old, new = handle_of(fact), target.append(fact, dedupe=True)
        target.notes[new] |= {**redactor.value(source.notes.pop(old, {})), "handle": new}
        if accesses := ACCESS_BUCKET.get(session.journal, f"{plan.home.key}:{old}"):
            ACCESS_BUCKET.put(plan, f"{tree.key}:{new}", accesses)
        plan.log("line_moved", new)
    source.lines = private
    for file in (source, target):
        file.save(trim_blank_lines=False)
    return len(facts)
