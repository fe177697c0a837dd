"""Which events and tools a connection hears of, in what folders, and how an older connection is brought up to date."""

import json
import re
import sys
from pathlib import Path

import pytest

from holdtrue import clients
from holdtrue.agents.connect import CLIENTS
from holdtrue.clients.common import settings as launching
from holdtrue.clients.common.entries import Hook, skill
from holdtrue.clients.common.settings import Launch
from tests.clients.settings import put, read

WITH_HOOKS = ["claude-code", "codex", "gemini", "cursor", "copilot"]


def hooks_of(store, agent):
    return [hook for hook in CLIENTS[agent](Launch(store.home)).hooks if isinstance(hook, Hook)]


@pytest.mark.parametrize("stage", ["pre-tool", "post-tool"])
@pytest.mark.parametrize("agent", WITH_HOOKS)
def test_every_tool_that_the_hook_knows_reaches_it(store, agent, stage):
    known = clients.load(agent, "hook").HOOKS.tools
    hooks = [hook for hook in hooks_of(store, agent) if f" {stage}" in hook.handler["command"]]
    matchers = ["Shell" if hook.event == "beforeShellExecution" else hook.tools for hook in hooks]
    assert {tool for tool in known if any(re.fullmatch(matcher, tool) for matcher in matchers)} == set(known)


@pytest.mark.parametrize(
    ("agent", "path", "event", "matcher"),
    [
        ("claude-code", ".claude/settings.json", "PostToolUseFailure", "Bash|PowerShell|Monitor"),
        ("cursor", ".cursor/hooks.json", "postToolUseFailure", "Shell"),
    ],
)
def test_a_connection_without_the_failure_event_gains_it_and_nothing_doubles(store, agent, path, event, matcher):
    store.connect(agent, hooks=True, write=True)
    file = Path.home() / path
    older = read(file)
    (entry,) = older["hooks"].pop(event)
    assert entry["matcher"] == matcher
    assert f"{agent} post-tool" in json.dumps(entry)
    file.write_text(json.dumps(older))
    store.connect(agent, hooks=True, write=True)
    assert read(file)["hooks"] == {**older["hooks"], event: [entry]}


@pytest.mark.parametrize(("theirs", "is_kept"), [("Shell|Read|Write|Edit|StrReplace", False), (".*", True)])
def test_a_narrow_matcher_is_widened_and_a_wide_one_stays(store, theirs, is_kept):
    entry = {"command": "/bin/holdtrue-hook cursor post-tool", "matcher": theirs}
    file = put(".cursor/hooks.json", json.dumps({"version": 1, "hooks": {"postToolUse": [entry]}}))
    store.connect("cursor", hooks=True, write=True)
    (now,) = read(file)["hooks"]["postToolUse"]
    assert re.fullmatch(now["matcher"], "Delete")
    assert (now["matcher"] == theirs) == is_kept


@pytest.mark.parametrize("again", ["connect", "disconnect"])
def test_the_skill_that_an_earlier_release_gave_codex_is_taken_away(store, again):
    former = put(".codex/skills/holdtrue/SKILL.md", skill())
    store.connect("codex", skill=True, write=True) if again == "connect" else store.disconnect("codex")
    assert not former.exists()
    assert (Path.home() / ".agents/skills/holdtrue/SKILL.md").exists() == (again == "connect")


@pytest.mark.parametrize(
    ("agent", "variable", "file"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", ".claude.json"),
        ("codex", "CODEX_HOME", "config.toml"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "mcp-config.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/opencode.json"),
    ],
)
def test_a_moved_folder_is_followed(store, tmp_path, monkeypatch, agent, variable, file):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    store.connect(agent, write=True)
    assert "holdtrue" in (tmp_path / "moved" / file).read_text()


@pytest.mark.parametrize(
    ("agent", "file"),
    [
        ("zed", "AppData/Roaming/Zed/settings.json"),
        ("devin", "AppData/Roaming/devin/mcp_config.json"),
        ("vscode", "AppData/Roaming/Code/User/mcp.json"),
        ("claude-desktop", "AppData/Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json"),
    ],
)
def test_folders_on_windows(monkeypatch, agent, file):
    (Path.home() / "AppData/Local/Packages/Claude_x1").mkdir(parents=True)
    monkeypatch.setattr(sys, "platform", "win32")
    assert CLIENTS[agent](Launch(Path(), is_plugin=True)).server.file == Path.home() / file


@pytest.mark.parametrize(
    ("agent", "command"),
    [
        ("claude-code", '"C:/Users/A \\$B/holdtrue-hook.exe" claude-code prompt'),
        ("codex", '& "C:/Users/A `$B/holdtrue-hook.exe" codex prompt'),
        ("gemini", '& "C:/Users/A `$B/holdtrue-hook.exe" gemini prompt; exit 0'),
        ("cursor", '& "C:/Users/A `$B/holdtrue-hook.exe" cursor pre-tool'),
    ],
)
def test_a_windows_path_is_quoted_for_the_shell_that_runs_it(store, monkeypatch, agent, command):
    monkeypatch.setattr(launching, "_installed_program", lambda name: rf"C:\Users\A $B\{name}.exe")
    monkeypatch.setattr(sys, "platform", "win32")
    assert command in [hook.handler["command"] for hook in hooks_of(store, agent)]
