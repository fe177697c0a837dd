"""Copilot CLI with the events that it sent, and the clients that run other clients' hooks."""

import json
import subprocess
from pathlib import Path
from subprocess import PIPE

import pytest

from holdtrue.guard import usage
from tests.hooks.test_clients import HOOK, SAMPLES, Containing, refusal

STAGES = {
    **dict.fromkeys(["sessionstart", "subagentstart"], "session-start"),
    **dict.fromkeys(["userprompttransformed", "userpromptsubmit"], "prompt"),
    "pretooluse": "pre-tool",
    "posttooluse": "post-tool",
    "sessionend": "session-end",
}
PATCH = "*** Begin Patch\n*** Add File: db/1.sql\n+new\n*** End Patch\n"
COPILOT = {"timestamp": "2026-12-31T20:54:05.072Z", "hook_event_name": "PreToolUse"}
VSCODE = {**COPILOT, "transcript_path": "/nowhere/s1.jsonl", "tool_use_id": "call_1"}
CODEX = {"turn_id": "t", "transcript_path": "/nowhere/rollout-1.jsonl", "tool_use_id": "call_1"}
PUSH = {"tool_name": "Bash", "tool_input": {"command": "git push"}}


@pytest.fixture
def rule(repo, store):
    (repo / "db").mkdir()
    (repo / "db/key.pem").write_text("")
    return store.remember(
        "Be careful", enforce=["ask command: git push", "deny write: db/**", "deny read: db/*.pem"]
    ).id


@pytest.mark.parametrize("registered", ["copilot", "claude-code"])
def test_copilots_recorded_events(registered, repo, store, hook, home):
    too_long_for_the_brief = "Never use uv. " + "It was tried once. " * 12
    rule = store.remember(too_long_for_the_brief, enforce=["deny command: echo hi", "deny write: n.py"]).id
    failure = store.remember("The fuse has blown", when=["error: boom"]).id
    note = store.remember("The greeting is translated").id
    store.link(note, "app.py", rel="governs")
    replies = {}
    for line in (SAMPLES / "copilot/payloads.jsonl").read_text().replace("/home/dev/proj", str(repo)).splitlines():
        event, payload = json.loads(line).values()
        if event[0].isupper() == (registered == "claude-code"):
            reply = hook(registered, STAGES[event.lower()], raw=json.dumps(payload).encode())
            replies.setdefault(STAGES[event.lower()], []).extend(filter(None, [reply]))
    assert [{"additionalContext": Containing(rule)}] * 2 == replies["session-start"]
    if registered == "copilot":
        (prompt,) = (reply["modifiedTransformedPrompt"] for reply in replies["prompt"])
        assert "Fix the greeting." in prompt.partition(rule)[0] != prompt
    else:
        assert [{"additionalContext": Containing(rule)}] == replies["prompt"]
    denied = {"permissionDecision": "deny", "permissionDecisionReason": Containing(rule)}
    assert [denied] * (3 if registered == "copilot" else 2) == replies["pre-tool"]
    assert [{"additionalContext": Containing(id)} for id in (failure, note)] == replies["post-tool"]
    noted = [event for event in usage.events(str(home)) if event["surface"] == "hook"]
    assert {event["agent"] for event in noted} == {"copilot"}
    assert all(event["transcript"].endswith(f"session-state/{event['session']}/events.jsonl") for event in noted)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("Edit", PATCH),
        ("apply_patch", {"input": PATCH}),
        ("create", '{"path": "db/1.sql"}'),
        ("str_replace_editor", {"command": "view", "path": "db/key.pem"}),
        ("rg", {"pattern": "a", "paths": ["src", "db"], "glob": "*.pem"}),
        ("powershell", {"command": "Set-Content db/1.sql a"}),
    ],
)
def test_each_form_of_a_copilot_call_is_held_to_the_rules(tool, arguments, rule, hook):
    assert hook("copilot", "pre-tool", toolName=tool, toolArgs=arguments)["permissionDecision"] == "deny"


def test_copilots_first_prompt_waits_for_the_brief(repo, store):
    id = store.remember("Never deploy on Fridays").id
    (Path.home() / ".copilot/session-state/s1").mkdir(parents=True)
    payload = json.dumps({"sessionId": "s1", "cwd": str(repo), "prompt": "Deploy the shop this Friday."})
    with subprocess.Popen([HOOK, "copilot", "prompt"], stdin=PIPE, stdout=PIPE, text=True) as prompt:
        prompt.stdin.write(payload)
        prompt.stdin.close()
        assert id in subprocess.check_output([HOOK, "copilot", "session-start"], input=payload, text=True)
        assert prompt.stdout.read() == ""
    assert id in subprocess.check_output([HOOK, "copilot", "prompt"], input=payload.replace("s1", "s2"), text=True)


