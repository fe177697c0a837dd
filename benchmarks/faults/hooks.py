"""Hooks on a home that can't be written. Rules and reminders must still reach the agent, with a server or without."""

import itertools
import json
import os
import subprocess
import time
from contextlib import contextmanager

from benchmarks.faults.storage import HOLDTRUE, PATIENCE, assert_whole, command, fill, mount
from holdtrue.agents.hooks import channel

REMINDERS = {
    "Never run `helm rollback`.": ("pre-tool", {"tool_name": "Bash", "tool_input": {"command": "helm rollback"}}),
    "`too many clients already` means too many workers.": (
        "post-tool",
        {
            "hook_event_name": "PostToolUseFailure",
            "tool_name": "Bash",
            "tool_input": {"command": "pytest"},
            "error": "Exit code 1\nFATAL: sorry, too many clients already",
        },
    ),
    "Never add a column to the invoices table.": ("prompt", {"prompt": "Add a column to the invoices table"}),
}
_conversations = itertools.count()


def hook(event, payload):
    sent = json.dumps({"session_id": f"c{next(_conversations)}", "cwd": os.getcwd(), **payload})
    call = [HOLDTRUE.with_name("holdtrue-hook"), "claude-code", event]
    done = subprocess.run(call, input=sent, capture_output=True, text=True, timeout=PATIENCE)
    assert (done.returncode, done.stderr) == (0, ""), done
    return done.stdout


def prepare(home):
    home.mkdir()
    mount("-t", "tmpfs", "-o", "size=8m", "tmpfs", home)
    rule = command("remember", "Releases are tagged by CI", "--enforce", "deny command: git tag")
    return [rule["id"], *(command("remember", text)["id"] for text in REMINDERS)]


def assert_all_arrive():
    assert '"deny"' in hook("pre-tool", {"tool_name": "Bash", "tool_input": {"command": "git tag v1"}})
    assert "Holdtrue" in hook("session-start", {"source": "startup"})
    for text, call in REMINDERS.items():
        assert text in (reply := hook(*call)), (text, reply)


@contextmanager
def server():
    """A server that has answered its client, and must end well."""
    with subprocess.Popen([HOLDTRUE, "mcp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["id"] == 1
        yield
    assert process.returncode == 0


def assert_the_channel_answers(home):
    moment = {"kind": "command", "command": "helm rollback", "folder": os.getcwd()}
    request = {"moments": [moment], "folder": os.getcwd(), "conversation": "c", "semantic": True}
    request["instructions"] = {"paths": [], "follows_includes": False}
    deadline = time.monotonic() + 10
    while not (reply := channel.ask(str(home), request)):
        assert time.monotonic() < deadline, "The server does not answer."
    assert reply["ids"]


def hooks_on_a_full_disk(home):
    acknowledged, rooms = prepare(home), (0, 4_096, 40_000, 100_000)
    for room in rooms:
        fill(home, room)
        assert_all_arrive()
        with server():
            assert_the_channel_answers(home)
            assert_all_arrive()
    (home / "filler").unlink()
    with server():
        assert_the_channel_answers(home)
        fill(home, 0)
        assert_the_channel_answers(home)
        assert_all_arrive()
    (home / "filler").unlink()
    assert_whole(acknowledged)
    return f"the rule, the brief and 3 reminders arrived at {len(rooms)} levels of room, with a server and without"


def hooks_on_a_read_only_disk(home):
    acknowledged = prepare(home)
    for with_index in (True, False):
        for file in () if with_index else (home / "cache").glob("index-*"):
            file.unlink()
        mount("-o", "remount,ro", home)
        assert_all_arrive()
        with server():  # which can make no socket
            assert_all_arrive()
        mount("-o", "remount,rw", home)
    assert_whole(acknowledged)
    return "the rule, the brief and 3 reminders arrived, with an index and without, with a server and without"
