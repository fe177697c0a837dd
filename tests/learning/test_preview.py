"""Trying a rule on past tool calls."""

import pytest

FORCE = "deny command: git push --force"


@pytest.fixture(autouse=True)
def history(talk, repo):
    talk("one", "Ship it", ("git push -f",), ("git push --force-with-lease",), ('echo "git push --force"',))
    talk("two", "Again", ("git push -f",), ("cd api && git push origin main --force", 1, "rejected"), day="2026-04-01")
    talk(
        "three", "Migrate", {"edit": str(repo / "db/1.sql")}, ("rm db/2.sql",), ("cat db/3.sql",), ("holdtrue purge x",)
    )


def test_it_shows_what_the_hook_would_have_stopped(cli, store):
    reply = cli("rules", "preview", FORCE, "--json").json
    assert (reply["conversations"], reply["calls"], reply["stopped"]) == (3, 9, 3)
    assert [(match["call"], match["times"], match["date"]) for match in reply["matches"]] == [
        ("git push -f", 2, "2026-04-01"),
        ("cd api && git push origin main --force", 1, "2026-04-01"),
    ]
    assert "would have stopped 2 of 2 tool calls" in cli("rules", "preview", FORCE, "--since", "2026-04-01").stdout
    assert store.rules().rules == ()


def test_a_path_rule_counts_edits_and_commands(store):
    assert sorted(match.call for match in store.preview_rule("write: db/**").matches) == [
        "rm db/2.sql",
        "write db/1.sql",
    ]


def test_a_pause_counts_once_in_each_conversation(store):
    assert store.preview_rule("pause command: git push --force").stopped == 2


def test_a_malformed_rule_is_explained(cli):
    assert cli("rules", "preview", "git push", "--json").json["error"]["code"] == "bad_rule"


def test_secrets_are_left_out(store, talk):
    talk("four", ("psql postgres://app:hunter2pass@db.example.test/app",))
    (match,) = store.preview_rule("ask command: psql").matches
    assert "hunter2pass" not in match.call


def test_the_inbox_shows_it_for_a_waiting_rule_to_the_user_alone(store, call, cli):
    call("remember", text="Force pushes lose work", type="fact", enforce=[FORCE])
    (item,) = store.inbox().items
    assert item.preview[0] == f"`{FORCE}` would have stopped 3 of 9 tool calls in 3 past conversations."
    assert "2 × git push -f (2026-04-01)" in cli("review", "inbox").stdout
    assert "preview" not in call("review", action="inbox")["items"][0]
