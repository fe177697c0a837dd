"""Taking a purged record out of a backup, and leaving the rest fit to restore."""

import json
from collections.abc import Collection, Iterator
from contextlib import closing, suppress
from pathlib import Path

from holdtrue.core.store import linefile, rulebook
from holdtrue.core.store.buckets import Purging
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.journal import Changes, Journal
from holdtrue.core.store.kinds import lines
from holdtrue.learning.purged import repeats
from holdtrue.maintenance import backup_archive
from holdtrue.maintenance import backup_contents as layout
from holdtrue.model.errors import UnreadableError


def archives_in(home: Path) -> list[Path]:
    return sorted(file for file in (*home.glob(f"{layout.FOLDER}/**/*"), *home.glob("*.tar.gz")) if file.is_file())


def erase_from_archive(path: Path, purged: Collection[Purging]) -> None:
    """Write the archive again without these records. Raises HoldtrueError or sqlite3.Error if it can't be read."""
    about, files = backup_archive.read(path, layout.belongs)
    with closing((journal := layout.load(files.pop(layout.JOURNAL, b""))).db):
        before = (dict(files), journal.db.total_changes)
        for purging in purged:
            erase(files, journal, purging)
        if (files, journal.db.total_changes) != before:
            backup_archive.write(path, [(layout.JOURNAL, layout.dump(journal)), *files.items()], about)


def erase(files: dict[str, bytes], journal: Journal, purging: Purging) -> None:
    """Take a record out of a backup's files, by their names in the archive, and out of its journal."""
    id, revisions = purging.id, journal.revisions(purging.id)
    texts = purging.texts | {Document.parse(revision.content).body for revision in revisions} - {""}
    for name, data in list(files.items()):
        if name.endswith(f"-{id}.md") or (name.lower().endswith((".md", ".markdown")) and _holds(data, id, texts)):
            del files[name]
        elif name.endswith((lines.FILE, lines.SIDECAR)):
            files[name] = _without_line(name, data, id, texts)
    with suppress(KeyError, ValueError):
        if (book := json.loads(files[rulebook.PATH])).pop(id, None):
            files[rulebook.PATH] = rulebook.dump(book)
    changes, purging = Changes(erased=[id]), Purging(id, frozenset(texts))
    for bucket, key, value in journal.db.execute("SELECT shelf, key, value FROM state").fetchall():
        if _is_of(purging, key, json.loads(value)):
            changes.state[bucket, key] = None
    journal.commit(changes)


def _holds(data: bytes, id: str, texts: Collection[str]) -> bool:
    """Whether a file is the record's. One that was written by hand has no id, and is known by its text."""
    with suppress(UnreadableError):
        document = Document.parse(data.decode(errors="replace"))
        return document.fields["id"] == id if "id" in document.fields else document.body in texts
    return f"\nid: {id}".encode() in data


def _without_line(name: str, data: bytes, id: str, texts: Collection[str]) -> bytes:
    """Without the line that has this handle, and the tombstone of one that was promoted to these texts."""
    if name.endswith(lines.FILE):
        kept = (line for line in data.splitlines(True) if lines.handle_of(line.decode(errors="replace")) != id)
        return b"".join(kept)
    notes = lines.read_notes(data) or {}
    gone = {id, *(handle for handle in map(lines.handle_of, texts) if notes.get(handle, {}).get("text"))}
    kept_notes = {handle: note for handle, note in notes.items() if handle not in gone}
    return data if kept_notes == notes else linefile.sidecar_text(kept_notes).encode()


def _is_of(purging: Purging, key: str, value: object) -> bool:
    """A backup may be older than any bucket's present form, so its items are judged by their words alone."""
    words = list(_strings(value))
    return key.endswith(purging.id) or purging.id in words or any(repeats(purging, text) for text in words)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from value
        yield from _strings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)
