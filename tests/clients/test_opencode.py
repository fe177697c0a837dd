"""OpenCode's hook, with calls as the real client makes them, and the plugin file that passes them on."""

from pathlib import Path

import pytest

from holdtrue.model.errors import HoldtrueError
from tests.clients.settings import put
from tests.hooks.test_clients import Containing
from tests.hooks.test_hosts import PATCH

PLUGIN = ".config/opencode/plugins/holdtrue.js"


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("bash", {"command": "touch 1.sql", "workdir": "db"}),
        ("write", {"filePath": "db/1.sql", "content": "new"}),
        ("edit", {"filePath": "db/1.sql", "oldString": "a", "newString": "b"}),
        ("apply_patch", {"patchText": PATCH}),
        ("read", {"filePath": "key.pem"}),
        ("grep", {"pattern": "a", "include": "*.pem"}),
    ],
)
def test_each_tool_is_held_to_the_rules_and_none_is_asked_about(tool, arguments, repo, store, hook):
    (repo / "key.pem").write_text("")
    assert hook("opencode", "pre-tool", tool_name=tool, tool_input=arguments) is None
    store.remember("Be careful", enforce=["ask write: db/**", "ask read: *.pem"])
    reply = hook("opencode", "pre-tool", tool_name=tool, tool_input=arguments)
    assert {"deny": Containing("Be careful")} == reply


def test_the_brief_and_reminders(repo, store, hook):
    assert {"context": Containing("Holdtrue brief")} == hook("opencode", "session-start", source="startup")
    failure = store.remember("The fuse has blown", when=["error: boom"]).id
    command = store.remember("Builds are slow", when=["command: make"]).id
    call = {"tool_name": "bash", "tool_input": {"command": "make"}}
    assert hook("opencode", "pre-tool", **call) is None
    for status, id in ((0, command), (3, failure)):
        reply = hook("opencode", "post-tool", **call, tool_response={"output": "boom\n", "exit_code": status})
        assert [each for each in (command, failure) if each in reply["context"]] == [id]


def test_a_plugin_of_the_users_own_is_left_alone(store):
    file = put(PLUGIN, "export const Mine = 1")
    assert [change.action for change in store.connect("opencode", hooks=True, write=True).changes][1] == "left_alone"
    assert store.disconnect("opencode").ok
    assert file.read_text() == "export const Mine = 1"


def test_the_second_version_gets_no_plugin_and_one_that_is_left_is_found(store):
    store.connect("opencode", hooks=True, write=True)
    put(".config/opencode/opencode.json", '{"mcp": {"servers": {}}}')
    assert "for OpenCode 1" in str(store.doctor().problems)
    store.disconnect("opencode")
    assert not (Path.home() / PLUGIN).exists()
    with pytest.raises(HoldtrueError, match="no hooks for OpenCode 2"):
        store.connect("opencode", hooks=True)


@pytest.mark.parametrize("agent", ["opencode", "copilot"])
def test_an_agent_may_not_edit_the_hooks_away(agent, repo, store, decide):
    _, hooks = store.connect(agent, hooks=True, write=True).changes
    assert decide(f"rm {hooks.path}") == "ask"
