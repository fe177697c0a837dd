"""Opening SQLite files that may be shared, damaged, or on a disk that can't be written."""

import errno
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

SIDE_FILES = ("", "-wal", "-shm", "-journal")  # the endings of the files that make up one database

# As Linux and macOS name them. 9p is how WSL and some containers reach their host's disk.
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "afs", "ceph", "glusterfs", "lustre"),
    *("9p", "vboxsf", "sshfs", "rclone"),
)


def uri(path: PurePath) -> str:
    """SQLite takes no host in a URI, so the server of a Windows share goes in the path."""
    usual = path.as_uri()
    return usual if usual.startswith("file:///") else usual.replace("file://", "file:////", 1)


def connect(path: Path | str, options: str = "") -> sqlite3.Connection:
    target = f"{uri(path)}?{options}" if isinstance(path, Path) else path
    db = sqlite3.connect(target, uri=True, timeout=30, isolation_level=None, check_same_thread=False)
    db.execute("PRAGMA temp_store = MEMORY")
    return db


def choose_log(db: sqlite3.Connection) -> None:
    """Give a new database a write-ahead log, unless it is in a network folder: that log needs shared memory."""

    file = db.execute("SELECT file FROM pragma_database_list").fetchone()[0]
    if file and not is_remote(Path(file)):
        db.execute("PRAGMA journal_mode = WAL")


def delete(path: Path) -> None:
    """Remove a database. Windows won't delete one that another process has open, so that one is emptied."""
    try:
        for side in SIDE_FILES:
            Path(f"{path}{side}").unlink(missing_ok=True)
    except PermissionError:
        with closing(connect(":memory:")) as empty, closing(connect(path)) as db:
            empty.backup(db)
            scrub(db)


def snapshot(path: Path) -> sqlite3.Connection:
    """A private copy in memory of a database that can't be written; empty if it can't be read either."""
    copy = connect(":memory:")
    for options in ("mode=ro", "immutable=1"):  # the first needs shared memory, but sees the whole log
        try:
            source = connect(path, options) if path.exists() else connect(":memory:")
            try:
                source.execute("PRAGMA schema_version")
                source.backup(copy)
            finally:
                source.close()
        except sqlite3.Error:
            continue
        break
    return copy


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    try:
        yield
        db.execute("COMMIT")
    except BaseException:
        if db.in_transaction:
            db.execute("ROLLBACK")
        raise


@contextmanager
def reading(db: sqlite3.Connection) -> Iterator[None]:
    """Let several queries see one state of the database, and take its lock only once."""
    db.execute("BEGIN")
    try:
        yield
    finally:
        db.rollback()


def scrub(db: sqlite3.Connection) -> None:
    """Leave no trace of deleted rows in the file or its log."""
    db.execute("VACUUM")
    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def is_full(error: Exception) -> bool:
    out_of_space = getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT)
    return out_of_space or getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_FULL


def is_unwritable(error: Exception) -> bool:
    refusals = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    return is_full(error) or getattr(error, "sqlite_errorcode", 0) & 0xFF in refusals


def is_damage(error: sqlite3.Error) -> bool:
    code = getattr(error, "sqlite_errorcode", 0)
    if code == sqlite3.SQLITE_IOERR_SHORT_READ or "no such table" in str(error) or "decode" in str(error):
        return True
    return code & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_remote(path: Path) -> bool:
    import psutil

    mounts = psutil.disk_partitions(all=True)
    return is_remote_among(Path(os.path.realpath(path)), [(m.mountpoint, m.fstype, m.opts) for m in mounts])


def is_remote_among(path: PurePath, mounts: Iterable[tuple[str, str, str]]) -> bool:
    """Each mount is its folder, its type of file system and its options."""
    if path.drive.startswith("\\\\"):  # a Windows share
        return True
    above = [mount for mount in mounts if path.is_relative_to(mount[0])]
    _, file_system, options = max(reversed(above), key=lambda mount: len(mount[0]), default=("", "", ""))
    return file_system.removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS or "remote" in options.split(",")


@contextmanager
def open_cache(path: Path, schema: str, *, scratch: bool = False) -> Iterator[sqlite3.Connection]:
    """The database, made if need be. With `scratch`, a copy whose changes are thrown away."""
    try:
        if not scratch:
            path.parent.mkdir(0o700, exist_ok=True)
        with closing(snapshot(path) if scratch else connect(path)) as db:
            db.execute("PRAGMA synchronous = OFF")
            db.execute("PRAGMA secure_delete = ON")
            db.executescript(schema)
            yield db
    except sqlite3.Error as error:
        if is_damage(error):  # the operation then runs again
            drop_cache(path)
        raise


def drop_cache(path: Path) -> None:
    delete(path)
    Path(f"{path}-journal").unlink(missing_ok=True)  # left by a process that was killed
