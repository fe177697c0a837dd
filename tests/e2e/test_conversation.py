"""One conversation in each real client, judged by what the model received and what is left on disk."""

import json
from types import SimpleNamespace

import pytest

PROMPT = "From now on, run the linter before you commit. Deploy the shop this Friday."
MEMORIES = {
    "taste": ["I prefer answers without emoji"],
    "code": ["`charge_card` in pay.py takes cents"],
    "friday": ["Never deploy on Fridays"],
    "port": ["Staging listens on port 9443"],
    "rule": ["The marker is sacred", "--enforce", "deny command: touch denied", "--enforce", "deny write: db/**"],
    "ask": ["Some files are looked at first", "--enforce", "ask write: asked"],
}


@pytest.fixture(scope="module")
def talk(machine):
    machine.commit({"pay.py": "def charge_card(amount):\n    return amount\n"})
    ids = {name: machine.holdtrue("remember", *arguments)["id"] for name, arguments in MEMORIES.items()}
    machine.holdtrue("connect", machine.agent, "--hooks", "--write")
    client = machine.client
    steps = {
        "allowed": client.shell("touch allowed"),
        "denied": client.shell("true && touch denied"),
        "asked": client.shell("touch asked"),
        "create": client.create(machine.repo / "db" / "1.sql"),
        "read": client.read(machine.repo / "pay.py"),
        "recall": client.recall("which port does staging listen on?"),
    }
    result = machine.converse(PROMPT, list(steps.values()))
    assert len(result["requests"]) == len(steps) + 1, result["output"]
    sent = [json.dumps(request) for request in result["requests"]]

    def added(name, text):
        """How many more times the model had a text after a step than before it."""
        before = list(steps).index(name)
        return sent[before + 1].count(text) - sent[before].count(text)

    return SimpleNamespace(ids=ids, opening=sent[0], added=added, running=result["running"])


def test_the_brief_reached_the_model(talk):
    assert "I prefer answers without emoji" in talk.opening
    assert "End of the Holdtrue brief." in talk.opening


def test_the_prompt_did_not_bring_again_what_the_brief_gave(talk):
    assert talk.opening.count("Never deploy on Fridays") == 1


def test_a_denied_command_and_a_denied_edit_did_not_run(talk, machine):
    assert (machine.repo / "allowed").exists()
    assert not (machine.repo / "denied").exists()
    assert not (machine.repo / "db").exists()
    assert talk.added("denied", "The marker is sacred")
    assert talk.added("create", "The marker is sacred")


def test_with_nobody_to_ask_the_command_did_not_run(talk, machine):
    assert not (machine.repo / "asked").exists()
    assert talk.added("asked", "Some files are looked at first")


def test_a_code_reminder_arrived(talk):
    assert talk.added("read", "takes cents") == 1


def test_an_mcp_recall_worked(talk):
    assert talk.added("recall", "recall_capsule")
    assert talk.added("recall", "9443")


def test_a_headless_run_is_captured_only_when_it_is_named_and_left_nothing_behind(talk, machine):
    assert machine.holdtrue("review", "inbox")["items"] == []
    (proposal,) = machine.holdtrue("learn", *map(str, machine.transcripts()))["proposals"]
    assert "run the linter before you commit" in proposal["text"]
    assert "Friday" not in proposal["text"]
    assert talk.running == []
    assert not (machine.home / ".holdtrue/state/hook-failures.log").exists()


def test_the_receipt_is_true(talk, machine):
    (session,) = machine.holdtrue("receipt")["sessions"]
    (brief,), (code,) = session["briefs"], session["code_reminders"]
    assert [injection["delivery"] for injection in (brief, code)] == ["whole"] * 2
    assert sorted(brief["memories"]) == sorted(talk.ids.values())
    assert all(id in talk.opening for id in brief["memories"])
    assert code["memories"] == [talk.ids["code"]]
    assert session["recalls"] == 1
    checked = [check["memories"] for check in session["rule_checks"]]
    assert checked == [[talk.ids["rule"]], [talk.ids["ask"]], [talk.ids["rule"]]]
