"""`connect AGENT --workspace URL`. tests/e2e runs real clients with what it writes."""

import json
from pathlib import Path

import pytest

from holdtrue.agents.connect import CLIENTS
from holdtrue.model.errors import HoldtrueError

URL = "https://memory.example.com"
TOKEN = f"htw_{'1' * 64}"
WITHOUT_VARIABLES = ("zed", "claude-desktop")


def settings():
    return "".join(path.read_text() for path in Path.home().rglob("*") if path.is_file())


@pytest.mark.parametrize("was_connected", [False, True])
@pytest.mark.parametrize("agent", sorted(CLIENTS.keys() - WITHOUT_VARIABLES))
def test_a_client_gets_the_address_and_the_variable_until_it_is_disconnected(store, monkeypatch, agent, was_connected):
    monkeypatch.setenv("HOLDTRUE_TOKEN", TOKEN)
    store.connect(agent, write=was_connected)
    assert "HOLDTRUE_TOKEN" in store.connect(agent, workspace=f"{URL}/mcp/", write=True).next_step
    written = settings()
    assert f'"{URL}/mcp"' in written
    assert ("HOLDTRUE_TOKEN" in written, TOKEN in written, "command" in written) == (True, False, False)
    assert not store.connect(agent, workspace=URL, write=True).changed
    assert not store.connect(agent, write=True).changed  # as `setup` would
    store.connect(agent, workspace="https://moved.example.com", token_variable="ACME", write=True)
    assert [word in settings() for word in ("moved", "ACME", URL, "HOLDTRUE_TOKEN")] == [True, True, False, False]
    store.disconnect(agent)
    assert list(Path.home().iterdir()) == []


def test_the_users_own_entry_is_left_alone_and_its_secret_is_not_repeated(cli, home):
    entry = {"type": "http", "url": f"{URL}/mcp", "headers": {"Authorization": f"Bearer {TOKEN}"}}
    (Path.home() / ".claude.json").write_text(before := json.dumps({"mcpServers": {"holdtrue": entry}}))
    done = cli("connect", "claude-code", "--workspace", URL, "--write")
    assert (done.returncode, settings(), TOKEN in done.stdout) == (1, before, False)
    assert "${HOLDTRUE_TOKEN}" in done.stdout


@pytest.mark.parametrize(
    ("agent", "options", "code"),
    [
        *((agent, {}, "no_workspace") for agent in WITHOUT_VARIABLES),
        ("codex", {"workspace": "http://memory.example.com"}, "insecure"),
        ("codex", {"workspace": f"{URL}/?token={TOKEN}"}, "bad_url"),
        ("codex", {"workspace": ""}, "bad_url"),
        ("codex", {"token_variable": TOKEN}, "bad_variable"),
        ("codex", {"token_variable": "A}${B"}, "bad_variable"),
    ],
)
def test_what_would_expose_a_token_is_refused(store, agent, options, code):
    with pytest.raises(HoldtrueError) as refused:
        store.connect(agent, **{"workspace": URL, **options}, write=True)
    assert (refused.value.code, TOKEN in str(refused.value), settings()) == (code, False, "")
