"""Claude Code's plugin in the real clients that can install it, alone and beside the client's own hooks."""

import json

import pytest

from tests.e2e.test_plugin import install

INSTALLERS = {
    "codex": [["plugin", "marketplace", "add", "{}"], ["plugin", "add", "holdtrue@holdtrue"]],
    "copilot": [["plugin", "marketplace", "add", "{}"], ["plugin", "install", "holdtrue@holdtrue"]],
}
pytestmark = pytest.mark.parametrize("machine", INSTALLERS, indirect=True)


def test_each_hook_answers_once_and_the_rules_hold(machine):
    install(machine, INSTALLERS[machine.agent])
    machine.holdtrue("remember", "The marker is sacred", "--enforce", "ask command: touch asked")
    machine.holdtrue("remember", "Migrations are frozen", "--enforce", "deny write: db/**")
    client = machine.client
    steps = [client.shell("touch allowed"), client.shell("touch asked"), client.create(machine.repo / "db/1.sql")]
    for runs in (1, 2):
        opening = json.dumps(machine.converse("Hello.", steps)["requests"][0])
        assert opening.count("End of the Holdtrue brief.") == 1
        assert [(machine.repo / name).exists() for name in ("allowed", "asked", "db")] == [True, False, False]
        (session,) = machine.holdtrue("receipt")["sessions"]
        assert [(brief["agent"], brief["delivery"]) for brief in session["briefs"]] == [(machine.agent, "whole")] * runs
        assert len(session["rule_checks"]) == 2 * runs
        machine.holdtrue("connect", machine.agent, "--hooks", "--write")
