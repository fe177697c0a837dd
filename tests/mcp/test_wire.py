"""What the SDK's own client would never send, written straight to the server's input."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from mcp import Client, StdioServerParameters

import holdtrue
from holdtrue.core.store.lock import Lock
from holdtrue.surfaces.mcp import roots


class Wire:
    def __init__(self, process):
        self.process = process
        self.roots = []
        client = {"name": "test", "version": "1"}
        self.send("initialize", 0, protocolVersion="2025-06-18", capabilities={"roots": {}}, clientInfo=client)
        self.receive()
        self.send("notifications/initialized")

    def write(self, **message):
        print(json.dumps({"jsonrpc": "2.0", **message}), file=self.process.stdin, flush=True)

    def send(self, method, id=None, **params):
        self.write(method=method, params=params, **({} if id is None else {"id": id}))

    def receive(self):
        message = json.loads(self.process.stdout.readline())
        if message.get("method") != "roots/list":
            return message
        self.write(id=message["id"], result={"roots": self.roots})
        return self.receive()

    def call(self, tool, **arguments):
        self.send("tools/call", 99, name=tool, arguments=arguments)
        while (message := self.receive())["id"] != 99:
            assert "error" in message  # a cancelled call may be told so
        return json.loads(message["result"]["content"][0]["text"])


@pytest.fixture
def wire():
    command = [sys.executable, "-m", "holdtrue", "mcp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Wire(process)


def test_a_ping_is_answered_while_a_write_waits_and_a_cancelled_write_saves_nothing(wire, home):
    wire.call("remember", text="Releases ship on Tuesdays")
    with Lock(home / "state" / "lock").hold():
        for id, text in ((1, "Staging listens on port 8443"), (2, "Ana owns the billing integration")):
            wire.send("tools/call", id, name="remember", arguments={"text": text})
            wire.send("ping", 10 + id)
            assert wire.receive()["id"] == 10 + id
        wire.send("notifications/cancelled", requestId=2)
        wire.send("notifications/cancelled", requestId=1)
        assert wire.call("status")["ready"]
    assert wire.call("remember", text="The worker reads from Postgres")["action"] == "created"
    assert len(list((home / "memories").iterdir())) == 2


def test_calls_that_are_piped_in_are_answered_in_order(wire):
    wire.call("status")
    wire.send("tools/call", 1, name="remember", arguments={"text": "Staging listens on port 8443"})
    wire.send("tools/call", 2, name="recall", arguments={"query": "staging port"})
    wire.process.stdin.close()
    assert wire.receive()["id"] == 1
    assert "8443" in json.dumps(wire.receive()["result"])


def test_odd_roots_are_skipped_and_changed_roots_are_asked_for_again(wire, make_repo):
    shop, blog = make_repo("the shop"), make_repo("blog")
    odd = [{"uri": "vscode-remote://ssh-remote+box/srv"}, {"uri": "file:///no/such/folder"}, {"name": "x"}, "text"]
    wire.roots = [*odd, {"uri": shop.as_uri()}]
    assert wire.call("status")["project"]["path"] == str(shop)
    wire.roots = [{"uri": str(blog)}]
    wire.send("notifications/roots/list_changed")
    assert wire.call("status")["project"]["path"] == str(blog)
    wire.roots = odd
    wire.send("notifications/roots/list_changed")
    assert "project" not in wire.call("status")


@pytest.mark.parametrize(
    ("root", "windows", "path"),
    [
        ("file:///c%3A/my%20work/shop", True, r"c:\my work\shop"),
        ("file:///C:/work", True, r"C:\work"),
        ("file://C:/work", True, r"C:\work"),
        ("/c:/work/100%25", True, r"c:\work\100%25"),
        (r"C:\work", True, r"C:\work"),
        ("file://server/share/shop", True, r"\\server\share\shop"),
        ("vscode-remote://wsl+Ubuntu/home/shop", True, ""),
        ("file://localhost/srv/caf%C3%A9", False, "/srv/café"),
        ("file:/srv/a#b", False, "/srv/a#b"),
        ("file://elsewhere/srv", False, ""),
        ("untitled:Untitled-1", False, ""),
    ],
)
def test_the_path_that_a_root_names(root, windows, path):
    assert roots.path_of(root, windows=windows) == path


def test_what_a_server_acknowledged_is_seen_at_once_and_outlives_it(wire, store):
    for port in range(8000, 8010):
        saved = wire.call("remember", text=f"Staging listens on port {port}", title="Staging")
        assert [item.text for item in store.recall("staging").items] == [f"Staging listens on port {port}"]
    assert wire.call("remember", text="Releases ship on Tuesdays")["action"] == "created"
    assert wire.call("remember", text="Releases ship on Tuesdays")["action"] == "duplicate"
    wire.call("remember", text="Staging listens on port 9443", id=saved["id"])
    wire.process.kill()
    assert [item.text for item in store.recall("staging").items] == ["Staging listens on port 9443"]
    assert store.validate().valid


def test_after_an_upgrade_the_next_call_says_to_restart(tmp_path):
    package = shutil.copytree(Path(holdtrue.__file__).parent, tmp_path / "site/holdtrue")
    env = {**os.environ, "PYTHONPATH": str(package.parent)}

    async def talk():
        async with Client(
            StdioServerParameters(command=sys.executable, args=["-m", "holdtrue", "mcp"], env=env)
        ) as client:
            assert not (await client.call_tool("status", {})).is_error
            shutil.rmtree(package / "writing")
            (package / "__init__.py").write_text('__version__ = "9"')
            return await client.call_tool("remember", {"text": "The queue is NATS"})

    assert json.loads(asyncio.run(talk()).content[0].text)["error"]["code"] == "restart_needed"


@pytest.mark.skipif(os.name == "nt", reason="a socket is no standard stream there")
def test_one_socket_may_be_both_input_and_output():
    ours, theirs = socket.socketpair()
    ours.settimeout(60)
    command = [Path(sys.executable).with_name("holdtrue"), "mcp"]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs), theirs, ours, ours.makefile("rw") as wire:
        for id in (1, 2, 3):
            print(json.dumps({"jsonrpc": "2.0", "id": id, "method": "ping"}), file=wire, flush=True)
            assert json.loads(wire.readline())["id"] == id
