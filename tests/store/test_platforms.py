"""What other systems need. Windows, macOS and network folders are stood in for; none is really here."""

import sqlite3
import sys
from contextlib import closing
from pathlib import Path, PurePosixPath, PureWindowsPath

import pytest

from benchmarks.inside import Inside
from holdtrue.core.store import database, files

MOUNTS = [
    ("/", "ext4", "rw"),
    ("/home", "nfs4", "rw"),
    ("/home/me/local", "xfs", "rw"),
    ("/mnt/box", "fuse.sshfs", "rw"),
    ("Z:\\", "NTFS", "rw,remote"),
    ("C:\\", "NTFS", "rw,fixed"),
]


@pytest.mark.parametrize(
    ("path", "remote"),
    [
        (PurePosixPath("/home/me/.holdtrue"), True),
        (PurePosixPath("/home/me/local/.holdtrue"), False),
        (PurePosixPath("/homestead"), False),
        (PurePosixPath("/mnt/box/x"), True),
        (PureWindowsPath(r"\\server\share\me"), True),
        (PureWindowsPath(r"z:\me"), True),
        (PureWindowsPath(r"C:\Users\me"), False),
    ],
)
def test_a_network_folder_is_told_by_its_nearest_mount(path, remote):
    assert database.is_remote_among(path, MOUNTS) == remote


@pytest.mark.parametrize("remote", [True, False])
def test_a_home_in_a_network_folder_has_no_write_ahead_log(home, monkeypatch, remote):
    monkeypatch.setattr(database, "is_remote", lambda path: remote)
    with Inside(home) as one, Inside(home) as other:
        id = one.remember("The mascot is a heron").id
        assert [item.id for item in other.recall("mascot").items] == [id]
        assert len(list(home.rglob("*-wal"))) == (0 if remote else 2)
        assert other.purge(id).purged


def test_the_uri_of_a_windows_share_has_no_host(tmp_path):
    assert database.uri(PureWindowsPath(r"\\server\share\a b#.db")) == "file:////server/share/a%20b%23.db"
    assert database.uri(PureWindowsPath(r"C:\Users\me\a.db")) == "file:///C:/Users/me/a.db"
    # SQLite takes that form: here the "server" is the first folder of a real path.
    as_share = PureWindowsPath(f"/{tmp_path}/a.db")
    with closing(sqlite3.connect(database.uri(as_share), uri=True)) as db:
        db.execute("CREATE TABLE t (x)")
    assert (tmp_path / "a.db").exists()


def test_an_index_that_cannot_be_deleted_is_emptied(store, home, monkeypatch):
    unlink = Path.unlink

    def as_on_windows(path, missing_ok=False):
        if path.name.startswith("index-"):
            raise PermissionError(13, "The file is being used by another process")
        unlink(path, missing_ok)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    with Inside(home) as other:
        kept = other.remember("The mascot is a heron").id
        secret = other.remember("The alarm word is quokka").id
        assert other.recall("alarm").items
        store.purge(secret)
        assert not any(b"quokka" in path.read_bytes() for path in home.rglob("*") if path.is_file())
        assert other.recall("alarm").items == ()
        assert [item.id for item in other.recall("mascot").items] == [kept]


def test_on_macos_a_write_is_flushed_past_the_drives_cache(store, tmp_path, monkeypatch):
    fcntl, asked = pytest.importorskip("fcntl"), []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", lambda descriptor, command: asked.append(command))
        files.replace(tmp_path / "note", b"text")
    assert asked == [51, 51]  # the file, then its folder
    assert store.journal.db.execute("PRAGMA fullfsync").fetchone() == (1,)
