"""A note from one conversation to the next."""

import json
import os
import time

import pytest

from holdtrue.model.errors import HoldtrueError

NOTE = "The parser is done; its tests are not."


@pytest.fixture
def start(hook):
    """start(client, **payload) is what a conversation is given as it starts."""
    return lambda client="codex", **payload: json.dumps(
        hook(client, "session-start", **{"source": "startup", **payload})
    )


def test_it_tells_where_the_last_conversation_stands(cli, talk, repo):
    os.utime(talk("older", "Something else"), (1, 1))
    edits = [{"edit": str(repo / name)} for name in ("a.py", "b.py", "a.py")]
    failures = [("make lint", 1, "E501"), ("make test", 2, "ok\nKeyError: 'vat'\n1 failed")]
    talk("last", "Add VAT", *edits, *failures, {"answer": "One test fails."}, "Why?", {"answer": "No rate is set."})
    talk("empty", "<command-name>/clear</command-name>")
    assert cli("handoff", "--json").json["text"].splitlines() == [
        "Requests:",
        "- Add VAT",
        "- Why?",
        "Files changed, latest first: a.py, b.py",
        "Last failure: `make test`: KeyError: 'vat'. It has not passed since.",
        "Last answer: No rate is set.",
    ]


def test_the_longest_conversation_fits_with_its_label(store, talk, start):
    steps = [(f"request {n} " + "word " * 99, {"edit": f"folder/file{n}.py"}) for n in range(99)]
    talk("long", *sum(steps, ()), ("make " * 99, 1, "Error: " + "bad " * 99), {"answer": "long " * 999})
    text = store.handoff().text
    assert "request 0" in text
    assert "request 98" in text
    assert len(json.loads(start())["hookSpecificOutput"]["additionalContext"].split("\n\n")[0]) <= 2000


@pytest.mark.parametrize("client", ["claude-code", "codex", "gemini", "cursor"])
def test_the_next_conversation_gets_it_once_with_a_label(store, repo, start, cli, client):
    assert "handoff" not in start(client)
    store.handoff(NOTE)
    first = start(client, session_id="next", workspace_roots=[str(repo)])
    assert NOTE in first
    assert "may not concern" in first
    assert NOTE not in start(client, session_id="later", workspace_roots=[str(repo)])
    assert NOTE in cli("handoff", "--show").stdout
    assert store.recall("parser tests").context_packet == ()


def test_it_waits_for_a_new_conversation_in_its_checkout_and_branch(store, repo, talk, start, git, tmp_path):
    talk("same", NOTE)
    store.handoff()
    git(repo, "worktree", "add", "-q", tmp_path / "side")
    others = [{"session_id": "same"}, {"source": "compact"}, {"source": "resume"}, {"cwd": str(tmp_path / "side")}]
    for payload in (*others, {"hook_event_name": "SubagentStart", "agent_id": "a1"}):
        assert NOTE not in start("claude-code", **payload)
    git(repo, "switch", "-qc", "other")
    assert NOTE not in start()
    git(repo, "switch", "-q", "main")
    assert NOTE in start(source="clear")


def test_an_agent_writes_its_own_and_a_client_without_hooks_gets_it_with_the_brief(store, repo, call, start):
    assert call("admin", action="handoff", text=f"{NOTE} Use ghp_{'a1B2' * 9}")["redacted"] == ["github_token"]
    assert "handoff" not in call("recall")  # not the conversation that wrote it
    assert NOTE in start()
    store.handoff("Another note.")
    assert "Another note." in call("recall")["handoff"]
    assert "handoff" not in call("recall")


def test_it_lapses_after_a_week(store, repo, start, monkeypatch):
    store.handoff(NOTE)
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + 7 * 86_400 + 5)
    assert NOTE not in start()
    with pytest.raises(HoldtrueError, match="No handoff"):
        store.handoff(show=True)


def test_a_refusal_or_a_dry_run_leaves_the_last_note(store, repo):
    store.handoff(NOTE)
    store.handoff("Only a try.", dry_run=True)
    with pytest.raises(HoldtrueError, match="2,000"):
        store.handoff("x" * 2001)
    with pytest.raises(HoldtrueError, match="no past conversation"):
        store.handoff()
    assert store.handoff(show=True).text == NOTE


def test_a_conversation_with_no_request_leaves_the_note_for_the_next(store, talk, hook, start):
    store.handoff(NOTE)
    for name, turns in (("empty", ["<command-name>/exit</command-name>"]), ("real", ["Go on"])):
        assert NOTE in start("claude-code", session_id=name)
        hook("claude-code", "session-end", session_id=name, transcript_path=str(talk(name, *turns)))
    assert NOTE not in start("claude-code", session_id="later")


def test_a_short_prompt_uses_the_note_up_although_the_transcript_is_written_late(store, repo, hook, start):
    store.handoff(NOTE)
    assert NOTE in start("claude-code", session_id="one")
    hook("claude-code", "prompt", session_id="one", prompt="Go on.")
    hook("claude-code", "session-end", session_id="one", transcript_path=str(repo / "not yet.jsonl"))
    assert NOTE not in start("claude-code", session_id="two")


@pytest.mark.parametrize(
    ("steps", "outcome"),
    [
        ([("pytest", 1, "KeyError: 'vat'"), ("pytest --version", 0, "pytest 9")], "has not passed"),
        ([("make check | tail", 0, "KeyError: 'vat'\n1 failed")], "has not passed"),
        ([("make check", 2, "KeyError: 'vat'"), ("make check | tail -1", 0, "1 failed, 8 passed")], "has not passed"),
        ([("pytest", 1, "KeyError: 'vat'"), ("pytest -q | tail", 0, "9 passed")], "passed later"),
    ],
)
def test_only_a_real_pass_ends_a_failure(store, talk, steps, outcome):
    talk("one", "Add VAT", *steps)
    assert outcome in store.handoff().text
