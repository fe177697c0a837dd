"""Memories that nobody asked for, judged by what the model received in each real client."""

import json
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from holdtrue.agents.hooks import channel
from tests.hooks.test_channel import eventually, request

OTHERS = Path(__file__).parents[2] / "benchmarks/data/coding/firmware/memories.jsonl"  # more than a brief holds
REQUEST = "Shoppers report being billed twice when they double-click the pay button. Sort it out."
PAYMENTS = "Charges go through Stripe with an idempotency key taken from the order, so a repeated checkout is harmless."
DATABASE = "If the tests say `too many clients`, a crashed run has left workers behind. Kill them."
RESTART = "Look at the queue before restarting: jobs in flight are lost."
FILES = {
    "run-tests": "echo 'collected 14 items'; echo 'FATAL: sorry, too many clients already (postgres)' >&2; exit 1\n",
    "restart-worker": "echo restarted >> restarts\n",
}


@pytest.fixture(scope="module")
def talk(machine, model_folder):
    machine.commit(FILES)
    old = machine.home / "old.jsonl"
    old.write_text("".join(json.dumps({"text": text, "type": "note"}) + "\n" for text in (PAYMENTS, DATABASE)))
    machine.holdtrue("import", str(old))
    machine.holdtrue("import", str(OTHERS))
    machine.holdtrue("remember", RESTART, "--enforce", "pause command: sh restart-worker")
    machine.holdtrue("semantic", "setup", "--model", str(model_folder))
    machine.holdtrue("connect", machine.agent, "--hooks", "--write")
    steps = [machine.client.shell(f"sh {name}") for name in ("run-tests", "restart-worker", "restart-worker")]
    # A person types while the client's server loads its model. A headless client sends its prompt at once, so
    # the server of another conversation on this home stands in.
    with subprocess.Popen(["holdtrue", "mcp"], env=machine.environment, cwd=machine.repo, stdin=subprocess.PIPE):
        warm = {**request(machine.repo, ""), "moments": [{"kind": "prompt", "text": REQUEST}]}
        eventually(lambda _: (channel.ask(str(machine.home / ".holdtrue"), warm) or {}).get("ids"))
        result = machine.converse(REQUEST, steps)
    assert len(result["requests"]) == len(steps) + 1, result["output"]
    opening, failed, paused, repeated = (json.dumps(request) for request in result["requests"])
    return SimpleNamespace(opening=opening, failed=failed, paused=paused, repeated=repeated)


def test_a_request_in_other_words_was_reminded(talk):
    assert PAYMENTS in talk.opening.partition("# Holdtrue reminder")[2].partition("End of the Holdtrue reminder")[0]


def test_a_failed_command_was_reminded(talk):
    assert talk.failed.count(DATABASE) == talk.opening.count(DATABASE) + 1


def test_a_command_was_paused_once_and_then_ran(talk, machine):
    assert talk.paused.count(RESTART) > talk.failed.count(RESTART)
    assert talk.repeated.count("paused once") == talk.paused.count("paused once") > 0
    assert (machine.repo / "restarts").read_text() == "restarted\n"


def test_the_receipt_gives_each_moment(talk, machine):
    (session,) = machine.holdtrue("receipt")["sessions"]
    moments = [(reminder["moment"], reminder["delivery"]) for reminder in session["guard_reminders"]]
    assert {("prompt", "whole"), ("failure", "whole")} <= set(moments)
    assert [check["verdict"] for check in session["rule_checks"]] == ["pause"]
