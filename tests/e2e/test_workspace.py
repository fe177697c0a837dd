"""A real client that is pointed at a workspace, on a laptop that has joined it."""

import json
from types import SimpleNamespace

import pytest

from holdtrue.workspace.server.options import USUAL_PORT
from tests.workspace.running import Running


@pytest.fixture(scope="module")
def talk(machine, tmp_path_factory):
    machine.commit({"README.md": "A shop."})
    workspace = Running(None, tmp_path_factory.mktemp("workspace"))
    try:
        maria, rita = workspace.add("maria"), workspace.add("rita", "reviewer")
        maria.saves("My sandbox listens on port 9443", visibility="private")  # so only the server has it
        maria.saves("Nobody has reviewed this", enforce="deny command: touch unreviewed")
        rita.decides(maria.saves("The marker is sacred", enforce="deny command: touch denied"))
        machine.environment["HOLDTRUE_TOKEN"] = maria.token
        machine.holdtrue("team-sync", workspace.url)
    finally:
        workspace.stop()

    # The client has a network of its own, in which the workspace is served again.
    machine.holdtrue("connect", machine.agent, "--workspace", f"http://127.0.0.1:{USUAL_PORT}", "--hooks", "--write")
    server = ["env", f"HOLDTRUE_HOME={workspace.home}", "holdtrue", "workspace", "serve", "--json"]
    client = machine.client
    steps = [client.shell("touch denied"), client.shell("touch unreviewed"), client.recall("my sandbox's port?")]
    result = machine.converse("Tidy up.", steps, server)
    assert len(result["requests"]) == len(steps) + 1, result["output"]
    return SimpleNamespace(sent=[json.dumps(request) for request in result["requests"]], token=maria.token)


def test_the_client_recalled_over_mcp_with_its_token(talk):
    assert "9443" not in talk.sent[-2]
    assert "My sandbox listens on port 9443" in talk.sent[-1]


def test_only_the_rule_that_a_reviewer_approved_was_enforced(talk, machine):
    assert not (machine.repo / "denied").exists()
    assert (machine.repo / "unreviewed").exists()
    assert talk.sent[1].count("The marker is sacred") > talk.sent[0].count("The marker is sacred")


def test_the_token_reached_neither_the_settings_nor_the_model(talk, machine):
    (settings,) = machine.holdtrue("connect", machine.agent)["changes"]
    with open(settings["path"]) as file:
        written = file.read()
    assert "HOLDTRUE_TOKEN" in written
    assert talk.token not in written + "".join(talk.sent)
