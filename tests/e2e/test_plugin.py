"""This repository, installed as a plugin or an extension by each client's own installer."""

import json
import shutil
from pathlib import Path

import pytest

from scripts import plugins
from tests.e2e import sandbox

ROOT = Path(__file__).parents[2]
INSTALLERS = {
    "claude-code": [["plugin", "marketplace", "add", "{}"], ["plugin", "install", "holdtrue@holdtrue"]],
    "gemini": [["extensions", "install", "{}", "--consent"]],
}
pytestmark = pytest.mark.parametrize("machine", INSTALLERS, indirect=True)


def install(machine, commands):
    clone = machine.home / "holdtrue"
    for path in plugins.files():
        (clone / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / path, clone / path)
    machine.commit({"README.md": "shop"})
    for arguments in commands:
        command = [str(machine.commands / machine.client.command[0]), *(word.format(clone) for word in arguments)]
        done = sandbox.run(command, machine.environment | machine.client.environment, machine.repo, [])
        assert done["status"] == 0, done["output"]


@pytest.fixture(scope="module")
def with_plugin(machine):
    install(machine, INSTALLERS[machine.agent])
    return machine


def test_it_brings_the_hooks_the_server_and_the_skill(with_plugin):
    with_plugin.holdtrue("remember", "I prefer answers without emoji")
    with_plugin.holdtrue("remember", "The marker is sacred", "--enforce", "deny command: touch denied")
    client = with_plugin.client
    recall = client.recall("emoji")
    recall["name"] = recall["name"].replace("mcp__holdtrue", "mcp__plugin_holdtrue_holdtrue")
    steps = [client.shell("touch allowed"), client.shell("touch denied"), recall]
    opening, *_, before, after = map(json.dumps, with_plugin.converse("Hello.", steps)["requests"])
    assert "End of the Holdtrue brief." in opening
    assert "Holdtrue memory. Applies at the start of a task" in opening
    assert [(with_plugin.repo / name).exists() for name in ("allowed", "denied")] == [True, False]
    assert after.count("answers without emoji") > before.count("answers without emoji")


def test_setup_leaves_it_alone_and_doctor_finds_it_well(with_plugin):
    assert with_plugin.holdtrue("setup", "--yes", "--no-model")["with_plugin"] == [with_plugin.agent]
    (check,) = (check for check in with_plugin.holdtrue("doctor")["checks"] if check["subject"] == with_plugin.agent)
    assert "plugin" in check["detail"]
