"""Past the size at which every file is checked, hand edits still show, and nothing stats the whole store."""

import os
import time

import pytest

from holdtrue.core.index import hand_edits
from holdtrue.core.session import Session
from holdtrue.retrieval.recall.recall import recall


@pytest.fixture
def large(store, home, monkeypatch):
    monkeypatch.setattr(hand_edits, "SMALL_STORE", 10)
    for number in range(600):
        (home / f"memories/n{number}.md").write_text(f"---\nid: n{number}\n---\nFact about topic{number}\n")
        hand_edits.settle(str(home / f"memories/n{number}.md"))
    hand_edits.settle(str(home / "memories"))
    store.status()
    return home / "memories"


def test_a_recall_and_a_write_look_at_few_files(store, large, monkeypatch):
    looked_at = set()
    lstat = os.lstat
    monkeypatch.setattr(os, "lstat", lambda path, **options: looked_at.add(str(path)) or lstat(path, **options))
    store.remember("The mascot is a heron")
    store.recall("topic7")
    assert len(looked_at) < 200


def test_added_deleted_and_replaced_files_show_at_once(store, large):
    (large / "new.md").write_text("The anthem is a polka")
    (large / "n1.md").unlink()
    (large / "n2.tmp").write_text("---\nid: n2\n---\nThe mascot is a heron\n")
    (large / "n2.tmp").replace(large / "n2.md")
    assert [len(store.recall(query).items) for query in ("anthem", "topic1", "mascot")] == [1, 0, 1]


def test_a_hit_that_was_edited_in_place_is_never_served_stale(store, large):
    (large / "n3.md").write_text("---\nid: n3\nstatus: archived\n---\nFact about topic3\n")
    assert store.recall("topic3").items == ()


def test_a_server_notices_an_in_place_edit(large, monkeypatch):
    monkeypatch.setattr(hand_edits, "_SLICE", 0)
    server = Session.open(surface="mcp")
    recall(server, "topic4")
    (large / "n4.md").write_text("---\nid: n4\n---\nThe mascot is a heron\n")
    found = any(recall(server, "mascot").items or time.sleep(0.1) for _ in range(600))
    server.close()
    assert found
