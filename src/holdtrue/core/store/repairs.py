"""What the reader said of stale memories and lines. It waits on this machine until the user decides."""

from holdtrue.core.store.journal import Bucket, Journal, Purging
from holdtrue.model.checkout import Checkout
from holdtrue.model.records import Record
from holdtrue.model.result import Result
from holdtrue.model.text import digest, fold


class Outdated(Result, kw_only=True):
    version: str  # of the memory's text; a new wording ends the matter
    successor: str = ""  # the id of the memory that stands in its place, if one does
    quote: str = ""  # from the code that shows it, if no memory does


def _names_it(purging: Purging, id: str, outdated: Outdated) -> bool:
    return purging.id in (id, outdated.successor)


OUTDATED = Bucket.of(Outdated, "outdated", erase_if=_names_it)


def version_of(record: Record) -> str:
    return digest(record.text)[:16]


def outdated(journal: Journal, record: Record) -> Outdated | None:
    found = OUTDATED.get(journal, record.id)
    return found if found and found.version == version_of(record) else None


class LineRepair(Result):
    verdict: str  # rewritten, still_true or outdated
    text: str = ""
    line: str = ""  # as it was, past the secret gate and without its marker
    place: str = ""  # see `place_of`


def place_of(root: object) -> str:
    """The checkout and its branch. On another, the line may be true."""
    return f"{root}:{Checkout(str(root)).branch()}"


def _has_its_words(purging: Purging, state: str, repair: LineRepair) -> bool:
    return any(fold(text) in fold(f"{repair.text} {repair.line}") for text in purging.texts)


# By the state of the line and its code, so that an answer lapses when either changes.
OF_LINES = Bucket.of(LineRepair, "line repairs", erase_if=_has_its_words)
