import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from holdtrue import Holdtrue
from holdtrue.agents.connect import CLIENTS
from holdtrue.clients.common import json_document
from holdtrue.clients.common.entries import Plugin
from holdtrue.clients.common.json_document import JsonDocument
from holdtrue.clients.common.settings import Launch
from holdtrue.model.errors import HoldtrueError, UnreadableError
from tests.clients.settings import everything, put, read

USERS_OWN = """\
// my settings
{
\t"theme": "dark", /* not light */
\t"hooks": {
\t\t"PreToolUse": [
\t\t\t{"matcher": "Bash", "hooks": [{"type": "command", "command": "audit // all"}]} // mine
\t\t],
\t\t"Stop": [],
\t},
\t"mcpServers": {
\t},
\t"url": "https://example.test/é" // last
}
"""
USERS_TOML = (
    '# mine\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other" # keep\n\n# about the tui\n[tui]\nwide = true\n'
)


@pytest.mark.parametrize("layout", ["absent", "commented", "windows", "empty", "no last line end"])
@pytest.mark.parametrize("agent", CLIENTS)
def test_connect_then_disconnect_gives_the_same_bytes(store, agent, layout):
    client = CLIENTS[agent](Launch(store.home))
    settings = [entry for entry in (client.server, *client.hooks) if not isinstance(entry, Plugin)]
    for file in {entry.file for entry in settings} if layout != "absent" else ():
        own = USERS_TOML if file.suffix == ".toml" else USERS_OWN
        forms = {"windows": "\ufeff" + own.replace("\n", "\r\n"), "empty": "", "no last line end": own.rstrip()}
        put(file, forms.get(layout, own))
    before = everything()
    options = {"hooks": bool(client.hooks), "skill": bool(client.skills)}

    assert store.connect(agent, **options).changed
    assert everything() == before
    assert store.connect(agent, write=True, **options).ok
    connected, entry = everything(), read(client.server.file)
    for key in client.server.keys:
        entry = entry[key]
    assert entry == client.server.value
    assert not store.connect(agent, write=True, **options).changed
    assert store.disconnect(agent, dry_run=True).changed
    assert everything() == connected
    assert store.disconnect(agent).ok
    assert everything() == before
    assert not store.disconnect(agent).changed


def test_our_hooks_go_after_the_users_own(store):
    settings = put(".claude/settings.json", USERS_OWN)
    store.connect("claude-code", hooks=True, write=True)
    mine, ours = read(settings)["hooks"]["PreToolUse"]
    assert mine["hooks"][0]["command"] == "audit // all"
    assert ours["hooks"][0]["command"].endswith("holdtrue-hook claude-code pre-tool")
    assert all(comment in settings.read_text() for comment in ("// my settings", "/* not light */", "// mine"))


def test_what_changed_after_connecting_survives_disconnecting(store):
    store.connect("gemini", hooks=True, write=True)
    settings = Path.home() / ".gemini/settings.json"
    data = read(settings)
    data["mcpServers"]["other"] = {"command": "other"}
    data["hooks"]["BeforeTool"][0]["hooks"].append({"type": "command", "command": "mine"})
    settings.write_text(json.dumps(data))
    store.disconnect("gemini")
    data = read(settings)
    assert data["mcpServers"] == {"other": {"command": "other"}}
    assert [group["hooks"] for groups in data["hooks"].values() for group in groups] == [
        [{"type": "command", "command": "mine"}]
    ]


def test_what_codex_adds_later_survives(store, samples):
    config = put(".codex/config.toml", (samples / "codex/config.toml").read_text())
    before = config.read_text()
    store.connect("codex", write=True)
    later = '\n# trusted\n[projects."/b"]\ntrust_level = "trusted"\n'
    config.write_text(config.read_text() + later)
    store.disconnect("codex")
    assert config.read_text() == before + later


def test_an_inline_table_of_servers_is_edited(store):
    config = put(".codex/config.toml", 'mcp_servers = { other = { command = "other" } } # mine\n')
    assert store.connect("codex", write=True).ok
    assert set(read(config)["mcp_servers"]) == {"other", "holdtrue"}
    store.disconnect("codex")
    assert read(config) == {"mcp_servers": {"other": {"command": "other"}}}
    assert "# mine" in config.read_text()


@pytest.mark.parametrize(
    ("agent", "path", "own"),
    [
        ("cursor", ".cursor/mcp.json", '{"mcpServers": {"holdtrue": {"command": "old", "env": {"A": "1"}}}}'),
        ("codex", ".codex/config.toml", '[mcp_servers.holdtrue]\ncommand = "old"\nenv = {A = "1"}\n'),
    ],
)
def test_the_users_own_entry_is_updated_and_comes_back(store, agent, path, own):
    file = put(path, own)
    before = read(file)
    store.connect(agent, write=True)
    (servers,) = read(file).values()
    assert servers["holdtrue"]["env"] == {"A": "1", "HOLDTRUE_HOME": str(store.home)}
    assert Path(servers["holdtrue"]["command"]).is_file()
    store.disconnect(agent)
    assert read(file) == before


@pytest.mark.parametrize("agent", ["gemini", "codex"])
def test_connecting_another_store_moves_the_server_and_the_hooks(store, agent):
    store.connect(agent, hooks=True, write=True)
    with Holdtrue(Path.home() / ".holdtrue") as usual:
        changes = usual.connect(agent, hooks=True, write=True).changes
    assert {change.action for change in changes} == {"update"}
    assert not any("HOLDTRUE_HOME" in Path(change.path).read_text() for change in changes)


