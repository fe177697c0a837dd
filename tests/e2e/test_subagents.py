import json

import pytest

from tests.e2e.clients import step

SPAWN = {
    "claude-code": step("Agent", description="look", prompt="SUBTASK", subagent_type="general-purpose"),
    "codex": {**step("spawn_agent", message="SUBTASK"), "namespace": "multi_agent_v1"},
    "copilot": step("task", agent_type="general-purpose", name="look", description="look", prompt="SUBTASK"),
    "opencode": step("task", subagent_type="general", description="look", prompt="SUBTASK"),
}


@pytest.mark.parametrize("machine", SPAWN, indirect=True)
def test_a_sub_agent_gets_the_brief(machine):
    machine.commit({"README.md": "shop"})
    machine.holdtrue("remember", "I prefer answers without emoji")
    machine.holdtrue("connect", machine.agent, "--hooks", "--write")
    # The two agents draw on one script, and the parent must not finish before the other has started.
    result = machine.converse("PARENT", [SPAWN[machine.agent], *[machine.client.shell("sleep 5")] * 3])
    own = [sent for sent in map(json.dumps, result["requests"]) if "SUBTASK" in sent and "PARENT" not in sent]
    assert "I prefer answers without emoji" in own[0]
    (session,) = machine.holdtrue("receipt")["sessions"]
    assert [brief["delivery"] for brief in session["briefs"]] == ["whole", "whole"]
