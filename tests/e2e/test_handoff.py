"""What one real client left behind, read by `handoff` and `learn`, and arriving in another."""

import copy
import json

import pytest

from tests.e2e.clients import CLIENTS

NEXT = dict(zip(CLIENTS, [*CLIENTS][1:] + [*CLIENTS][:1], strict=True))
CHECK = 'test -e ready || { echo "Error: the quokka service is not ready" >&2; exit 3; }\n'


@pytest.fixture(scope="module")
def worked(machine):
    machine.commit({"check.sh": CHECK, "prepare.sh": "touch ready\n"})
    client = machine.client
    steps = [
        client.shell("sh check.sh"),
        client.shell("sh prepare.sh"),
        client.shell("sh check.sh"),
        client.create(machine.repo / "vat.py"),
        {"text": "VAT is added; rounding is still open."},
    ]
    machine.converse("Add VAT to the cart.", steps)
    (machine.first,) = map(str, machine.transcripts())  # a headless run is read only when it is named
    return machine


def test_a_handoff_arrives_once_in_another_client(worked):
    worked.holdtrue("handoff", "--transcript", worked.first)
    other = copy.copy(worked)
    other.agent, other.client = NEXT[worked.agent], CLIENTS[NEXT[worked.agent]]
    other.write(other.home, other.client.settings)
    other.holdtrue("connect", other.agent, "--hooks", "--write")
    first, second = (json.dumps(other.converse("Go on.", [])["requests"][0]) for _ in range(2))
    note = first.partition("# Holdtrue handoff")[2].partition("End of the Holdtrue handoff.")[0]
    for part in (
        worked.agent,
        "Add VAT to the cart.",
        "vat.py",
        "quokka service is not ready",
        "rounding is still open",
    ):
        assert part in note
    assert "Holdtrue handoff" not in second
    assert "End of the Holdtrue brief." in second


def test_learn_finds_the_fix(worked):
    (fix,) = worked.holdtrue("learn", worked.first, "--keep")["proposals"]
    assert fix["text"].endswith("run `sh prepare.sh`.")
    assert (fix["when"], fix["evidence"][0]["client"]) == (["error: the quokka service is not ready"], worked.agent)
    found = worked.holdtrue("recall", "rounding", "--mode", "conversations")["conversations"]
    assert [each["text"] for each in found] == ["VAT is added; rounding is still open."]
    assert worked.holdtrue("rules", "preview", "ask command: check.sh", worked.first)["stopped"] == 2