def test_a_moved_installation_is_followed_without_doubling(store):
    old = {"hooks": {"SessionEnd": [{"hooks": [{"command": "'/old place/holdtrue-hook' codex session-end"}]}]}}
    hooks = put(".codex/hooks.json", json.dumps(old))
    store.connect("codex", hooks=True, write=True)
    assert len(read(hooks)["hooks"]["SessionEnd"]) == 1
    assert "old place" not in hooks.read_text()


@pytest.mark.parametrize(
    ("agent", "path", "content"),
    [
        ("gemini", ".gemini/settings.json", '{"theme": "dark"'),
        ("gemini", ".gemini/settings.json", "[]"),
        ("gemini", ".gemini/settings.json", '{"mcpServers": null}'),
        ("gemini", ".gemini/settings.json", '{"hooks": {"BeforeTool": "x"}}'),
        ("gemini", ".gemini/settings.json", "{}".encode("utf-16")),
        ("gemini", ".gemini/settings.json", "[" * 5000),
        ("codex", ".codex/config.toml", "model = = 1"),
    ],
    ids=["cut", "list", "null", "text", "utf-16", "deep", "toml"],
)
def test_a_file_that_cant_be_understood_is_left_alone(cli, agent, path, content):
    file = put(path, content)
    before = file.read_bytes()
    done = cli("connect", agent, "--hooks", "--write")
    assert (done.returncode, file.read_bytes()) == (1, before)
    assert f"Left alone {file}" in done.stdout
    assert '"mcp"' in done.stdout


def test_a_link_and_a_private_mode_are_kept_and_secrets_go_nowhere(store, cli, tmp_path):
    real = tmp_path / "dotfiles.json"
    real.write_text('{"mcpServers": {"db": {"env": {"KEY": "swordfish-4711"}}}}')
    real.chmod(0o600)
    link = Path.home() / ".claude.json"
    link.symlink_to(real)
    printed = cli("connect", "claude-code").stdout + cli("connect", "claude-code", "--write").stdout
    assert link.is_symlink()
    assert "holdtrue" in read(real)["mcpServers"]
    assert real.stat().st_mode & 0o777 == 0o600
    assert "swordfish" not in printed
    assert not any(b"swordfish" in path.read_bytes() for path in store.home.rglob("*") if path.is_file())


def test_the_installed_hook_runs_and_finds_this_store(store):
    store.remember("I prefer tabs")
    store.connect("gemini", hooks=True, write=True)
    (group,) = read(Path.home() / ".gemini/settings.json")["hooks"]["SessionStart"]
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "s", "cwd": os.getcwd()})
    bare = {"HOME": str(Path.home()), "PATH": os.defpath}

    def run(command):
        return subprocess.run(command, shell=True, input=event, capture_output=True, text=True, env=bare)

    command = group["hooks"][0]["command"]
    assert "I prefer tabs" in run(command).stdout
    assert run(command.replace("holdtrue-hook", "uninstalled")).returncode == 0


def test_clients_folders_can_be_moved(store, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path / "moved"))
    paths = [change.path for change in store.connect("claude-code", hooks=True).changes]
    assert paths == [str(tmp_path / "moved" / name) for name in (".claude.json", "settings.json")]


def test_opencode_keeps_the_form_of_its_file(store):
    file = put(".config/opencode/opencode.jsonc", '{"mcp": {"servers": {}}}')
    store.connect("opencode", write=True)
    assert read(file)["mcp"]["servers"]["holdtrue"]["command"][1] == "mcp"


def test_refusals(store):
    for action in (lambda: store.connect("emacs"), lambda: store.connect("zed", hooks=True)):
        with pytest.raises(HoldtrueError):
            action()
    with pytest.raises(HoldtrueError, match="Only the user"):
        store.acting_as("agent").disconnect("codex")


def test_a_skill_file_that_the_user_changed_stays(store):
    store.connect("codex", skill=True, write=True)
    skill = put(".agents/skills/holdtrue/SKILL.md", "mine")
    store.connect("codex", skill=True, write=True)
    store.disconnect("codex")
    assert skill.read_text() == "mine"


GAPS = st.sampled_from(["", " ", "\n", "\n  ", " // c, }\n", "/* ] */"])


@st.composite
def objects(draw, depth=0):
    """Any layout of a JSON object with comments."""
    members = []
    for key in draw(st.lists(st.sampled_from("abcd"), unique=True)):
        value = draw(objects(depth + 1)) if key in "ab" and depth < 2 else draw(st.sampled_from(['"//"', "[1,]"]))
        members.append(f'{draw(GAPS)}"{key}":{draw(GAPS)}{value}{draw(GAPS)}')
    return "{" + ",".join(members) + ("," if members and draw(st.booleans()) else "") + draw(GAPS) + "}"


@given(objects(), st.sampled_from([("new",), ("a", "new"), ("a", "b", "new", 0)]))
def test_removing_undoes_putting_in_any_layout(text, keys):
    document = JsonDocument(text, {})
    document.put(keys, {"x": [1]})
    assert document.get(keys) == {"x": [1]}
    document.remove(keys)
    assert document.text == text


@given(st.text('{}[]",:/*\\ \n1a', max_size=20))
def test_the_reader_agrees_with_json_or_says_why_not(text):
    try:
        expected = json.loads(text)
    except ValueError:
        try:
            json_document.parse(text)
        except UnreadableError as error:
            assert error.line >= 1  # noqa: PT017
    else:
        assert json_document.parse(text).value == expected
