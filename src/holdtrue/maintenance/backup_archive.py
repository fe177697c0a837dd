"""A backup's file: a gzipped tar of the home and the projects' trees, with a manifest of SHA-256 sums at the end."""

import gzip
import hashlib
import io
import json
import os
import sqlite3
import tarfile
import time
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from holdtrue.core.store import carried, database, files, line_format, linefile, rulebook, settings
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.journal import Changes, Journal, Purging
from holdtrue.core.store.trees import FORMAT_FILE, TEAMS_FOLDER, Tree, require_format, team_trees
from holdtrue.learning.purged import repeats
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.result import Frozen

FOLDER = "backups"
_JOURNAL = "history/journal.db"
PROJECTS = "projects"
_STATE = "state"
_OF_A_TREE = (*carried.FILES, *carried.FOLDERS, settings.FILE)
_MANIFEST = "manifest.json"
_MOST_BYTES = 2**32  # of all that an archive unpacks to; it is verified in memory
_DAMAGE = (
    *(tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, sqlite3.Error),
    *(ValueError, KeyError, TypeError, AttributeError, RecursionError, MemoryError),
)


class Archive(Frozen):
    """What a backup holds, once all of it has proved sound."""

    about: dict[str, Any]  # the manifest
    synced: dict[str, str]  # by tree, the remote's commit that its files stood on
    projects: dict[str, tuple[str, ...]]  # by folder, the keys that the project answers to
    files: dict[str, bytes]
    journal: Journal  # in memory


def home_files(home: Path) -> Iterator[tuple[str, bool]]:
    """The files of the home and of its teams, and whether each can be copied. Caches, models and locks stay out."""
    teams = (f"{TEAMS_FOLDER}/{team.root.name}/{place}" for team in team_trees(home) for place in _OF_A_TREE)
    found = carried.walk(home, (*_OF_A_TREE, _STATE, *teams))
    return ((path, copyable and belongs(path)) for path, copyable in found if not _is_lock(path))


def project_files(tree: Tree) -> Iterator[tuple[str, bool]]:
    return ((path, copyable and _of_a_tree(path)) for path, copyable in carried.walk(tree.root, _OF_A_TREE))


def belongs(name: str) -> bool:
    """Whether a backup could have a file of this name."""
    folder, _, rest = name.partition("/")
    if folder in (TEAMS_FOLDER, PROJECTS):
        return _of_a_tree(rest.partition("/")[2])
    return name == _JOURNAL or _of_a_tree(name) or (folder == _STATE and bool(rest) and not _is_lock(name))


def _of_a_tree(path: str) -> bool:
    return path == settings.FILE or carried.is_carried(path)


def _is_lock(path: str) -> bool:
    return path.startswith(f"{_STATE}/") and path.endswith(("/lock", ".lock"))


def write(path: Path, journal: Journal, members: Iterable[tuple[str, bytes]], about: dict[str, Any]) -> int:
    """Write an archive that only its owner can read, wholly or not at all. Returns the number of files."""
    with closing(_copy(journal.db).db) as rows:  # without the free pages, which may hold erased text
        members = chain([(_JOURNAL, rows.serialize())], members)
    sums: dict[str, str] = {}
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            with gzip.GzipFile("", "wb", 6, file) as packed, tarfile.open(fileobj=packed, mode="w|") as tar:
                for name, data in members:
                    sums[name] = hashlib.sha256(data).hexdigest()
                    _add(tar, name, data)
                _add(tar, _MANIFEST, json.dumps({**about, "sha256": sums}, indent=1).encode())
            file.flush()
            files.flush_to_disk(file.fileno())
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    files.sync_folder(path.parent)
    return len(sums)


