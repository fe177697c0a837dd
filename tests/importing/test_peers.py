"""Other memory tools' stores."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from holdtrue.core.store import rulebook

PEERS = Path(__file__).with_name("peers")


def test_link(store, folder, stored, home):
    root = shutil.copytree(PEERS / "link", folder("link", {"raw/a.txt": "Raw text"}), dirs_exist_ok=True)
    folder(
        "link", {"wiki/index.md": "# Index", "wiki/concepts/backoff.md": "---\ntype: concept\n---\n# Backoff\nWait."}
    )
    result = store.import_path(root)
    assert (result.format, result.imported, [s.origin for s in result.skipped]) == ("link", 6, ["link/wiki/index.md"])
    port = store.show("Staging port").memory
    assert (port.text, port.type, port.tags) == ("The staging API listens on port 9443.", "fact", ("fact",))
    assert store.show(port.supersedes[0]).state == "archived"
    retry = stored()["Retry policy"]
    assert (retry.project, retry.date_captured) == ("basic-memory", "2026-12-25T05:11:08Z")
    assert ("30 seconds" in retry.text, "60 seconds" in retry.text, "TLDR" in retry.text) == (True, True, False)
    assert len(store.journal.revisions(retry.id)) == 2
    assert (stored()["Backoff"].kind, (home / "raw/a.txt").read_text()) == ("page", "Raw text")
    assert store.import_path(root).unchanged == 6


def test_imported_rules_wait_for_approval(store, home):
    (id,) = store.import_path(PEERS / "link").rules_waiting
    store.approve(all=True)
    assert rulebook.load(home) == {}
    store.approve([id])
    assert "ask read: .env*" in rulebook.load(home)[id]["rules"]


@pytest.fixture
def tether(tmp_path):
    rows = [
        (1, "user", "Terse", "Short answers.", "style", "[]", None, None),
        (2, "project", "Port", "It is 8443.", "infra,proj:shop", "[1]", "2025-03-01T00:00:00+00:00", 3),
        (3, "reference", "Port now", "It is 9443.", "proj:shop", "[]", None, None),
        (4, "feedback", "Broken", "Text", "", "not JSON", None, None),
    ]
    (tmp_path / "tether").mkdir()
    with closing(sqlite3.connect(tmp_path / "tether/memory.db")) as db, db:
        db.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE edges (src, dst, kind);"
            "CREATE TABLE memories (id, type, title, body, tags, links, valid_to, superseded_by,"
            " created_at DEFAULT '2025-01-02T03:04:05.678+00:00', device_id);"
            "INSERT INTO edges VALUES (3, 1, 'crystallized'), (1, 2, 'hebbian');"
        )
        columns = "id, type, title, body, tags, links, valid_to, superseded_by"
        db.executemany(f"INSERT INTO memories ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return tmp_path / "tether"


def test_tether(store, stored, tether):
    result = store.import_path(tether)
    assert (result.format, result.imported, result.edges, len(result.skipped)) == ("tether", 3, 1, 2)
    terse, port, now = (stored()[title] for title in ("Terse", "Port", "Port now"))
    assert (terse.type, terse.scope, terse.date_captured) == ("preference", "user", "2025-01-02T03:04:05Z")
    assert (port.project, port.tags, port.links, port.superseded_by) == ("shop", ("infra",), (terse.id,), now.id)
    assert port.archived_at == "2025-03-01T00:00:00Z"
    assert [(link.id, link.rel) for link in store.show(now.id).links] == [(terse.id, "derived-from")]
    store.unlink(now.id, terse.id, "derived-from")
    again = store.import_path(tether / "memory.db")
    assert (again.imported, again.edges) == (0, 0)
    assert [file.name for file in tether.iterdir()] == ["memory.db"]


def test_a_tether_export_adds_nothing_to_its_database(store, tether, folder):
    store.import_path(tether)
    row = {"id": 1, "type": "user", "title": "Terse", "body": "Short answers.", "tags": "style", "links": []}
    row |= {"created_at": "2025-01-02T03:04:05.678+00:00", "device_id": "laptop"}
    result = store.import_path(folder("out", {"export.json": json.dumps([row])}) / "export.json")
    assert (result.format, result.unchanged) == ("tether", 1)


def test_basic_memory(store, folder, stored):
    def note(title, text):
        return f"---\ntitle: {title}\ntype: decision\npermalink: main/x/{title.lower()}\n---\n\n{text}"

    relations = "- [why] Cheap #cost\n- depends_on [[main/x/roadmap]] (for now)\n- Moved [[Plan]] below [[Roadmap]]"
    files = {
        "x/Cache.md": note("Cache", relations),
        "x/Plan.md": note("Plan", "P"),
        "x/Roadmap.md": note("Roadmap", "R"),
    }
    assert store.import_path(folder("main", files)).format == "basic-memory"
    assert {(link.rel, link.title) for link in store.show("Cache").links} == {
        ("depends-on", "Roadmap"),
        ("links-to", "Roadmap"),
        ("links-to", "Plan"),
    }
    assert (stored()["Cache"].type, stored()["Cache"].tags) == ("decision", ("cost",))
    assert "permalink" not in store.source("Cache").content


def test_aiwg_line_memory(store, folder, repo):
    store.init()
    source = {"ref": "docs/a.md", "reviewer": "ops", "reason": "checked", "recordedAt": "2025-01-02T03:04:05.000Z"}
    entries = {
        "lm_1": {"value": "Port is 9443", "status": "active", "accessCount": 4, "sources": [source]},
        "lm_2": {"value": "Port is 8443", "status": "superseded", "disposition": {"replacement": "lm_1"}},
        "lm_3": {"value": "Removedword", "status": "removed"},
    }
    files = {
        "notes/facts.txt": "Oldest fact\r\n\r\nPort is 9443\r\n".encode("utf-8-sig"),
        ".aiwg/memory/line-memory.config.json": json.dumps({"path": "notes/facts.txt"}),
        ".aiwg/memory/line-memory.meta.json": json.dumps({"entries": entries}),
    }
    result = store.import_path(folder("repo", files) / ".aiwg")
    assert (result.format, result.imported, result.archived) == ("aiwg", 4, 2)
    newest, oldest = store.lines_list(touch=False).entries
    assert (newest.text, oldest.text, newest.access_count) == ("Port is 9443", "Oldest fact", 4)
    assert (newest.provenance[0]["source_ref"], newest.provenance[0]["reviewer"]) == ("docs/a.md", "ops")
    sidecar = (repo / ".holdtrue/lines.json").read_text()
    assert f'"replacement": "{newest.handle}"' in sidecar
    assert "Removedword" not in sidecar
    assert store.import_path(repo / ".aiwg").unchanged == 4
