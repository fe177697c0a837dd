"""Connections that are really tried, and each fault named with its remedy."""

import json
import sqlite3
import sys
from pathlib import Path

import pytest

from tests.clients.settings import put, read


def problems(store):
    return [f"{check.subject}: {check.detail} {check.remedy}" for check in store.doctor().problems]


def edit(path, change):
    file = Path.home() / path
    file.write_text(change(file.read_text()))


def test_sound_connections_pass_and_leave_no_trace(store, repo, cli):
    store.remember("I prefer tabs")
    for agent in (agents := ("claude-code", "gemini", "cursor", "copilot")):
        store.connect(agent, hooks=True, write=True)
    store.connect("opencode", write=True)
    put(".config/zed/settings.json", "{}")
    receipt = store.receipt()
    done = cli("doctor", "--json")
    details = {check["subject"]: check["detail"] for check in done.json["checks"]}
    assert done.returncode == 0, details
    assert {details[agent] for agent in agents} == {"The server starts. The hooks answer."}
    assert (details["opencode"], details["sqlite"]) == (
        "The server starts. Its hooks are not connected.",
        sqlite3.sqlite_version,
    )
    assert "not connected" in details["zed"]
    assert store.receipt() == receipt
    assert not list(store.home.glob("state/unread/*"))


@pytest.mark.parametrize("agent", ["gemini", "cursor", "copilot", "opencode"])
def test_a_moved_installation_is_found_and_the_remedy_mends_it(store, cli, agent):
    for change in store.connect(agent, hooks=True, write=True).changes:
        edit(change.path, lambda text: text.replace(str(Path(sys.executable).parent), "/moved"))
    done = cli("doctor")
    assert done.returncode == 1
    hooks = "another release or installation" if agent == "opencode" else "A hook failed"
    for part in ("/moved/holdtrue is missing", hooks, f"holdtrue connect {agent} --hooks --write"):
        assert part in done.stdout
    store.connect(agent, hooks=True, write=True)
    assert problems(store) == []


def test_hooks_that_are_old_or_turned_off(store):
    store.connect("claude-code", hooks=True, write=True)
    settings = read(Path.home() / ".claude/settings.json")
    del settings["hooks"]["PostToolUseFailure"]
    put(".claude/settings.json", json.dumps({**settings, "disableAllHooks": True}))
    old, off = problems(store)
    assert "older release, or incomplete: PostToolUseFailure" in old
    assert "disableAllHooks" in off


def test_codex_hooks_must_be_trusted_as_they_now_are(store):
    store.connect("codex", hooks=True, write=True)
    assert ["not yet trusted" in problem for problem in problems(store)] == [True]
    events = ("session_start", "subagent_start", "user_prompt_submit", "pre_tool_use", "post_tool_use", "session_end")
    hooks = Path.home() / ".codex/hooks.json"
    trust = "".join(f'[hooks.state."{hooks}:{event}:0:0"]\ntrusted_hash = "{event}"\n' for event in events)
    edit(".codex/config.toml", lambda text: text + trust)
    assert problems(store) == []
    edit(hooks, lambda text: text.replace("Bash|apply_patch", "Bash"))
    store.connect("codex", hooks=True, write=True)
    assert ["changed since they were trusted" in problem for problem in problems(store)] == [True]


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ('{"mcpServers": ', "mcp.json"),
        ('{"mcpServers": {"holdtrue": {"command": "holdtrue"}}}', "another store"),
        ('{"mcpServers": {"holdtrue": {"command": "git", "env": {"HOLDTRUE_HOME": "HERE"}}}}', "did not answer"),
        ('{"mcpServers": {"holdtrue": {"command": "git", "args": 5, "env": []}}}', "form"),
    ],
)
def test_a_server_entry_that_cannot_work(store, settings, cause):
    put(".cursor/mcp.json", settings.replace("HERE", str(store.home)))
    (problem,) = problems(store)
    assert cause in problem


def test_a_plugin_needs_the_programs_on_the_path_and_no_second_connection(store):
    store.connect("claude-code", write=True)
    put(".claude/settings.json", '{"enabledPlugins": {"holdtrue@holdtrue": true}}')
    twice, missing = problems(store)
    assert "holdtrue disconnect claude-code" in twice
    assert "on the PATH" in missing


def test_an_old_git_an_old_sqlite_and_a_missing_model(store, programs, monkeypatch):
    store.config_set("semantic.model", str(programs))
    (programs / "git").unlink()
    (programs / "git").write_text("#!/bin/sh\necho git version 2.25.1\n")
    (programs / "git").chmod(0o755)
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    git, sqlite, model = problems(store)
    assert "git 2.31 or later" in git
    assert "SQLite 3.35 or later" in sqlite
    assert "holdtrue semantic setup" in model


def test_a_workspace_is_not_said_to_have_been_tried(store):
    put(".cursor/mcp.json", '{"mcpServers": {"holdtrue": {"url": "https://memory.example.test/mcp"}}}')
    assert "not tried" in store.doctor().checks[-1].detail


def test_an_inactive_project_is_named_and_is_no_problem(store, repo, cli):
    assert "inactive" not in cli("doctor").stdout
    cli("config", "set", "--here", "active", "false")
    done = cli("doctor")
    assert (done.returncode, "project: It is inactive" in done.stdout) == (0, True)
    assert "holdtrue config set --here active true" in done.stdout
