"""Where each imported record came from, and whether that file still says the same. Kept on this machine only."""

import os
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

from holdtrue.core.store import files
from holdtrue.core.store.journal import Bucket, Journal, keyed_by_its_id
from holdtrue.core.store.projects import Project
from holdtrue.model import limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record, id_from
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest, fold


class ImportOrigin(Frozen):
    said: str  # a digest of the record as the source gave it
    written: str  # and of the file that was written from it, by which an edit made here is known
    key: str = ""  # the id that the source would give it now; the record keeps the one it had before a rename
    file: str = ""  # absolute. Empty for JSON Lines and databases, which are moved in and not followed
    imported: str = ""  # the file or folder that the user named
    project: str = ""  # if the file lies in a project: its label ...
    name: str = ""  # ... and its path there, which holds in every checkout
    fingerprints: tuple[str, ...] = ()  # of the lines that it was made from, or of the whole file
    text: str = ""  # the fingerprint of the copy's text
    dropped: bool = False  # an import archived it, because the source no longer had it

    def path(self, here: Project | None) -> Path:
        """The source file: in this checkout, unless only the one that it was imported in has it."""
        if not (here and self.project and here.owns(self.project)):
            return Path(self.file)
        in_this_checkout = here.root / self.name
        return Path(self.file) if os.path.exists(self.file) and not in_this_checkout.exists() else in_this_checkout


def from_json(data: Any) -> ImportOrigin:
    """Stored as the two digests, which were once all that was kept, and then the rest."""
    rest = data[2] if len(data) > 2 else {}
    return ImportOrigin(data[0], data[1], **{**rest, "fingerprints": tuple(rest.get("fingerprints", ()))})


def to_json(origin: ImportOrigin) -> list[Any]:
    rest = {key: value for key, value in asdict(origin).items() if value}
    return [rest.pop("said", ""), rest.pop("written", ""), rest]


BUCKET: Bucket[ImportOrigin] = Bucket("imports", erase_if=keyed_by_its_id, read=from_json, write=to_json)


def id_of(file: object, part: str) -> str:
    """The id that an import gives to a part of a file."""
    return id_from(f"import:{file}:{part}")


def fingerprint(text: str) -> str:
    """The same whatever the letter case, spacing or line ends."""
    return digest(fold(text))[:10]


def changed_source(journal: Journal, record: Record, here: Project | None) -> tuple[str, ...]:
    """The name of a copy's source if that has changed or gone. A memory that was reworded here is no copy."""
    origin = BUCKET.get(journal, record.id) if record.source and not record.archived else None
    if not origin or not origin.file or origin.text != fingerprint(record.text):
        return ()
    try:
        content = files.unix_lines(files.decode(files.read_bounded(origin.path(here), limits.NOTE_FILE_BYTES)))
    except FileNotFoundError:
        return (f"{origin.name} (gone)",)
    except UnreadableError:
        return (origin.name,)
    return () if _fingerprints(content).issuperset(origin.fingerprints) else (origin.name,)


def is_todays(part: Record, copy: Record) -> bool:
    """Whether a record is a part of the instruction file that a copy came from."""
    return part.kind == "instruction" and copy.kind == "memory" and part.source == copy.source


@lru_cache(maxsize=8)  # the hits of one recall often come from one file
def _fingerprints(content: str) -> frozenset[str]:
    return frozenset(map(fingerprint, (content, *content.split("\n"))))
