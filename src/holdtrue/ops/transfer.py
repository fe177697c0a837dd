"""Importing memories, and exporting them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from holdtrue.gates.secrets import Redactor
from holdtrue.importers import jsonl
from holdtrue.importers.source import Draft, Skipped
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import TYPE_ALIASES, TYPES
from holdtrue.model.result import Result
from holdtrue.model.wording import guess_type
from holdtrue.ops.session import Folder, Progress, Session, operation
from holdtrue.store import markdown
from holdtrue.store.kinds import notes
from holdtrue.store.plan import Plan

_TRANSACTION_SIZE = 2_000


@dataclass(frozen=True, slots=True)
class Imported(Result):
    format: str
    imported: int
    unchanged: int
    skipped: tuple[Skipped, ...]
    redacted: tuple[str, ...]
    dry_run: bool | None


@operation
def import_path(
    session: Session,
    path: Folder,
    *,
    project: Folder | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Imported:
    """Import what is at `path`. The source is left untouched, and importing it again doubles nothing."""
    session.require_user("import")
    session = session.at(project)
    try:
        found = list(jsonl.read(Path(path)))
    except (OSError, UnreadableError) as error:
        raise HoldtrueError("bad_source", f"{path} can't be read: {error}", "Check the path.") from error
    drafts = [item for item in found if isinstance(item, Draft)]
    redactor = Redactor()
    outcomes: Counter[bool] = Counter()
    seen: set[str] = set()
    for start in range(0, len(drafts), _TRANSACTION_SIZE):
        with session.writing(dry_run=dry_run) as plan:
            view = session.view().of("memory", "page").with_retired()
            for draft in drafts[start : start + _TRANSACTION_SIZE]:
                new = draft.record.id not in seen and not session.catalog.get(view, draft.record.id)
                seen.add(draft.record.id)
                outcomes[new] += 1
                if new:
                    _save(session, plan, draft, redactor)
        if progress:
            progress(outcomes.total(), len(drafts))
    skipped = tuple(item for item in found if isinstance(item, Skipped))
    return Imported("jsonl", outcomes[True], outcomes[False], skipped, redactor.kinds, dry_run or None)


def _save(session: Session, plan: Plan, draft: Draft, redactor: Redactor) -> None:
    record = redactor.record(draft.record)
    type, implied = TYPE_ALIASES.get(record.type, (record.type, ""))
    if record.kind == "memory" and type not in TYPES:
        type = "note" if type else guess_type(record.text)
    scope = record.scope or implied or ("user" if type == "preference" else "project")
    project = record.project or (session.project.label if session.project and scope == "project" else "")
    captured = record.date_captured or plan.now
    record = replace(
        record,
        type=type,
        scope="project" if project else "user",
        project=project,
        date_captured=captured,
        updated_at=record.updated_at or captured,
    )
    tree, path = session.library.home, markdown.file_name(record)
    for at, content in draft.earlier:
        plan.approve(tree, path, notes.version(tree, path, redactor(content)), at)
    plan.save(tree, record, "imported", path, at=record.updated_at)


@operation
def export(session: Session) -> list[str]:
    """Every trusted memory and page as a line of JSON, archived ones and past revisions included."""
    session.require_user("export")
    return list(_lines(session))


def _lines(session: Session) -> Iterator[str]:
    view = session.refresh(whole=True).of("memory", "page").with_retired()
    entries = sorted(
        session.catalog.all(view), key=lambda e: (e.record.date_captured, e.record.thread, e.record.position)
    )
    for entry in entries:
        earlier = [(revision.at, revision.content) for revision in session.journal.revisions(entry.record.id)[:-1]]
        yield jsonl.line(entry.record, earlier)
