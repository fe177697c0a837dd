"""Adding and reading lines. Whatever is used becomes the newest, and the oldest fall off."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from holdtrue.content.lines.opened import Lines, OpenLines, line_files, opened
from holdtrue.core.session import Session, operation
from holdtrue.core.store.kinds.lines import handle_of
from holdtrue.core.store.plan import Plan
from holdtrue.core.visibility import tree_for
from holdtrue.model import limits
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.text import one_line

DEFAULT_LIMIT = 20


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
    require_confirmation(confirm or dry_run)
    with opened(session, dry_run=dry_run) as file:
        facts = [line for line in text.splitlines() if line.strip()] or [""]
        return put(file, "imported", facts, {"source_ref": source_ref, "reviewer": reviewer, "reason": reason})


def plan_add(session: Session, plan: Plan, text: str, visibility: str = "", **source: str) -> Lines:
    """Add one fact as part of a larger write. A reviewed one has a `source`."""
    file = OpenLines(session, plan, tree_for(session, visibility, text=text))
    if visibility and file.tree not in (session.home_tree, tree_for(session)):
        raise HoldtrueError("bad_visibility", f"A line here can't be {visibility}.", "Save it with `remember`.")
    added = put(file, "imported" if source else "added", [text], source)
    if visibility == "private":
        file.note(added.handle, private=True)  # so that `init` leaves it where it is
    file.close()
    return added


def put(file: OpenLines, action: str, texts: Sequence[str], source: dict[str, Any] | None = None) -> Lines:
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


def require_confirmation(confirmed: bool) -> None:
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
