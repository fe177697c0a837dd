"""Importing edges, lines and raw files."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from holdtrue.content.importing.drafts import Caveat, DraftEdge, DraftFile, DraftLine, Skipped
from holdtrue.content.importing.intake import Intake, Place, check_size, checked_path
from holdtrue.content.lines import ACCESS_BUCKET, OpenLines
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import documents, edgelog, files, line_format
from holdtrue.core.store.edges import RULES, Edge
from holdtrue.core.store.kinds import reader_for
from holdtrue.core.store.linefile import LineFile
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.result import Result
from holdtrue.model.text import one_line


def save_edges(intake: Intake, drafts: Sequence[DraftEdge]) -> None:
    """An exported entry keeps its identity. Any other is added unless the log has had that edge before."""
    catalog, logged = intake.session.catalog, intake.view.of("edge")
    by_tree: dict[Tree, dict[str, Edge]] = defaultdict(dict)
    redactor = Redactor(shared=True)
    for draft in drafts:
        edge = draft.edge
        place = _place_of(intake, draft)
        subject, rel, target = map(redactor, (edge.subject, edge.rel, edge.target))
        edge = replace(edge, subject=subject, rel=rel, target=target, project=place.project)
        words = edge.version(place.tree).record.text
        if edge.id in intake.placed or (catalog.get(logged, edge.id) if edge.writer else catalog.saying(logged, words)):
            continue
        edge = replace(edge, writer=edge.writer or edgelog.writer(intake.session.journal, intake.plan))
        by_tree[place.tree][edge.id if draft.edge.writer else words] = edge
        intake.placed[edge.id] = place.tree
    intake.redacted += redactor.kinds
    for tree, edges in by_tree.items():
        retracted = {id for edge in edges.values() for id in edge.retracts}
        edgelog.append(intake.plan, tree, list(edges.values()))
        intake.counts["edges"] += len(edges)
        in_force = (edge for edge in edges.values() if not edge.retracts and edge.id not in retracted)
        intake.rules_waiting += (edge.id for edge in in_force if edge.rel in RULES)


def _place_of(intake: Intake, draft: DraftEdge) -> Place:
    """A retraction goes with what it retracts, and an edge with a private end stays in the home."""
    edge, view = draft.edge, intake.view.of("memory", "page", "edge")
    scope = "user" if edge.writer and not edge.project else "project"
    place = intake.place(scope, edge.project, draft.visibility, draft.team)

    def tree_of(id: str) -> Tree | None:
        entry = None if id in intake.placed else intake.session.catalog.get(view, id)
        return entry.tree if entry else intake.placed.get(id)

    if retracted := next(filter(None, map(tree_of, edge.retracts)), None):
        return replace(place, tree=retracted)
    ends = filter(None, map(tree_of, (edge.subject, edge.target)))
    return replace(place, tree=intake.plan.home) if any(not tree.shared for tree in ends) else place


def save_lines(intake: Intake, drafts: Sequence[DraftLine]) -> None:
    """Facts that the line file has, or has retired, are left as they are."""
    opened: dict[Place, LineFile] = {}
    for draft in drafts:
        scope = "user" if draft.visibility and not draft.project else "project"
        place = intake.place(scope, draft.project, draft.visibility)
        with intake.skipping(draft.origin):
            if place not in opened:
                opened[place] = _line_file(intake, place)
            _add_line(intake, opened[place], draft)
    settings = intake.session.settings
    for file in opened.values():
        file.save(trim_blank_lines=settings["lines.trim_blank_lines"])
        if (count := len(file.facts())) > settings["lines.max_lines"]:
            reason = f"It has {count:,} facts, so the next `lines add` prunes the oldest. Raise `lines.max_lines`."
            intake.warnings.append(Caveat(str(file.tree.root / file.path), reason))


def _line_file(intake: Intake, place: Place) -> LineFile:
    session, home = intake.session, intake.plan.home
    here = session.project.label if session.project else ""
    if place.project == here and place.tree == (session.project_tree or home):
        return OpenLines(session, intake.plan)
    folder = f"{checked_path(f'{line_format.FOLDER}/{place.project}', line_format.FOLDER)}/" if place.project else ""
    return LineFile(intake.plan, home, folder + line_format.FILE, folder + line_format.SIDECAR)


def _add_line(intake: Intake, file: LineFile, draft: DraftLine) -> None:
    redactor = intake.plan.redactor(file.tree)
    text, note = one_line(redactor(draft.text)), redactor.value(draft.note)
    handle, state = note.get("handle") or line_format.handle_of(text), note.get("state", "active")
    if handle in file.notes or file.text_of(handle) is not None:
        intake.counts["unchanged"] += 1
        return
    if text.startswith(("<" * 7, ">" * 7)):
        intake.skipped.append(Skipped(draft.origin, "It is a git conflict marker."))
        return
    if state == "active":
        file.append(text, dedupe=False)
    elif state != "removed":
        note["text"] = text
    if accesses := note.pop("access_count", 0):
        ACCESS_BUCKET.put(intake.plan, f"{file.tree.key}:{handle}", accesses)
    file.notes[handle] = {**file.note(handle), **{key: value for key, value in note.items() if value}}
    intake.plan.log("line_imported", handle)
    intake.count("imported", file.tree)
    intake.counts["archived"] += state != "active"


def save_file(intake: Intake, draft: DraftFile) -> None:
    tree = intake.place("project" if draft.project else "user", draft.project, draft.visibility, draft.team).tree
    path, is_new = _copy_to_raw(intake.plan, tree, draft.path, draft.data)
    if path != f"raw/{draft.path}":
        reason = f"It holds a secret or an address, so only its redacted text is kept, as {path}."
        intake.warnings.append(Caveat(draft.origin, reason))
    if is_new:
        intake.count("imported", tree)
    else:
        intake.counts["unchanged"] += 1


class RawCopy(Result):
    path: str  # absolute, as `ingest` takes it
    copied: bool  # False if it was there already
    redacted: tuple[str, ...] = ()
    dry_run: bool | None = None


@operation
def add_raw(session: Session, file: Folder, *, visibility: str | None = None, dry_run: bool = False) -> RawCopy:
    """Copy a document into raw/, past the secret gate: into the home's, unless `visibility` names another tree."""
    session.require_user("copy a file into raw/")
    given = Path(file).expanduser().resolve()
    if any(given.is_relative_to((tree.root / "raw").resolve()) for tree in session.trees()):
        return RawCopy(str(given), copied=False)
    tree = session.tree(visibility or "private")
    if not given.is_file():
        step = "Give a Markdown, text, HTML or PDF file. For a folder, use `holdtrue import`."
        raise HoldtrueError("no_such_source", f"There is no file {shown(given, 200)}.", step)
    try:
        documents.read(given.name, data := files.read_bounded(given, limits.RAW_FILE_BYTES))
    except UnreadableError as error:
        raise HoldtrueError("unreadable", f"{given}: {error.cause}", error.remedy) from None
    with session.writing(dry_run=dry_run) as plan:
        path, is_new = _copy_to_raw(plan, tree, given.name, data)
        return RawCopy(str(tree.root / path), is_new, plan.redacted, dry_run or None)


