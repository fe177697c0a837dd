import gzip
import hashlib
import io
import json
import random
import shutil
import sqlite3
import subprocess
import sys
import tarfile
import zlib
from contextlib import closing, suppress
from pathlib import Path

import pytest

from holdtrue.core.store import rulebook
from holdtrue.model.errors import HoldtrueError


@pytest.fixture
def filled(store, bare):
    store.team_sync(bare("acme"))
    cap = store.remember("The cap is 30 s", title="Cap").id
    store.remember("The cap is 60 s", id=cap)
    store.link(cap, store.remember("No force pushes", enforce=["deny command: git push --force"]).id)
    store.remember("Logs are kept for a week", visibility="team")
    store.remember("The build is flaky on Mondays", learned=True)
    store.lines_add("The printer is on floor two")
    store.config_set("lines.max_lines", 50)
    (store.home / "raw/scan.bin").write_bytes(bytes(range(256)))
    return store


@pytest.fixture
def state(texts, records):
    return lambda store: (
        (texts(store), store.history("Cap"), store.show("Cap").links, store.inbox(), rulebook.load(store.home)),
        (records(store.home), records(store.home / "teams/acme"), store.settings.values),
        [entry.text for entry in store.lines_list(touch=False).entries],
    )


def unpacked(path):
    with tarfile.open(path) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def repacked(path, members, extra=None):
    """An archive whose manifest agrees with its files."""
    about = json.loads(members.pop("manifest.json"))
    about["sha256"] = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
    with tarfile.open(path, "w:gz") as tar:
        for name, data in {**members, "manifest.json": json.dumps(about).encode()}.items():
            member = extra if extra and extra.name == name else tarfile.TarInfo(name)
            member.size = len(data)
            tar.addfile(member, io.BytesIO(data))
    return path


def test_a_backup_restores_to_an_equal_store_here_and_in_a_new_home(filled, person, state, texts):
    before, path = state(filled), filled.backup().path
    assert Path(path).stat().st_mode & 0o077 == 0
    filled.require("Cap").file.unlink()
    filled.remember("Added since", enforce=["ask read: .env"])
    assert filled.restore_backup(path, dry_run=True).deleted == 1
    assert "Added since" in texts(filled)
    previous = filled.restore_backup(path).previous
    fresh = person("new")
    fresh.restore_backup(path)
    assert state(filled) == state(fresh) == before
    filled.restore_backup(previous)
    assert "Added since" in texts(filled)


def test_a_sync_after_a_restore_brings_in_what_is_newer(filled, person, tmp_path, records):
    filled.team_sync()
    path, newer = filled.backup().path, filled.remember("Ana owns billing", visibility="team").id
    (old,) = (filled.home / "teams/acme/memories").glob("logs-*")
    old.unlink()
    filled.team_sync()
    expected = records(filled.home / "teams/acme")
    for store in (filled, person("new")):
        store.restore_backup(path)
        result = store.team_sync(str(tmp_path / "acme.git"))
        assert (result.pulled, result.pushed, records(store.home / "teams/acme")) == (2, 0, expected)
        assert store.find(newer)


def test_a_projects_files_come_back_unless_git_has_them(store, repo, commit, texts):
    store.init()
    committed = store.remember("The cap is 30 s").id
    commit(repo)
    uncommitted = store.remember("Ana owns billing").id
    path = store.backup().path
    store.remember("The cap is 60 s", id=committed)
    store.find(uncommitted).file.unlink()
    assert store.restore_backup(path).left_to_git == 1
    assert texts(store) == ["Ana owns billing", "The cap is 60 s"]


def test_a_damaged_archive_is_refused_before_anything_changes(filled, state, tmp_path):
    before, sound, chance = state(filled), Path(filled.backup().path).read_bytes(), random.Random(8)
    damaged = [b"", b"not an archive", gzip.compress(gzip.decompress(sound).replace(b"60 s", b"90 s"))]
    for at in (*chance.sample(range(10, len(sound)), 30), len(sound) - 1, len(sound) - 6):
        damaged += [sound[:at], sound[:at] + bytes([sound[at] ^ 0xFF]) + sound[at + 1 :]]
    for data in damaged:
        with suppress(OSError, EOFError, zlib.error):
            if gzip.decompress(data) == gzip.decompress(sound):  # a changed byte can spell the same run of zeros
                continue
        (tmp_path / "bad").write_bytes(data)
        with pytest.raises(HoldtrueError) as raised:
            filled.restore_backup(tmp_path / "bad")
        assert raised.value.code == "bad_backup"
    assert state(filled) == before


