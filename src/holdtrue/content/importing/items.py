"""What importers give back. An empty `visibility`, `scope` or `project` means that the source doesn't say."""

from dataclasses import field
from pathlib import Path
from typing import Any

from holdtrue.core.store.kinds.edges import Edge
from holdtrue.core.store.withheld import Withheld
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.result import Result


@frozen
class PrivatePast:
    """What only its owner may know of a shared record. An export has it on a private line, before the record's."""

    id: str
    revisions: tuple[tuple[str, str], ...]  # the time and whole file of those that it had in other trees
    withheld: Withheld


@frozen
class Draft:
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


@frozen
class DraftEdge:
    edge: Edge
    origin: str
    visibility: str = ""
    team: str = ""


@frozen
class DraftLine:
    """A fact for the line file. `note` is its entry in the sidecar; a retired fact has only that."""

    text: str
    origin: str
    note: dict[str, Any] = field(default_factory=dict)
    project: str = ""
    visibility: str = ""


@frozen
class DraftFile:
    """A document for raw/."""

    path: str
    data: bytes
    origin: str
    project: str = ""
    visibility: str = ""
    team: str = ""


@frozen
class Skipped(Result):
    origin: str
    reason: str


@frozen
class Caveat(Result):
    """Something was imported, but not all of it as written."""

    origin: str
    reason: str


Keepable = Draft | DraftEdge | DraftLine | DraftFile
Item = Keepable | Skipped | Caveat
