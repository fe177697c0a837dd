"""The embedding tier, with the real model."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from benchmarks.reminders import sets
from holdtrue import Holdtrue, HoldtrueError
from holdtrue.core import tiers
from holdtrue.core.inference import files, space

RELEASES = "Releases ship on Tuesday mornings"
OTHERS = ("Ana owns the billing integration", "Money is kept as integer cents", "Run the linter before you commit")


def cached(home):
    (path,) = (home / "cache").glob("vectors-*.db")
    with closing(sqlite3.connect(path)) as db:
        return db.execute("SELECT count(*) FROM vectors").fetchone()[0]


def test_meaning_finds_what_words_miss(semantic, load, monkeypatch):
    load(RELEASES, *OTHERS)
    (item,) = semantic.recall("when do we deploy?").items
    assert (item.text, item.match) == (RELEASES, "semantic")
    assert item.confidence != "strong"
    assert semantic.recall("when do releases ship?").items[0].match == "hybrid"
    assert not semantic.recall("which ingress controller do we run?").items
    monkeypatch.setenv("HOLDTRUE_SEMANTIC", "off")
    assert not semantic.recall("when do we deploy?").items
    assert "HOLDTRUE_SEMANTIC" in semantic.semantic_status().tiers["semantic"]


def test_a_packet_that_is_not_empty_holds_what_micro_gives(semantic, load):
    project = sets.projects(sets.DATA / "coding-unseen")[0]
    load(*(memory["text"] for memory in project.memories("plain")))
    questions = [moment.text for moment in project.moments() if moment.kind == "question"]
    given = [[{item.id for item in semantic.recall(q, budget=b).items} for b in ("micro", "small")] for q in questions]
    assert sum(bool(small) for _, small in given) > len(questions) / 2
    assert [micro - small for micro, small in given if small and micro - small] == []


def test_exact_words_still_win(semantic, load, texts):
    load("Notes on C#", "Notes on C++", "Error E4012 means that the disk is full", "Error E4013 is a timeout", *OTHERS)
    assert texts("C++")[0] == "Notes on C++"
    assert texts("E4012") == ["Error E4012 means that the disk is full"]


def test_the_small_model_downloads_by_name_and_a_later_setup_keeps_it(semantic, cli, home):
    semantic.remember(RELEASES, title="Releases")
    done = cli("semantic", "setup", "--model", "small", "--json")
    assert (done.json["tiers"]["semantic"], done.json["embedded"]) == ("on", 1)
    semantic.semantic_setup()
    assert semantic.settings["semantic.model"] == files.EMBEDDER
    assert RELEASES in cli("recall", "when do we deploy?", env={"HF_HUB_OFFLINE": "1"}).stdout


def test_a_late_passage_of_a_long_memory_is_found(semantic, load):
    load({"id": "long", "text": "The garden needs water in summer. " * 80 + "\n\n" + f"{RELEASES}. " * 20}, *OTHERS)
    assert semantic.recall("when do we deploy?", limit=1).items[0].id == "long"


def test_embeddings_are_kept_by_content(semantic, load, home):
    load({"id": "release", "text": RELEASES}, *OTHERS)
    tiers.catch_up(semantic)
    semantic.library.discard_index()
    assert (tiers.catch_up(semantic), cached(home)) == (0, 4)
    semantic.remember("Invoices go out monthly", title="Invoices", id="release")
    assert tiers.catch_up(semantic) == 1
    assert not semantic.recall("when do we deploy?").items
    semantic.purge("release")
    assert cached(home) == 3


def test_a_backlog_never_holds_up_a_recall(semantic, home, texts, monkeypatch):
    monkeypatch.setattr(tiers, "_CATCH_UP_SECONDS", 0)
    (home / "memories" / "note.md").write_text(RELEASES)
    assert texts("releases") == [RELEASES]
    assert cached(home) == 0


def test_sign_bits_find_the_nearest_in_a_large_store(semantic, load, texts, monkeypatch):
    monkeypatch.setattr(space, "_RESCORED", 5)
    load(RELEASES, *(f"Garden bed {n} grows tulips" for n in range(40)))
    assert texts("when do we deploy?") == [RELEASES]


def test_a_semantic_neighbour_is_an_associate(semantic, load):
    load("Database backups run every night with zebratool", "Database backups are run every night", *OTHERS)
    assert [item.via for item in semantic.recall("zebratool").items] == ["direct", "similar"]


def test_a_damaged_vector_cache_is_made_again(semantic, load, home):
    load(RELEASES)
    tiers.catch_up(semantic)
    tiers.erase_unused(semantic)
    next((home / "cache").glob("vectors-*.db")).write_bytes(b"damage" * 999)
    with Holdtrue(home) as again:
        assert again.recall("when do we deploy?").items


@pytest.mark.parametrize("damage", [lambda path: path.write_bytes(b"junk"), lambda path: path.unlink()])
def test_a_broken_model_means_lexical_recall(store, model_folder, tmp_path, damage):
    store.semantic_setup(model=shutil.copytree(model_folder, tmp_path / "model"))
    store.remember(RELEASES)
    damage(next((tmp_path / "model").rglob("*.onnx")))
    assert [item.match for item in store.recall("releases").items] == [""]
    assert "recall is lexical" in store.status().tiers["semantic"]


def test_setup_refuses_what_is_not_the_model_asked_for(store, model_folder, tmp_path):
    for options in ({"model": tmp_path}, {"model": "no such thing"}, {"model": model_folder, "rerank": model_folder}):
        with pytest.raises(HoldtrueError, match="model"):
            store.semantic_setup(**options)
    assert store.settings["semantic.reranker"] == ""


def test_a_missing_reranker_leaves_the_embedding_tier_on(semantic, load, texts, tmp_path):
    load(RELEASES, *OTHERS)
    semantic.config_set("semantic.reranker", str(tmp_path / "gone"))
    assert texts("when do we deploy?") == [RELEASES]
    assert semantic.semantic_status().tiers["rerank"].startswith("off: ")


def test_the_reranker_adds_its_opinion(semantic, load):
    load({"id": "release", "text": RELEASES}, *OTHERS)
    assert semantic.semantic_setup(rerank=True).tiers["rerank"] == "on"
    explained = semantic.why("which day do releases ship?", "release")
    assert (explained.rank, explained.signals["reranker"] > 0) == (1, True)
