"""Importing edges, lines and raw files."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from holdtrue.content.importing.drafts import Caveat, DraftEdge, DraftFile, DraftLine, Skipped
from holdtrue.content.importing.intake.batch import Batch, Place, checked_path
from holdtrue.content.lines import ACCESS_BUCKET, OpenLines
from holdtrue.core.store import documents, edgelog, line_format
from holdtrue.core.store.edges import RULES, Edge
from holdtrue.core.store.kinds import reader_for
from holdtrue.core.store.linefile import LineFile
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.text import one_line


def save_edges(batch: Batch, drafts: Sequence[DraftEdge]) -> None:
    """An exported entry keeps its identity. Any other is added unless the log has had that edge before."""
    catalog, tally, logged = batch.session.catalog, batch.tally, batch.view.of("edge")
    by_tree: dict[Tree, dict[str, Edge]] = defaultdict(dict)
    redactor = Redactor(shared=True)
    for draft in drafts:
        edge = draft.edge
        place = _place_of(batch, draft)
        subject, rel, target = map(redactor, (edge.subject, edge.rel, edge.target))
        edge = replace(edge, subject=subject, rel=rel, target=target, project=place.project)
        words = edge.version(place.tree).record.text
        if edge.id in tally.placed or (catalog.get(logged, edge.id) if edge.writer else catalog.saying(logged, words)):
            continue
        edge = replace(edge, writer=edge.writer or edgelog.writer(batch.session.journal, batch.plan))
        by_tree[place.tree][edge.id if draft.edge.writer else words] = edge
        tally.placed[edge.id] = place.tree
    tally.redacted += redactor.kinds
    for tree, edges in by_tree.items():
        retracted = {id for edge in edges.values() for id in edge.retracts}
        edgelog.append(batch.plan, tree, list(edges.values()))
        tally.counts["edges"] += len(edges)
        tally.rules_waiting += [
            e.id for e in edges.values() if e.rel in RULES and not e.retracts and e.id not in retracted
        ]


def _place_of(batch: Batch, draft: DraftEdge) -> Place:
    """A retraction goes with what it retracts, and an edge with a private end stays in the home."""
    edge, view = draft.edge, batch.view.of("memory", "page", "edge")
    scope = "user" if edge.writer and not edge.project else "project"
    place = batch.placement.of(scope=scope, project=edge.project, visibility=draft.visibility, team=draft.team)

    def tree_of(id: str) -> Tree | None:
        entry = None if id in batch.tally.placed else batch.session.catalog.get(view, id)
        return entry.tree if entry else batch.tally.placed.get(id)

    if retracted := next(filter(None, map(tree_of, edge.retracts)), None):
        return replace(place, tree=retracted)
    ends = filter(None, map(tree_of, (edge.subject, edge.target)))
    return replace(place, tree=batch.plan.home) if any(not tree.shared for tree in ends) else place


def save_lines(batch: Batch, drafts: Sequence[DraftLine]) -> None:
    """Facts that the line file has, or has retired, are left as they are."""
    opened: dict[Place, LineFile] = {}
    for draft in drafts:
        scope = "user" if draft.visibility and not draft.project else "project"
        place = batch.placement.of(scope=scope, project=draft.project, visibility=draft.visibility)
        with batch.tally.skipping(draft.origin):
            if place not in opened:
                opened[place] = _line_file(batch, place)
            _add_line(batch, opened[place], draft)
    settings = batch.session.settings
    for file in opened.values():
        file.save(trim_blank_lines=settings["lines.trim_blank_lines"])
        if (count := len(file.facts())) > settings["lines.max_lines"]:
            reason = f"It has {count:,} facts, so the next `lines add` prunes the oldest. Raise `lines.max_lines`."
            batch.tally.warnings.append(Caveat(str(file.tree.root / file.path), reason))


def _line_file(batch: Batch, place: Place) -> LineFile:
    session, home = batch.session, batch.plan.home
    here = session.project.label if session.project else ""
    if place.project == here and place.tree == (session.project_tree or home):
        return OpenLines(session, batch.plan)
    folder = f"{checked_path(f'{line_format.FOLDER}/{place.project}', line_format.FOLDER)}/" if place.project else ""
    return LineFile(batch.plan, home, folder + line_format.FILE, folder + line_format.SIDECAR)


def _add_line(batch: Batch, file: LineFile, draft: DraftLine) -> None:
    redactor = batch.plan.redactor(file.tree)
    text, note = one_line(redactor(draft.text)), redactor.value(draft.note)
    handle, state = note.get("handle") or line_format.handle_of(text), note.get("state", "active")
    if handle in file.notes or file.text_of(handle) is not None:
        batch.tally.counts["unchanged"] += 1
        return
    if text.startswith(("<" * 7, ">" * 7)):
        batch.tally.skipped.append(Skipped(draft.origin, "It is a git conflict marker."))
        return
    if state == "active":
        file.append(text, dedupe=False)
    elif state != "removed":
        note["text"] = text
    if accesses := note.pop("access_count", 0):
        ACCESS_BUCKET.put(batch.plan, f"{file.tree.key}:{handle}", accesses)
    file.notes[handle] = {**file.note(handle), **{key: value for key, value in note.items() if value}}
    batch.plan.log("line_imported", handle)
    batch.tally.count("imported", file.tree)
    batch.tally.counts["archived"] += state != "active"


def save_file(batch: Batch, draft: DraftFile) -> None:
    """Copy a document into raw/, past the secret gate."""
    scope = "project" if draft.project else "user"
    tree = batch.placement.of(scope=scope, project=draft.project, visibility=draft.visibility, team=draft.team).tree
    path, data = checked_path(f"raw/{draft.path}", "raw"), draft.data
    if len(data) > limits.RAW_FILE_BYTES:
        cause = f"It is {len(data):,} bytes; the limit is {limits.RAW_FILE_BYTES:,}."
        raise HoldtrueError("too_large", cause, "Split it.")
    path, data = _past_the_gate(batch, tree, path, draft)
    if (found := batch.plan.read(tree, path)) == data:
        batch.tally.counts["unchanged"] += 1
    elif found is not None:
        batch.tally.skipped.append(Skipped(draft.origin, f"Another {path} is here already, and is kept."))
    else:
        batch.plan.write(tree, path, data)
        batch.tally.count("imported", tree)
        if tree.shared and (reader := reader_for(path)):
            with suppress(UnreadableError):  # `status` names it
                for version in reader.read(tree, path, data):
                    batch.plan.approve(tree, path, version)


def _past_the_gate(batch: Batch, tree: Tree, path: str, draft: DraftFile) -> tuple[str, bytes]:
    """A PDF can't be rewritten, so of one that holds a secret only the redacted text is kept."""
    redactor = batch.plan.redactor(tree)
    if (text := documents.plain_text(draft.data)) is not None:
        return path, draft.data if (clean := redactor(text)) == text else clean.encode()
    try:
        text = documents.extracted_text(path, draft.data)
    except UnreadableError as error:
        if b"\0" not in draft.data and not draft.data.startswith(b"%PDF"):  # text that the gate can't read
            raise
        if tree.shared:
            cause = f"{error.cause} So it can't be checked for secrets, and is not shared."
            raise HoldtrueError("unchecked", cause, "Import it with --visibility private.") from None
        return path, draft.data
    if (clean := redactor(text)) == text:
        return path, draft.data
    reason = f"It holds a secret or an address, so only its redacted text is kept, as {path}.md."
    batch.tally.warnings.append(Caveat(draft.origin, reason))
    return f"{path}.md", clean.encode()
