"""The brief chooses by worth, and marks what may not be right."""

import random

import pytest


@pytest.fixture
def crowded(repo, load):
    """A project with far more facts than a brief has room for."""

    def fill(*others, seed=0):
        facts = [{"text": f"Service number {n} keeps its logs in bucket {n * 7}", "type": "fact"} for n in range(150)]
        memories = [{**memory, "scope": "project"} for memory in (*facts, *others)]
        random.Random(seed).shuffle(memories)
        load(*memories)

    return fill


@pytest.mark.parametrize("seed", [0, 1])
def test_what_holds_for_every_task_comes_first_whenever_it_arrived(store, crowded, seed):
    crowded({"id": "rule", "type": "fact", "date": "2020-01-01", "text": "Money must never be a float"}, seed=seed)
    assert store.brief().ids[0] == "rule"


def test_what_was_often_needed_rises(store, crowded):
    crowded({"id": "often", "type": "note", "text": "The zebraproto gateway is behind the second firewall"})
    assert "often" not in store.brief().ids
    for _ in range(3):
        store.recall("zebraproto gateway")
    assert store.brief().ids[0] == "often"


def test_what_the_branch_touches_rises(store, crowded, repo, git):
    crowded({"id": "feed", "type": "note", "text": "The parser in feeds/stock.py expects Latin-1"})
    assert "feed" not in store.brief().ids
    git(repo, "checkout", "-qb", "stock")
    (repo / "feeds").mkdir()
    (repo / "feeds/stock.py").write_text("")
    git(repo, "add", "feeds")
    git(repo, "commit", "-qm", "Add the parser")
    assert store.brief().ids[0] == "feed"


def test_a_stale_memory_is_marked(make_repo, monkeypatch, store, git):
    root = make_repo("shop", {"src/pay.py": "", "README.md": ""})
    monkeypatch.chdir(root)
    monkeypatch.setenv("HOLDTRUE_CHECKS_MS", "20000")
    store.remember("Payments are handled in src/pay.py")
    assert "stale" not in store.brief().brief.partition("Before reading")[0]
    git(root, "rm", "-q", "src/pay.py")
    git(root, "commit", "-qm", "Remove payments")
    assert "(stale, the code has changed: src/pay.py was removed)" in store.brief().brief
