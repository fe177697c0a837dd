"""Hooks ask a running `holdtrue mcp`, and do without it when it is hung, killed or from another release."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue import Holdtrue
from holdtrue.agents.hooks import channel
from holdtrue.agents.hooks.answering import answer

LIMITS = "Rate limiting is done in nginx. The application never counts calls itself."
PARAPHRASE = "Throttle the login endpoint to five requests a minute for each address"


def request(folder, command):
    moment = {"kind": "command", "command": command, "folder": str(folder)}
    instructions = {"paths": [], "follows_includes": False}
    return {
        "moments": [moment],
        "folder": str(folder),
        "conversation": "c",
        "instructions": instructions,
        "semantic": True,
    }


def eventually(attempt):
    """A server that is starting, or shares a busy machine, may miss a hook's deadline."""
    for number in range(300):
        if found := attempt(number):
            return found
        time.sleep(0.1)
    raise AssertionError("The server never answered.")


@pytest.fixture
def start(home, tmp_path):
    """start() runs a server from a folder that is no project, and returns once it has answered."""
    started = []

    def run(at=home):
        before = set(Path(channel.folder(str(at))).glob(f"{channel.PREFIX}*"))
        command = [Path(sys.executable).with_name("holdtrue"), "mcp"]
        env = {**os.environ, "HOLDTRUE_HOME": str(at)}
        started.append(subprocess.Popen(command, stdin=subprocess.PIPE, cwd=tmp_path, env=env))
        eventually(lambda _: set(Path(channel.folder(str(at))).glob(f"{channel.PREFIX}*")) - before)
        eventually(lambda _: channel.ask(str(at), request(tmp_path, "true")))
        return started[-1]

    yield run
    for server in started:
        server.kill()
        server.communicate()


def test_a_paraphrase_reminds_only_through_the_server(repo, semantic, start, hook, monkeypatch):
    id = semantic.remember(LIMITS).id
    assert hook("claude-code", "prompt", prompt=PARAPHRASE) is None
    start()
    assert id in json.dumps(eventually(lambda n: hook("claude-code", "prompt", prompt=PARAPHRASE, session_id=str(n))))
    assert hook("claude-code", "prompt", prompt="thanks, looks good") is None
    monkeypatch.setenv("HOLDTRUE_SEMANTIC", "off")
    assert hook("claude-code", "prompt", prompt=PARAPHRASE) is None


def test_the_server_answers_for_the_hooks_project_and_sees_new_memories(repo, store, start, home, make_repo):
    start()
    id = store.remember("Never run `helm rollback`", scope="project").id
    assert eventually(lambda _: channel.ask(str(home), request(repo, "helm rollback")))["ids"] == [id]
    other = make_repo("other")
    assert eventually(lambda _: channel.ask(str(home), request(other, "helm rollback")))["ids"] == []


def test_the_server_gives_the_brief_and_the_hook_the_handoff(repo, store, start, home, hook):
    id = store.remember("Never run `helm rollback`", scope="project").id
    store.handoff("The migration is half done.")
    start()
    asked = {"folder": str(repo), "conversation": "c", "instructions": {}}
    assert eventually(lambda _: channel.ask(str(home), asked))["ids"] == [id]
    first, second = (json.dumps(hook("codex", "session-start", session_id=each)) for each in "ab")
    assert (id in first, "half done" in first, id in second, "half done" in second) == (True, True, True, False)


def test_only_the_user_can_open_the_channel_and_it_goes_with_the_server(start, home):
    server = start()
    (path,) = Path(channel.folder(str(home))).iterdir()
    assert [place.stat().st_mode & 0o077 for place in (path, path.parent)] == [0, 0]
    server.communicate()
    assert not path.exists()


@pytest.mark.parametrize("fate", [signal.SIGSTOP, signal.SIGKILL])
def test_a_hung_or_killed_server_costs_neither_a_rule_nor_a_reminder(repo, store, start, hook, decide, home, fate):
    store.remember("Releases are tagged by CI", enforce=["deny command: git tag"])
    id = store.remember("Never run `helm rollback`").id
    server = start()
    server.send_signal(fate)
    if fate == signal.SIGKILL:
        server.wait()
    assert decide("git tag v1") == "deny"
    assert id in json.dumps(hook("codex", "pre-tool", tool_name="Bash", tool_input={"command": "helm rollback"}))
    assert bool(os.listdir(channel.folder(str(home)))) == (fate == signal.SIGSTOP)


def test_either_of_two_servers_answers(repo, start, home):
    servers = [start(), start()]
    for hung in servers:
        hung.send_signal(signal.SIGSTOP)
        assert eventually(lambda _: channel.ask(str(home), request(repo, "true"))) == {
            "text": "",
            "ids": [],
            "moments": [],
            "triggers": [],
        }
        hung.send_signal(signal.SIGCONT)


def test_a_home_with_a_very_long_path(repo, start, tmp_path):
    deep = tmp_path.joinpath(*["a-long-folder-name" * 5] * 4)
    with Holdtrue(deep) as store:
        id = store.remember("Never run `helm rollback`").id
    start(deep)
    assert eventually(lambda _: channel.ask(str(deep), request(repo, "helm rollback")))["ids"] == [id]
    assert Path.cwd() == repo


def test_another_releases_server_is_not_asked(home):
    os.makedirs(channel.folder(str(home)))
    with socket.socket(socket.AF_UNIX) as older:
        channel.by_short_name(str(home), "0-0.0.1-abc", older.bind)
        older.listen()
        older.setblocking(False)
        assert channel.ask(str(home), {}) is None
        with pytest.raises(BlockingIOError):
            older.accept()


def test_a_server_outlives_any_request(start, home, repo):
    start()
    (name,) = os.listdir(channel.folder(str(home)))
    values = st.recursive(st.none() | st.integers() | st.text(max_size=5), st.lists, max_leaves=4)
    broken = st.builds(
        lambda key, value: {**request(repo, "ls"), key: value}, st.sampled_from(list(request(repo, ""))), values
    )

    @given(st.binary(max_size=30) | broken.map(lambda fields: json.dumps(fields).encode()))
    def send(data):
        with socket.socket(socket.AF_UNIX) as connection:
            channel.by_short_name(str(home), name, connection.connect)
            connection.sendall(data)
            connection.shutdown(socket.SHUT_WR)
            assert json.loads(connection.makefile("rb").read()) in (
                None,
                {"text": "", "ids": [], "moments": [], "triggers": []},
            )

    send()


def test_a_number_among_a_requests_paths_closes_no_file(repo, store, tmp_path):
    store.remember("Rate limiting is done in nginx, for each endpoint")
    prompt = {"kind": "prompt", "text": "the search endpoint needs rate limiting in nginx", "folder": str(repo)}
    with (tmp_path / "log").open("w") as log:
        instructions = {"paths": [log.fileno()], "follows_includes": False}
        with pytest.raises(TypeError):
            answer(store, {**request(repo, ""), "moments": [prompt], "instructions": instructions})
        assert log.write("still open")
