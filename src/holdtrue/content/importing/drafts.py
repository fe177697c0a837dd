"""What importers give back. An empty `visibility`, `scope` or `project` means that the source doesn't say."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import field, replace
from pathlib import Path
from typing import Any

from holdtrue.core.index.names import key
from holdtrue.core.index.private_parts import Withheld
from holdtrue.core.store.edges import Edge
from holdtrue.core.store.wikilinks import wiki_target
from holdtrue.model import dates
from holdtrue.model.records import Record
from holdtrue.model.result import Frozen, Result
from holdtrue.model.text import as_list


class PrivatePast(Frozen):
    """What only its owner may know of a shared record. An export has it on a private line, before the record's."""

    id: str
    revisions: tuple[tuple[str, str], ...]  # the time and whole file of those that it had in other trees
    withheld: Withheld


class Draft(Frozen):
    """A memory or page to be. Its id comes from the source, so that a second import finds the first."""

    record: Record
    origin: str  # the file or line, for reports
    wordings: tuple[tuple[str, str], ...] = ()  # the time and text of its past versions
    revisions: tuple[tuple[str, str], ...] = ()  # or, from an export, their time and whole file
    revised_at: str = ""  # when the present version was written, if an export says
    template: str = ""  # a file whose unknown keys and comments are kept
    path: str = ""  # where it lay in its tree
    team: str = ""
    file: Path | None = None  # the file that it is a copy of, if changes to that are followed ...
    fingerprints: tuple[str, ...] = ()  # ... and of the lines that it was made from, or of the whole file
    key: str = ""  # its id from the source, once `record` has the id that the store knows it by
    is_twin: bool = False  # it only repeats what another file says
    private_past: PrivatePast | None = None


class DraftEdge(Frozen):
    edge: Edge
    origin: str
    visibility: str = ""
    team: str = ""


class DraftLine(Frozen):
    """A fact for the line file. `note` is its entry in the sidecar; a retired fact has only that."""

    text: str
    origin: str
    note: dict[str, Any] = field(default_factory=dict)
    project: str = ""
    visibility: str = ""


class DraftFile(Frozen):
    """A document for raw/."""

    path: str
    data: bytes
    origin: str
    project: str = ""
    visibility: str = ""
    team: str = ""


class Skipped(Result):
    origin: str
    reason: str


class Caveat(Result):
    """Something was imported, but not all of it as written."""

    origin: str
    reason: str


Item = Draft | DraftEdge | DraftLine | DraftFile | Skipped | Caveat


def lenient_date(written: object) -> str:
    """Another tool's date as we keep it, or "" if it can't be read."""
    with suppress(ValueError):
        return dates.parse(str(written))
    return ""


def directory(drafts: list[Draft]) -> dict[str, str]:
    """The id that each name means, by `key`. An id beats a file name, that a title, and that an alias."""
    ids = {key(alias): draft.record.id for draft in drafts for alias in draft.record.aliases}
    ids |= {key(draft.record.title): draft.record.id for draft in drafts}
    ids |= {key(draft.origin): draft.record.id for draft in drafts}
    return ids | {key(draft.record.id): draft.record.id for draft in drafts}


def connect(items: Iterable[Item]) -> Iterator[Item]:
    """The items with supersession recorded both ways, by id, and whatever was superseded archived."""
    items = list(items)
    drafts = [item for item in items if isinstance(item, Draft)]
    yield from (item for item in items if not isinstance(item, Draft))
    ids = directory(drafts) if any(d.record.supersedes or d.record.superseded_by for d in drafts) else {}
    successors: dict[str, str] = {}
    for draft in drafts:
        record = draft.record
        for name in filter(None, (*record.supersedes, record.superseded_by)):
            other = ids.get(key(wiki_target(name)), record.id)
            if other == record.id:
                yield Caveat(draft.origin, f"Its lineage names {name[:80]}, which is not in this import.")
            elif name == record.superseded_by:
                successors[record.id] = other
            else:
                successors.setdefault(other, record.id)
    yield from _with_lineage(drafts, successors)


def _with_lineage(drafts: list[Draft], successors: dict[str, str]) -> Iterator[Draft]:
    born = {draft.record.id: draft.record.date_captured for draft in drafts}
    predecessors: dict[str, list[str]] = {}
    for earlier, later in successors.items():
        predecessors.setdefault(later, []).append(earlier)
    for draft in drafts:
        record = draft.record
        if record.supersedes or record.superseded_by or record.id in predecessors:
            record = replace(record, supersedes=as_list(predecessors.get(record.id)), superseded_by="")
        if successor := successors.get(record.id):
            record = record.archive(max(born[successor], record.date_captured), successor)
        yield replace(draft, record=record)
