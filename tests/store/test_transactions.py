"""A change to several files happens wholly or not at all, wherever the writer dies."""

import errno
import itertools
import shutil
import subprocess
import sys

import pytest

from benchmarks.inside import Inside
from holdtrue import HoldtrueError

# Dies just before its Nth call into the disk or a database.
DYING_WRITER = """
import os, sys
from holdtrue import Holdtrue
from holdtrue.core.index.indexer import Indexer
from holdtrue.core.store import files
from holdtrue.core.store.journal import Journal

home, old, left = sys.argv[1], sys.argv[2], int(sys.argv[3])
store = Holdtrue(home)
store.status()

def mortal(step):
    def run(*arguments, **options):
        global left
        if (left := left - 1) < 0:
            os.kill(os.getpid(), 9)
        return step(*arguments, **options)
    return run

steps = [(files, "write"), (os, "fsync"), (os, "replace"), (Journal, "commit"), (Journal, "clear_intents")]
for owner, name in [*steps, (Indexer, "update"), (Indexer, "_insert")]:
    setattr(owner, name, mortal(getattr(owner, name)))
store.remember("Staging listens on port 9443", supersedes=old)
"""


def active(store):
    return [item.text[-4:] for item in store.recall("staging port", limit=5).items]


def test_a_writer_killed_at_each_step_leaves_the_store_whole(store, home, tmp_path):
    old = store.remember("Staging listens on port 8443").id
    store.close()
    outcomes = []
    for step in itertools.count():
        copy = shutil.copytree(home, tmp_path / f"step-{step}")
        writer = subprocess.run([sys.executable, "-c", DYING_WRITER, copy, old, str(step)])
        with Inside(copy) as survivor:
            (port,) = active(survivor)
            assert survivor.validate().valid
            changed = port == "9443"
            assert len(list((copy / "memories").iterdir())) == len(survivor.history(old).revisions) == 1 + changed
            assert survivor.remember("The lock is free again").action == "created"
        outcomes.append(port)
        if writer.returncode == 0:
            break
        assert writer.returncode == -9
    assert outcomes == sorted(outcomes)
    assert min(outcomes.count("8443"), outcomes.count("9443")) > 3


def test_recovery_keeps_an_edit_that_was_made_meanwhile(store, home, monkeypatch):
    id = store.remember("The mascot is a heron").id
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr("os.replace", lambda *_: (_ for _ in ()).throw(KeyboardInterrupt))
        store.remember("The mascot is an otter", id=id)
    (path,) = (home / "memories").iterdir()
    path.write_text(path.read_text().replace("heron", "stoat"))
    assert store.recall(id=id).items[0].text == "The mascot is an otter"
    assert sorted(file.read_text().split()[-1] for file in (home / "memories").iterdir()) == ["otter", "stoat"]
    assert "repeats the id" in store.validate().findings[0].cause


def test_a_full_disk_changes_nothing(store, monkeypatch):
    old = store.remember("Staging listens on port 8443").id

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", full)
        with pytest.raises(HoldtrueError, match="disk is full"):
            store.remember("Staging listens on port 9443", supersedes=old)
    assert active(store) == ["8443"]


def test_deleting_the_cache_under_an_open_store_loses_nothing(store, home):
    store.remember("Staging listens on port 8443")
    shutil.rmtree(home / "cache")
    assert active(store) == ["8443"]


def test_a_newer_format_is_refused_untouched(cli, home):
    home.mkdir()
    (home / "format").write_text("2\n")
    assert cli("remember", "x", "--json").json["error"]["code"] == "newer_format"
    assert [path.name for path in home.iterdir()] == ["format"]


def test_symbolic_links_never_lead_out_of_a_tree(store, home, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/note.md").write_text("The mascot is a heron")
    (home / "memories/link.md").symlink_to(tmp_path / "outside/note.md")
    (home / "memories/folder").symlink_to(tmp_path / "outside")
    assert store.recall("mascot").items == ()
    shutil.rmtree(home / "memories")
    (home / "memories").symlink_to(tmp_path / "outside")
    assert store.recall("mascot").items == ()
    with pytest.raises(HoldtrueError, match="leads out"):
        store.remember("Anything")


def test_a_damaged_journal_stops_writes_but_not_recall(cli, home):
    cli("remember", "Staging listens on port 8443")
    (home / "history/journal.db").write_bytes(b"junk" * 999)
    assert "8443" in cli("recall", "staging port").stdout
    assert not cli("status", "--json").json["ready"]
    assert cli("remember", "Anything", "--json").json["error"]["code"] == "journal_damaged"
