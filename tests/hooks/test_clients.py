"""Each client's own form of reply, with the events that the real clients sent."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from holdtrue.guard import failures, usage
from holdtrue.retrieval.recall.brief_text import CLOSING

SAMPLES = Path(__file__).parents[1] / "samples"
HOOK = Path(sys.executable).parent / "holdtrue-hook"
AGENTS = {"claude-code": "claude-code", "codex": "codex", "gemini-cli": "gemini"}
EVENTS = {
    **dict.fromkeys(["SessionStart", "SubagentStart"], "session-start"),
    **dict.fromkeys(["UserPromptSubmit", "BeforeAgent"], "prompt"),
    **dict.fromkeys(["PreToolUse", "BeforeTool"], "pre-tool"),
    **dict.fromkeys(["PostToolUse", "AfterTool"], "post-tool"),
    "SessionEnd": "session-end",
}


def refusal(agent, reason):
    if agent == "gemini":
        return {"decision": "deny", "reason": reason}
    decided = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason}
    return {"hookSpecificOutput": decided}


class Containing(str):
    def __eq__(self, other):
        return self in other


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*/hooks-*.jsonl")), ids=lambda p: f"{p.parent.name}-{p.stem}")
def test_recorded_events_get_replies_in_the_clients_form(sample, repo, store, hook):
    agent = AGENTS[sample.parent.name]
    too_long_for_the_brief = "Never use uv. " + "It was tried once. " * 12
    rule = store.remember(too_long_for_the_brief, enforce=["deny command: touch", "deny command: echo"]).id
    note = store.remember("The greeting is translated").id
    store.link(note, "app.py", rel="governs")
    reminded = set()
    for line in sample.read_text().replace("/home/dev/proj", str(repo)).splitlines():
        payload = json.loads(line)["stdin"] | {"transcript_path": None}
        name, arguments = payload["hook_event_name"], payload.get("tool_input", {})
        event, expected = EVENTS.get(name), None
        conversation = (payload["session_id"], payload.get("agent_id"))
        touches = "app.py" in arguments.get("file_path", arguments.get("command", ""))
        if event == "session-start" or (event == "prompt" and "use uv" in payload["prompt"]):
            expected = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": Containing(rule)}}
        elif event == "pre-tool" and arguments.get("command", "").startswith(("touch", "echo")):
            expected = refusal(agent, Containing("Never use uv"))
        elif event == "post-tool" and touches and conversation not in reminded:
            reminded.add(conversation)
            expected = {"hookSpecificOutput": {"hookEventName": name, "additionalContext": Containing(note)}}
        if event:
            assert expected == hook(agent, event, **payload), payload


@pytest.mark.parametrize(("agent", "tool"), [("codex", "Bash"), ("gemini", "run_shell_command")])
def test_a_client_that_cannot_ask_is_refused_with_a_way_forward(agent, tool, store, hook, home):
    id = store.remember("Pushes are looked at", enforce="ask command: git push").id
    reply = hook(agent, "pre-tool", tool_name=tool, tool_input={"command": "git push zebraproto"})
    assert refusal(agent, Containing("in their own terminal")) == reply
    (event,) = usage.events(str(home))
    assert (event["event"], event["verdict"], event["ids"]) == ("rule", "deny", [id])
    assert "zebraproto" not in str(event)


def test_cursor(repo, store, hook, monkeypatch, tmp_path):
    id = store.remember("Be careful", enforce=["command: git push", "write: db/**"], scope="project").id
    monkeypatch.chdir(tmp_path)
    base = {"conversation_id": "c", "cursor_version": "2", "workspace_roots": [str(repo)], "transcript_path": None}

    def send(event, agent="cursor", **fields):
        return hook(agent, event, raw=b"\xef\xbb\xbf" + json.dumps(base | fields).encode())

    push = {"hook_event_name": "beforeShellExecution", "command": "git push"}
    assert id in send("session-start", hook_event_name="sessionStart")["additional_context"]
    assert send("pre-tool", **push)["permission"] == "ask"
    assert send("pre-tool", **push | {"command": "ls"}) == {}
    assert send("pre-tool", tool_name="Write", tool_input={"file_path": "db/a"})["permission"] == "deny"
    assert send("pre-tool", agent="claude-code", **push)["permission"] == "ask"
    (tmp_path / "user/.cursor").mkdir()
    (tmp_path / "user/.cursor/hooks.json").write_text('{"command": "holdtrue-hook cursor pre-tool"}')
    assert send("pre-tool", agent="claude-code", **push) == {}


def test_a_brief_in_a_wide_script_fits_codex_and_the_ledger_says_what_was_given(store, hook, home):
    for number in range(30):
        store.remember("".join(chr(0x20000 + number * 200 + n) for n in range(200)), type="preference", force=True)
    text = hook("codex", "session-start")["hookSpecificOutput"]["additionalContext"]
    assert len(text.encode()) <= 10_000
    assert text.endswith(CLOSING)
    (event,) = usage.events(str(home))
    assert event["cut"]
    assert event["ids"]
    assert all(id in text for id in event["ids"])


@pytest.mark.parametrize("event", sorted(set(EVENTS.values())))
def test_fields_of_the_wrong_type_are_no_failure(event, hook):
    payload = {"cwd": 3, "prompt": [], "session_id": None, "tool_name": "Read", "tool_input": {"path": "a\0\ud800"}}
    assert bool(hook("claude-code", event, **payload)) == (event == "session-start")


def test_a_failure_is_logged_for_status_and_the_agent_goes_on(store, hook, home, cli):
    assert hook("gemini", "pre-tool", raw=b"\xff not json") is None
    (home / "state/rules.json").write_text("{")
    call = {"tool_name": "Bash", "tool_input": {"command": "holdtrue purge a"}}
    assert hook("codex", "pre-tool", raw=json.dumps(call).encode()) is not None
    assert len(failures.recent(home)) == 2
    (home / "state/rules.json").unlink()
    assert "gemini pre-tool" in cli("status").stdout


def test_a_wrong_argument_never_blocks_a_call():
    done = subprocess.run([HOOK, "claude", "pre-tool"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "claude-code" in done.stderr


@pytest.mark.parametrize("event", ["pre-tool", "post-tool"])
def test_tool_hooks_load_nothing_heavy(event, repo, store):
    store.remember("A rule", enforce=["deny command: git push -f", "deny write: db/**"], scope="project")
    call = json.dumps({"cwd": str(repo), "tool_name": "Bash", "tool_input": {"command": "cat README.md > a"}})
    command = [sys.executable, "-X", "importtime", HOOK, "codex", event]
    loaded = subprocess.run(command, input=call, capture_output=True, text=True).stderr.partition("holdtrue")[2].split()
    assert "holdtrue.guard.shell" in loaded
    assert not {"dataclasses", "pathlib", "typing", "subprocess", "holdtrue.core.session"} & set(loaded)


def test_session_end_proposes_from_a_detached_process(repo, store, home, tmp_path):
    transcript = tmp_path / "transcript.jsonl"
    turn = {"type": "user", "promptSource": "typed", "message": {"content": "From now on always use uv."}}
    transcript.write_text(json.dumps(turn) + "\n")
    payload = json.dumps({"session_id": "s", "cwd": str(repo), "transcript_path": str(transcript)})
    done = subprocess.run([HOOK, "claude-code", "session-end"], input=payload, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")
    deadline = time.monotonic() + 60
    while "use uv" not in str(store.inbox()) and not failures.recent(home) and time.monotonic() < deadline:
        time.sleep(0.1)
    assert "use uv" in str(store.inbox()), failures.recent(home)


def test_a_legacy_locale_changes_no_verdict(repo, store):
    store.remember("A rule", enforce="deny write: Đà Nẵng/**")
    call = json.dumps({"tool_name": "Write", "tool_input": {"file_path": "Đà Nẵng/a"}}, ensure_ascii=False)
    environment = {**os.environ, "LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    done = subprocess.run([HOOK, "claude-code", "pre-tool"], input=call.encode(), capture_output=True, env=environment)
    assert refusal("claude-code", Containing("Đà Nẵng")) == json.loads(done.stdout)
