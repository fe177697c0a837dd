"""Every test gets a home of its own, and works outside any repository unless it asks for one."""

import asyncio
import gc
import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from benchmarks.inside import Inside
from holdtrue.agents.hooks.main import main
from holdtrue.guard import failures

settings.register_profile(
    "quick",
    derandomize=True,
    deadline=None,
    max_examples=60,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")

BIN = Path(sys.executable).parent


def pytest_configure():
    """Keep the tests' files in memory where there is room, since waiting for the disk takes a fifth of their time."""
    if sys.platform == "linux" and os.access("/dev/shm", os.W_OK):
        memory = os.statvfs("/dev/shm")
        if memory.f_bavail * memory.f_frsize > 2**31 and not memory.f_flag & os.ST_NOEXEC:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", "/dev/shm")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Tests often wait for a server or a browser, so one more keeps the cores busy."""
    return (os.cpu_count() or 1) + 1


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """The store's home. HOME, the working directory and git's identity are isolated with it."""
    for name in list(os.environ):
        if name.startswith(("HOLDTRUE_", "CLAUDE", "CODEX_", "GEMINI_", "CURSOR_", "XDG_")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or every command compiles the source anew
    for folder in ("user", "cwd"):
        (tmp_path / folder).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("HOLDTRUE_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("GIT_CONFIG_SYSTEM", str(Path(__file__).with_name("gitconfig")))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.test")
    monkeypatch.chdir(tmp_path / "cwd")
    return tmp_path / "home"


@pytest.fixture
def store(home):
    with Inside(home) as opened:
        yield opened


@pytest.fixture
def git():
    """git(folder, *arguments) runs git, and returns what it printed."""

    def run(folder, *arguments):
        done = subprocess.run(["git", *map(str, arguments)], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def make_repo(tmp_path, git):
    """make_repo(name, {path: text}) is a repository with one commit on main."""

    def make(name="repo", files=None):
        root = tmp_path / name
        root.mkdir(parents=True)
        git(root, "init", "-q", "-b", "main")
        for path, text in (files or {"README.md": name}).items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)
        git(root, "add", "-A")
        git(root, "commit", "-qm", "Start")
        return root

    return make


@pytest.fixture
def repo(make_repo, monkeypatch):
    """A repository that is also the working directory."""
    root = make_repo()
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def cli():
    """cli(*arguments) runs the installed command. With --json, the reply is in `.json`."""

    def run(*arguments, env=None, **options):
        done = subprocess.run(
            [BIN / "holdtrue", *map(str, arguments)],
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, **(env or {})},
            timeout=120,
            **options,
        )
        assert "Traceback" not in done.stderr
        assert "[internal]" not in done.stderr, done.stderr
        done.json = json.loads(done.stdout) if "--json" in arguments else None
        return done

    return run


@pytest.fixture
def call():
    """call(tool, **arguments) goes through the SDK's client. It returns the JSON reply, or {"error": ...}."""
    from mcp import Client

    from holdtrue.surfaces.mcp import agent
    from holdtrue.surfaces.mcp.server import Server

    server = Server()

    async def ask(tool, arguments):
        async with Client(server) as client:
            return await client.call_tool(tool, arguments)

    def run(tool, /, **arguments):
        result = asyncio.run(ask(tool, arguments))
        (block,) = result.content
        reply = json.loads(block.text)
        assert result.is_error == ("error" in reply)
        assert reply.get("error", {}).get("code") != "internal", reply
        return reply

    yield run
    if agent.connection.session:
        agent.connection.session.close()
    agent.connection.__init__()


@pytest.fixture
def hook(monkeypatch, capsys, home):
    """hook(agent, event, **payload) runs the entry point, and returns its reply or None. It must not fail inside."""

    def run(agent, event, raw=None, **payload):
        data = json.dumps({"session_id": "s1", "cwd": os.getcwd(), **payload}).encode() if raw is None else raw
        monkeypatch.setattr(sys, "argv", ["holdtrue-hook", agent, event])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert main() == 0
        gc.enable()
        assert raw is not None or failures.recent(home) == []
        printed = capsys.readouterr().out
        return json.loads(printed) if printed else None

    return run


@pytest.fixture
def decide(hook):
    """decide(command) is Claude Code's verdict on a shell command; decide(tool=..., **input), on another tool."""

    def run(command=None, tool="Bash", cwd=None, **arguments):
        arguments = {"command": command, **arguments}
        reply = hook("claude-code", "pre-tool", tool_name=tool, tool_input=arguments, cwd=str(cwd or os.getcwd()))
        return reply["hookSpecificOutput"].get("permissionDecision") if reply else None

    return run


@pytest.fixture
def samples():
    """Transcripts and settings that the real clients wrote."""
    return Path(__file__).parent / "samples"


@pytest.fixture
def transcript(tmp_path):
    """transcript(*turns, injected=[...], name=...) adds to a transcript in Claude Code's format."""

    def write(*turns, injected=(), name="session"):
        records = [
            {
                "type": "attachment",
                "attachment": {"type": "hook_additional_context", "content": [text]},
                "rendered": [{"content": f"<system-reminder>\nSessionStart hook context: {text}\n</system-reminder>"}],
            }
            for text in injected
        ]
        records += [{"type": "user", "promptSource": "typed", "message": {"content": turn}} for turn in turns]
        path = tmp_path / f"{name}.jsonl"
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)
        return path

    return write


@pytest.fixture(scope="session")
def model_folder(pytestconfig):
    """The default embedding model, downloaded once into pytest's cache."""
    from holdtrue.core.inference import files
    from holdtrue.core.inference.download import download

    home = pytestconfig.cache.mkdir("models")
    folder = files.folder(home, files.EMBEDDER)
    if not (folder / files.GRAPHS[0]).exists():
        download(home, files.EMBEDDER)
    return folder


@pytest.fixture
def semantic(store, model_folder):
    """The store, with the real embedding model."""
    store.semantic_setup(model=model_folder)
    return store