def _add(tar: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = len(data), 0o600, int(time.time())
    tar.addfile(member, io.BytesIO(data))


def read(path: Path) -> Archive:
    try:
        members = _members(path)
        if _MANIFEST not in members:
            raise ValueError("it has no manifest")
        about = json.loads(members.pop(_MANIFEST))
        if about["sha256"] != {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}:
            raise ValueError("its files don't match its manifest")
        stated = members[FORMAT_FILE].strip()  # as in a tree, one that is no number counts for nothing
        require_format(max(int(about["format"]), int(stated) if stated.isdigit() else 0), path)
        about["made_at"] = str(about["made_at"])
        synced = {key: str(commit) for key, commit in about["synced"].items()}
        projects = {label: tuple(map(str, keys)) for label, keys in about["projects"].items()}
        with closing(database.connect(":memory:")) as dumped:
            dumped.deserialize(members.pop(_JOURNAL))
            return Archive(about, synced, projects, members, _copy(dumped))
    except _DAMAGE as error:
        why = f"it lacks {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        cause = f"{path} is damaged, or is not a Holdtrue backup: {why}. Nothing was changed."
        raise HoldtrueError("bad_backup", cause, "Restore another backup.") from None
    except OSError as error:
        raise HoldtrueError("bad_backup", f"{path} can't be read: {error.strerror}.", "Check the path.") from None


def _copy(source: sqlite3.Connection) -> Journal:
    """Rows only, into our own schema. Unfinished writes stay behind: they name files anywhere on a disk."""
    journal = Journal(database.connect(":memory:"))
    journal.create()
    tables = journal.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND name != 'intents'").fetchall()
    with database.transaction(journal.db):
        for (table,) in tables:
            columns = [name for (name,) in journal.db.execute("SELECT name FROM pragma_table_info(?)", (table,))]
            rows = source.execute(f"SELECT {', '.join(columns)} FROM {table}")
            journal.db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", rows)
    return journal


def _members(path: Path) -> dict[str, bytes]:
    members: dict[str, bytes] = {}
    size = 0
    with gzip.open(path) as packed, tarfile.open(fileobj=packed, mode="r|") as tar:
        for member in tar:
            name, size = member.name, size + member.size
            if not member.isreg() or not carried.is_safe(name) or not (name == _MANIFEST or belongs(name)):
                raise ValueError(f"{shown(name)} is no file of a store")
            if name in members or size > _MOST_BYTES:
                raise ValueError(f"{shown(name)} comes twice, or takes it past {_MOST_BYTES:,} bytes")
            members[name] = (tar.extractfile(member) or io.BytesIO()).read()
        while packed.read(2**20):  # gzip checks its own sum only at the very end
            pass
    if clash := members.keys() & {str(folder.as_posix()) for name in members for folder in Path(name).parents}:
        raise ValueError(f"{shown(clash.pop())} is both a file and a folder")
    return members


def erase_everywhere(home: Path, purged: Collection[Purging]) -> Iterator[Path]:
    """Write the home's archives again without these records. Gives those that can't be read."""
    for path in sorted(filter(Path.is_file, (*home.glob(f"{FOLDER}/**/*"), *home.glob("*.tar.gz")))):
        try:
            with closing((archive := read(path)).journal.db) as db:
                before = (dict(archive.files), db.total_changes)
                for purging in purged:
                    erase(archive, purging)
                if (archive.files, db.total_changes) != before:
                    write(path, archive.journal, archive.files.items(), archive.about)
        except (HoldtrueError, OSError, sqlite3.Error):
            yield path


def erase(archive: Archive, purging: Purging) -> None:
    """Take a record out of a backup's files and its journal, and leave the rest fit to restore."""
    files, journal = archive.files, archive.journal
    id, revisions = purging.id, journal.revisions(purging.id)
    texts = purging.texts | {Document.parse(revision.content).body for revision in revisions} - {""}
    for name, data in list(files.items()):
        if name.endswith(f"-{id}.md") or (name.lower().endswith((".md", ".markdown")) and _holds(data, id, texts)):
            del files[name]
        elif name.endswith((line_format.FILE, line_format.SIDECAR)):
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
    if name.endswith(line_format.FILE):
        kept = (line for line in data.splitlines(True) if line_format.handle_of(line.decode(errors="replace")) != id)
        return b"".join(kept)
    notes = line_format.read_notes(data) or {}
    gone = {id, *(handle for handle in map(line_format.handle_of, texts) if notes.get(handle, {}).get("text"))}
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
