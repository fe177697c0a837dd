"""What the reader said of the stale lines of a document. It waits on this machine until `stale --fix` offers it."""

from holdtrue.core.store.buckets import Bucket, Purging
from holdtrue.model.checkout import Checkout
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.model.text import fold


@frozen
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
BUCKET: Bucket[LineRepair] = Bucket(
    "line repairs", read=lambda data: LineRepair(**data), write=LineRepair.to_json, erase_if=_has_its_words
)
