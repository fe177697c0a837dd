"""A write whose indexing waits for the reply, and all that may happen meanwhile."""

import shutil

import pytest

from holdtrue import Holdtrue
from holdtrue.core.index import hand_edits


@pytest.fixture(autouse=True)
def _large_store(monkeypatch, store):
    """Only the folders and a slice of the files are looked at."""
    monkeypatch.setattr(hand_edits, "SMALL_STORE", 0)
    monkeypatch.setattr(hand_edits, "_SLICE", 0)
    store.remember("The mascot is a heron", title="Mascot")


def texts(store, query):
    return sorted(item.text for item in store.recall(query).items)


def test_another_process_sees_a_revision_and_may_revise_it_again(store, home):
    with Holdtrue(home) as other, store.library.backlog.gathering():
        store.remember("The mascot is an otter", title="Mascot")
        assert texts(other, "mascot") == ["The mascot is an otter"]
        other.remember("The mascot is a stoat", title="Mascot")
    assert texts(store, "mascot") == ["The mascot is a stoat"]
    assert store.validate().valid


def test_a_file_that_is_added_by_hand_meanwhile_is_found(store, home):
    with store.library.backlog.gathering():
        store.remember("The anthem is a polka")
        (home / "memories/motto.md").write_text("The motto is measure twice")
    assert texts(store, "anthem") == ["The anthem is a polka"]
    assert texts(store, "motto") == ["The motto is measure twice"]


@pytest.mark.parametrize("by_the_writer", [False, True])
def test_an_index_that_is_deleted_meanwhile_is_filled_again(store, home, by_the_writer):
    with store.library.backlog.gathering():
        store.remember("The anthem is a polka")
        if by_the_writer:
            store.library.discard_index()
        else:
            shutil.rmtree(home / "cache")
    assert texts(store, "anthem") == ["The anthem is a polka"]
    assert texts(store, "mascot") == ["The mascot is a heron"]