def test_an_escaping_archive_is_refused_before_anything_changes(filled, state, tmp_path):
    before, members = state(filled), unpacked(filled.backup().path)
    link = tarfile.TarInfo("memories/link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    names = ("../escaped", str(tmp_path / "escaped"), "memories/../../escaped", "memories\\..\\..\\escaped")
    for name in (*names, "teams/acme/.git/hooks/pre-push", "teams/../memories/x", "raw/scan.bin/x", link.name):
        with pytest.raises(HoldtrueError, match="Nothing was changed"):
            filled.restore_backup(repacked(tmp_path / "bad", {**members, name: b""}, link))
    with pytest.raises(HoldtrueError, match="format 2"):
        filled.restore_backup(repacked(tmp_path / "bad", {**members, "format": b"2\n"}))
    assert (state(filled), (tmp_path / "escaped").exists()) == (before, False)


def test_unfinished_writes_in_an_archives_journal_are_not_carried_out(filled, tmp_path):
    members = unpacked(filled.backup().path)
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as db:
        db.deserialize(members["history/journal.db"])
        db.execute("INSERT INTO intents VALUES (NULL, ?, 'escaped', '', x'00')", (str(tmp_path),))
        members["history/journal.db"] = db.serialize()
    assert filled.restore_backup(repacked(tmp_path / "odd", members)).restored
    assert not (tmp_path / "escaped").exists()


def test_a_killed_restore_is_finished_by_the_next_command(filled, state):
    before, path = state(filled), filled.backup().path
    filled.require("Cap").file.unlink()
    filled.remember("Added since")
    script = "import os, holdtrue, holdtrue.core.store.transaction as t; t._apply = lambda *_: os._exit(9); "
    assert (
        subprocess.run([sys.executable, "-c", f"{script} holdtrue.Holdtrue().restore_backup({path!r})"]).returncode == 9
    )
    assert state(filled) == before


def test_a_restore_mends_a_damaged_journal(cli, home, tmp_path):
    id = cli("remember", "The cap is 30 s", "--json").json["id"]
    assert cli("backup", tmp_path / "saved.tar.gz").returncode == 0
    assert cli("backup", tmp_path / "saved.tar.gz").returncode == 2
    shutil.copy(tmp_path / "saved.tar.gz", home / "history/journal.db")
    assert cli("backup", "--restore", tmp_path / "saved.tar.gz").returncode == 0
    assert cli("history", id, "--json").json["revisions"][0]["actor"] == "user"


def test_a_backup_never_lands_where_it_would_travel(store, repo):
    store.init()
    for folder in (repo / ".holdtrue", store.home / "raw"):
        with pytest.raises(HoldtrueError, match="would travel"):
            store.backup(folder)


def test_migrate_backs_up_first_and_leaves_a_newer_format_untouched(store, repo):
    store.init()
    marker = repo / ".holdtrue/format"
    assert store.migrate().to_json() == {"format": 1, "migrated": []}
    marker.write_text("0\n")
    assert (store.migrate(dry_run=True).backup, marker.read_text()) == ("", "0\n")
    assert b"0\n" in unpacked(store.migrate().backup).values()
    assert marker.read_text() == "1\n"
    marker.write_text("2\n")
    with pytest.raises(HoldtrueError, match="format 2"):
        store.migrate()
    assert marker.read_text() == "2\n"


@pytest.mark.parametrize("marker", [b"", b"\xef\xbb\xbf1\r\n"])
def test_a_backup_with_an_odd_format_file_is_purged_and_restored(store, texts, marker):
    store.remember("The cap is 30 s")
    doomed = store.remember("The zanzibar code is 12").id
    (store.home / "format").write_bytes(marker)
    path = store.migrate().backup
    store.purge(doomed)
    assert b"zanzibar" not in b"".join(unpacked(path).values())
    store.remember("Ana owns billing")
    store.restore_backup(path)
    assert texts(store) == ["The cap is 30 s"]


def test_a_purge_reaches_the_homes_backups_and_outlasts_a_restore_from_elsewhere(repo, filled, texts, tmp_path):
    filled.init()
    (filled.home / "memories/by hand.md").write_text("The zanzibar gate is open\n")
    doomed = [
        filled.remember("The zanzibar code is 12", title="Zanzibar", enforce="deny read: a", visibility="private").id,
        filled.remember("Ship to zanzibar by boat").id,
        filled.remember("Ask zanzibar about visas", learned=True).id,
        filled.lines_add("The zanzibar office is shut").handle,
        filled.require("by hand").record.id,
    ]
    inside, outside = filled.backup().path, filled.backup(tmp_path).path
    for id in doomed:
        filled.purge(id)
    left = texts(filled)
    assert [name for name, data in unpacked(inside).items() if b"zanzibar" in (name.encode() + data).lower()] == []
    for path in (inside, outside):
        filled.require("Cap").file.unlink()
        filled.restore_backup(path)
        assert (texts(filled), filled.inbox().count, filled.lines_list().total) == (left, 1, 1)
        assert (len(rulebook.load(filled.home)), filled.journal.revisions(doomed[0])) == (1, [])
