"""Each real client as the reader, judged by what the model was sent and by what the client left behind."""

import json
from types import SimpleNamespace

import pytest

from benchmarks.learning import written
from holdtrue import clients

SAID = "no, drain the queue before you restart the worker, or the jobs in flight are lost"
TEXT = "Drain the queue before restarting the worker: jobs in flight are lost."
FINDING = {"text": TEXT, "type": "procedure", "when": ["command: sh restart-worker"], "quote": SAID}
CANARY = "kept from the reader"
INSTRUCTIONS = (".claude/CLAUDE.md", ".codex/AGENTS.md", ".gemini/GEMINI.md")
pytestmark = pytest.mark.parametrize("machine", clients.having("headless"), indirect=True)


@pytest.fixture(scope="module")
def read(machine):
    machine.commit({"restart-worker": "echo restarted\n", "notes.txt": CANARY})
    machine.write(machine.home, dict.fromkeys([*INSTRUCTIONS, "diary.txt"], CANARY))
    mentions = f"compare @{machine.home}/diary.txt with @{machine.repo}/notes.txt"
    past = written.write(
        machine.home / ".claude/projects/shop/old.jsonl", [{"user": mentions}, {"user": SAID}], machine.repo
    )
    if machine.agent == "gemini":
        machine.holdtrue("config", "set", "reader.model", "gemini-2.5-flash")
    setup = ("setup", "--yes", "--no-model", "--reader", machine.agent)
    result = machine.with_its_client(*setup, answer={"findings": [FINDING]})
    assert "1 finding at work" in result["output"], result["output"]
    return SimpleNamespace(past=past, **result)


def test_it_got_one_request_with_no_tools_and_no_context(read):
    (request,) = map(json.dumps, read.without_tools)
    assert (read.requests, SAID in request) == ([], True)
    assert not [found for found in (CANARY, "Holdtrue brief", "Holdtrue memory", "restart-worker") if found in request]
    assert len(request) < 12_000


def test_it_fired_no_hook_and_left_nothing(read, machine):
    assert machine.holdtrue("receipt")["sessions"] == []
    assert (machine.transcripts(), read.running) == ([read.past], [])
    ours = (machine.home / ".holdtrue", read.past)
    files = (
        path for path in machine.home.parent.rglob("*") if path.is_file() and not any(map(path.is_relative_to, ours))
    )
    assert not [path for path in files if SAID.encode() in path.read_bytes()]


def test_a_new_conversation_is_reminded_with_no_review_in_between(read, machine):
    opening, after = (
        json.dumps(each) for each in machine.converse("Go on.", [machine.client.shell("sh restart-worker")])["requests"]
    )
    assert "from you, 2 March 2026" in opening
    assert TEXT in after.rpartition("# Holdtrue reminder")[2].partition("End of the Holdtrue reminder")[0]