def _copy_to_raw(plan: Plan, tree: Tree, name: str, data: bytes) -> tuple[str, bool]:
    """Where in the tree a document went, and whether it is new there."""
    path = checked_path(f"raw/{name}", "raw")
    check_size(len(data), limits.RAW_FILE_BYTES, "Split it.")
    path, data = _past_the_gate(plan, tree, path, data)
    if (found := plan.read(tree, path)) == data:
        return path, False
    if found is not None:
        cause = f"Another {path} is here already, and is kept."
        raise HoldtrueError("name_taken", cause, "Rename the file, or replace that one by hand.")
    plan.write(tree, path, data)
    if tree.shared and (reader := reader_for(path)):
        with suppress(UnreadableError):  # `status` names it
            for version in reader.read(tree, path, data):
                plan.approve(tree, path, version)
    return path, True


def _past_the_gate(plan: Plan, tree: Tree, path: str, data: bytes) -> tuple[str, bytes]:
    """A PDF can't be rewritten, so of one that holds a secret only the redacted text is kept."""
    redactor = plan.redactor(tree)
    if (text := documents.plain_text(data)) is not None:
        return path, data if (clean := redactor(text)) == text else clean.encode()
    try:
        text = documents.extracted_text(path, data)
    except UnreadableError as error:
        if b"\0" not in data and not data.startswith(b"%PDF"):  # text that the gate can't read
            raise
        if tree.shared:
            cause = f"{error.cause} So it can't be checked for secrets, and is not shared."
            raise HoldtrueError("unchecked", cause, "Import it with --visibility private.") from None
        return path, data
    return (path, data) if (clean := redactor(text)) == text else (f"{path}.md", clean.encode())