def test_copilot_is_told_again_once_its_transcript_shows_a_compaction(repo, store, hook):
    id = store.remember("The fuse has blown", when=["error: boom"]).id
    result = {"textResultForLlm": "boom\n<shellId: 1 completed with exit code 3>"}
    failed = {"toolName": "bash", "toolArgs": {"command": "make"}, "toolResult": result}
    assert id in str(hook("copilot", "post-tool", **failed))
    assert hook("copilot", "post-tool", **failed) is None
    hook("copilot", "prompt", prompt="Go on", transcriptPath=str(SAMPLES / "copilot/transcript-interactive.jsonl"))
    assert id in str(hook("copilot", "post-tool", **failed))


@pytest.mark.parametrize(
    "fault",
    [('"version"', '"disableAllHooks": true, "version"'), ("/holdtrue-hook", "/moved/holdtrue-hook"), ("{", "")],
)
def test_a_borrowed_hook_is_silent_only_while_copilots_own_will_run(fault, rule, store, hook):
    store.connect("copilot", hooks=True, write=True)
    assert hook("claude-code", "pre-tool", **COPILOT, **PUSH) is None
    assert hook("claude-code", "session-start", **COPILOT) is None
    file = Path.home() / ".copilot/hooks/holdtrue.json"
    file.write_text(file.read_text().replace(*fault))
    assert hook("claude-code", "pre-tool", **COPILOT, **PUSH)["permissionDecision"] == "ask"


@pytest.mark.parametrize("registered", ["claude-code", "copilot"])
@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("run_in_terminal", {"command": "touch db/1.sql"}),
        ("create_and_run_task", {"task": {"command": "touch", "args": ["db/1.sql"]}}),
        ("create_file", {"filePath": "db/1.sql"}),
        ("multi_replace_string_in_file", {"replacements": [{"filePath": "a"}, {"filePath": "db/1.sql"}]}),
        ("apply_patch", {"input": PATCH}),
        ("read_file", {"filePath": "db/key.pem"}),
        ("grep_search", {"query": "a", "includePattern": "db/*.pem"}),
    ],
)
def test_vs_codes_tools_are_held_to_the_rules(registered, tool, arguments, rule, hook):
    reply = hook(registered, "pre-tool", **VSCODE, tool_name=tool, tool_input=arguments)
    assert refusal("vscode", Containing(rule)) == reply


def test_codex_is_not_asked_through_claude_codes_hook(rule, store, hook):
    store.connect("codex", hooks=True, write=True)  # which Codex skips until it is trusted
    assert refusal("codex", Containing("in their own terminal")) == hook("claude-code", "pre-tool", **CODEX, **PUSH)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("own", "payload"), [("codex", CODEX | PUSH), ("copilot", VSCODE | PUSH | {"tool_name": "run_in_terminal"})]
)
def test_of_two_hooks_one_answers(own, payload, order, rule, hook):
    first, second = [own, "claude-code"][::order]
    for stage in ("session-start", "pre-tool"):
        assert [bool(hook(agent, stage, **payload)) for agent in (first, second, first)] == [True, False, True]
    assert hook(second, "pre-tool", **payload | {"tool_use_id": "call_2"})
    assert hook(second, "pre-tool", **payload | {"tool_input": {"command": "git push origin"}})


def test_claude_code_is_still_itself_with_a_field_that_others_have(rule, hook):
    reply = hook("claude-code", "pre-tool", **VSCODE | CODEX | PUSH, prompt_id="p", permission_mode="default")
    assert reply["hookSpecificOutput"]["permissionDecision"] == "ask"


def test_cursor_is_reminded_at_a_prompt_though_its_own_hooks_lack_that_event(repo, store, hook):
    id = store.remember("Invoices are rounded per line", when=["prompt: invoice rounding"]).id
    store.connect("cursor", hooks=True, write=True)
    prompt = {"cursor_version": "2", "hook_event_name": "beforeSubmitPrompt", "prompt": "Fix the invoice rounding"}
    assert hook("claude-code", "prompt", **prompt) == {}
    assert {"additional_context": Containing(id)} == hook("cursor", "prompt", **prompt)
    file = Path.home() / ".cursor/hooks.json"
    older = json.loads(file.read_text())
    del older["hooks"]["beforeSubmitPrompt"]
    file.write_text(json.dumps(older))
    assert {"additional_context": Containing(id)} == hook("claude-code", "prompt", **prompt, conversation_id="other")
