"""The commit messages that are worth a model's reading: those of this branch's history, and of what it merged."""

import re
from collections.abc import Iterator
from pathlib import Path

from holdtrue.core.store import git
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning.reader import abridging
from holdtrue.learning.reader.digest import Exchange
from holdtrue.learning.reader.material import COMMIT, Passage
from holdtrue.model import dates
from holdtrue.model.text import digest, one_line

MOST = 1_000  # commits are looked at, unless a date says how far to go back
_FOR_A_MESSAGE, _MOST_FILES = 2_500, 8
_FEWEST_WORDS = 12  # a shorter message says what changed, which the code says too, unless it gives a cause
_BOT = re.compile(r"\[bot\]|\b(?:bot|dependabot|renovate|github-actions|semantic-release|pre-commit-ci)\b", re.I)
# Lines that git, a forge or an agent adds to a message.
_ADDED = re.compile(
    r"^(?:\w+(?:-\w+)+: .*|Merge (?:pull request|branch|remote-tracking branch|tag) .*|This reverts commit .*"
    r"|\(cherry picked from .*|\W*Generated with .*|-{5,})$",
    re.M,
)


def exchanges(root: Path, since: str, redactor: Redactor) -> Iterator[Exchange]:
    """Newest first. Each is known by its message, so a commit that was rebased or picked is not read again."""
    how_far = f"--since={since}" if since else f"--max-count={MOST}"
    options = ("--format=%x01%h%x00%at%x00%an %ae%x00%B%x00", "--name-only", "--no-renames", "--no-show-signature")
    log = git.ask(root, "-c", "core.quotePath=false", "log", how_far, *options, "HEAD", "--", timeout=120) or ""
    for fields in (commit.split("\0") for commit in log.split("\x01")):
        if len(fields) != 5 or not fields[1].isdecimal():
            continue
        id, seconds, author, message, names = fields
        message = _ADDED.sub("", message).strip()
        if _BOT.search(author) or not _says_something(message):
            continue
        at, files = dates.from_epoch(int(seconds)), names.strip().splitlines()
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        passages = [
            Passage(label=label, text=text, speaker=COMMIT, at=at, source=id)
            for label, text in (
                (f"commit {id}, {at[:10]}:", abridging.of_prose(redactor(message), _FOR_A_MESSAGE)),
                ("changed:", redactor(", ".join(files[:_MOST_FILES])) + more),
            )
            if text
        ]
        size = sum(len(f"{each.label}  {each.text}".encode()) for each in passages)
        yield Exchange(digest(one_line(message))[:16], passages, size=size)


def _says_something(message: str) -> bool:
    words = max(len(message.split()), len(message.encode()) // 9)  # some scripts have no spaces
    return words >= _FEWEST_WORDS or (words >= _FEWEST_WORDS // 2 and bool(abridging.TELLING.search(message)))
