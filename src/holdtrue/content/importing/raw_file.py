"""Copying one document into raw/, for `ingest FILE`."""

from pathlib import Path

from holdtrue.content.importing.intake.batch import Batch, ImportTally
from holdtrue.content.importing.intake.others import save_file
from holdtrue.content.importing.intake.placement import Placement
from holdtrue.content.importing.items import DraftFile
from holdtrue.content.importing.sources.source import Source
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import documents, files
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result


@frozen
class RawCopy(Result):
    path: str  # absolute, as `ingest` takes it
    copied: bool  # False if it was there already
    redacted: tuple[str, ...] = ()
    dry_run: bool | None = None


@operation
def add_raw(session: Session, file: Folder, *, visibility: str | None = None, dry_run: bool = False) -> RawCopy:
    """Copy a document into raw/, past the secret gate: into the home's, unless `visibility` names another tree."""
    session.require_user("copy a file into raw/")
    path = Path(file).expanduser().resolve()
    if any(path.is_relative_to((tree.root / "raw").resolve()) for tree in session.trees()):
        return RawCopy(str(path), copied=False)
    tree, tally = session.tree(visibility or "private"), ImportTally()
    draft = DraftFile(path.name, _readable(path), str(path), tree.project)
    with session.writing(dry_run=dry_run) as plan:
        placement = Placement(session, tree.visibility, shareable=False)
        save_file(Batch(session, Source(path, session.project), plan, session.view(), placement, tally), draft)
        if tally.skipped:
            raise HoldtrueError("name_taken", tally.skipped[0].reason, "Rename the file, or replace that one by hand.")
        name = path.name if plan.read(tree, f"raw/{path.name}") is not None else f"{path.name}.md"
        return RawCopy(str(tree.root / "raw" / name), bool(tally.counts["imported"]), plan.redacted, dry_run or None)


def _readable(path: Path) -> bytes:
    if not path.is_file():
        step = "Give a Markdown, text, HTML or PDF file. For a folder, use `holdtrue import`."
        raise HoldtrueError("no_such_source", f"There is no file {shown(path, 200)}.", step)
    try:
        data = files.read_bounded(path, limits.RAW_FILE_BYTES)
        documents.read(path.name, data)
    except UnreadableError as error:
        raise HoldtrueError("unreadable", f"{path}: {error.cause}", error.remedy) from None
    return data
