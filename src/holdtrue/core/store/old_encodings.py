"""A migration. Version 0.1 also read Windows-1252 and the charset that a page names; such files become UTF-8 once."""

import re
from collections.abc import Sequence
from contextlib import suppress

from holdtrue.core.store import carried, files, line_format, settings
from holdtrue.core.store.journal import Bucket, Changes, Journal, never
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import UnreadableError

_MIGRATED: Bucket[bool] = Bucket("migrations", erase_if=never)
_NAME = "utf-8"


def is_due(journal: Journal) -> bool:
    return not _MIGRATED.get(journal, _NAME)


def migrate(journal: Journal, trees: Sequence[Tree]) -> None:
    """The caller holds the lock. A store with no history was not used by that version."""
    was_used = any(journal.log(1) or journal.digests(tree.key) for tree in trees)
    for tree in trees if was_used else ():
        for path, is_ordinary in carried.walk(tree.root, (*carried.FOLDERS, line_format.FILE, settings.FILE)):
            with suppress(OSError, UnicodeError, LookupError):  # it stays as it is, and `status` names it
                if is_ordinary and (text := _as_it_was_read((tree.root / path).read_bytes())):
                    files.replace(tree.root / path, text.encode())
    _MIGRATED.change(changes := Changes(), _NAME, True)
    journal.commit(changes)


def _as_it_was_read(data: bytes) -> str:
    """Or "" for a file that needs nothing, is no text, or was garbled: Western text has no long run of high bytes."""
    with suppress(UnreadableError):
        files.decode(data)
        return ""
    if b"\0" in data or data.startswith(b"%PDF"):
        return ""
    named = re.search(rb"(?i)<meta[^>]{0,200}charset=[\"']?(?!iso-8859-1\b|utf)([\w-]{1,30})", data[:4096])
    if named:
        return data.decode(named[1].decode())
    return "" if re.search(rb"[\x80-\xff]{4}|(?:[\x80-\x9f].){4}", data) else data.decode("cp1252")
