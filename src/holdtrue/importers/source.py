"""What every importer gives back."""

from dataclasses import dataclass

from holdtrue.model.records import Record
from holdtrue.model.result import Result


@dataclass(frozen=True, slots=True)
class Draft:
    """A record to be. Its id comes from the source, so that a second import finds the first."""

    record: Record
    origin: str  # the file or line, for reports
    earlier: tuple[tuple[str, str], ...] = ()  # the time and file content of its past revisions


@dataclass(frozen=True, slots=True)
class Skipped(Result):
    origin: str
    reason: str
