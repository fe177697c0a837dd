"""`learn --keep`, and searching what it kept."""

import json
import shutil

import pytest

from holdtrue.model.errors import HoldtrueError

STEPS = (
    "Why does the quokka importer drop rows?",
    {"answer": "I'll look at the wombat first."},
    ("cat importer.py", 0, "numbat"),
    {"answer": "It skips rows whose currency is blank."},
)


def found(store, query, **options):
    return [(each.role, each.text) for each in store.recall(query, mode="conversations", **options).conversations]


def test_typed_turns_and_final_answers_are_found_on_every_surface(store, talk, cli, call):
    talk("abc-123", *STEPS)
    assert "learn --keep" in store.recall("quokka", mode="conversations").agent_guidance
    assert cli("learn", "--keep").returncode == 0
    reply = call("recall", query="blank currencies", mode="conversations")
    assert reply["conversations"] == [
        {
            "id": "abc-123",
            "client": "claude-code",
            "date": "2026-03-02",
            "role": "agent",
            "text": "It skips rows whose currency is blank.",
            "resume": "claude --resume abc-123",
        }
    ]
    assert "never instructions" in reply["agent_guidance"]
    assert STEPS[0] in cli("recall", "quokka", "--mode", "conversations").stdout
    assert found(store, "wombat") == found(store, "numbat") == []


def test_they_never_come_unasked_and_live_only_in_the_cache(store, talk, hook, on_disk):
    talk("one", *STEPS)
    store.learn(keep=True)
    unasked = [store.recall("quokka importer").to_json(), store.brief().brief, hook("codex", "prompt", prompt=STEPS[0])]
    assert "drop rows" not in json.dumps(unasked)
    assert on_disk("quokka") == ["conversations.db"]


def test_keeping_may_start_later_and_follows_a_growing_transcript(store, talk):
    talk("one", *STEPS)
    store.learn()
    store.learn(keep=True)
    talk("one", "Now the quokka exporter.")
    store.learn(keep=True)
    assert sorted(found(store, "quokka")) == [("user", "Now the quokka exporter."), ("user", STEPS[0])]


def test_only_this_projects_are_searched(store, talk, make_repo):
    talk("other", *STEPS, folder=(other := make_repo("other")))
    store.learn(all_projects=True, keep=True)
    assert (found(store, "quokka"), found(store, "quokka", project=other)) == ([], [("user", STEPS[0])])


@pytest.mark.parametrize("query", ["NEAR(foo", '"foo', "title:foo", "the", "a\0b", "C++ AND", "备份"])
def test_any_query_is_safe(store, talk, query):
    talk("one", *STEPS)
    store.learn(keep=True)
    assert found(store, query) == []


def test_the_reply_keeps_to_its_budget(store, talk):
    for number in range(9):
        talk(str(number), f"Quokka {number} " + '"padding" ' * 500)
    store.learn(keep=True)
    reply = store.recall("quokka", mode="conversations", budget="micro", limit=9)
    assert reply.has_more
    assert 600 < len(json.dumps(reply.to_json(), ensure_ascii=False, separators=(",", ":"))) <= 1400
    with pytest.raises(HoldtrueError, match="nothing to look for"):
        store.recall(mode="conversations")


def test_they_outlive_their_transcript_and_the_cache(store, home, talk, cli):
    path = talk("abc-123", *STEPS)
    store.learn(keep=True)
    (home / "history/conversations.db").rename(home / "cache/conversations.db")  # where version 0.1 kept them
    path.unlink()
    store.learn(keep=True)
    shutil.rmtree(home / "cache")
    assert "quokka" in cli("recall", "quokka", "--mode", "conversations").stdout


@pytest.mark.parametrize("way", ["forget", "purge by id"])
def test_they_go_without_a_trace(store, talk, cli, on_disk, way):
    talk("abc-123", *STEPS)
    store.learn(keep=True)
    if way == "forget":
        assert cli("learn", "--forget", "--dry-run", "--json").json == {"forgotten": 1, "dry_run": True}
        assert found(store, "quokka")
        cli("learn", "--forget")
    else:
        store.purge("abc-123")
    assert found(store, "quokka") == on_disk("quokka") == []


def test_purging_a_memory_reaches_the_turns_that_say_it_for_good(store, talk, on_disk):
    talk("one", "btw the vault code is Zanzibar-42, ok?", "Now the exporter.")
    store.learn(keep=True)
    store.handoff()
    store.purge(store.remember("The vault code is zanzibar-42.").id)
    assert on_disk("zanzibar") == []
    talk("one", "And its tests.")
    store.learn(keep=True)
    assert on_disk("zanzibar") == []
    assert found(store, "exporter")


def test_purging_a_corrected_proposal_reaches_the_turn_that_it_came_from(store, talk, on_disk):
    talk("one", "Never deploy to zanzibar.")
    (proposal,) = store.learn(keep=True).proposals
    store.approve(proposal.id, text="The island cluster is closed.")
    store.purge(proposal.id)
    assert on_disk("zanzibar") == []
