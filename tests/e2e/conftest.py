"""Installs the real clients beside these tests, and gives each a machine of its own to run on."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from holdtrue.clients.opencode import database
from tests.e2e import sandbox
from tests.e2e.clients import CLIENTS

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def installed():
    """The folder of the clients' commands. A client that is already on this machine is never used."""
    if missing := [name for name in ("node", "npm", "unshare") if not shutil.which(name)]:
        pytest.exit(f"These tests need Linux, Node 20 or later, npm and unshare. Missing: {', '.join(missing)}.", 1)
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--prefer-offline"]
    done = subprocess.run(install, cwd=HERE, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return HERE / "node_modules" / ".bin"


class Machine:
    """A fresh home, a repository, and an environment that holds nothing else."""

    def __init__(self, folder, commands, agent):
        self.agent, self.client, self.commands = agent, CLIENTS[agent], commands
        self.home, self.repo = folder / "home", folder / "shop"
        for name in ("home", "shop", "bin", "tmp"):
            (folder / name).mkdir()
        (folder / "bin" / "node").symlink_to(shutil.which("node"))
        path = os.pathsep.join([str(folder / "bin"), str(Path(sys.executable).parent), "/usr/bin", "/bin"])
        self.environment = {"HOME": str(self.home), "PATH": path, "TMPDIR": str(folder / "tmp")}
        self.write(self.home, self.client.settings)

    def write(self, root, files):
        for path, text in files.items():
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(text)

    def run(self, *command):
        done = subprocess.run(command, cwd=self.repo, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def commit(self, files):
        self.write(self.repo, files)
        self.run("git", "init", "-q")
        self.run("git", "add", "-A")
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.test", "commit", "-qm", "Start")

    def holdtrue(self, *arguments):
        return json.loads(self.run("holdtrue", *arguments, "--json"))

    def with_its_client(self, *arguments, answer):
        """Run a command of ours that starts the client as a reader."""
        environment = self.environment | self.client.environment
        environment["PATH"] += os.pathsep + str(self.commands)
        return sandbox.run(["holdtrue", *arguments], environment, self.repo, [], answer=json.dumps(answer))

    def transcripts(self):
        folders = (".claude/projects", ".codex/sessions", ".gemini/tmp", ".copilot/session-state")
        files = [path for folder in folders for path in (self.home / folder).rglob("*.jsonl")]
        return sorted([*files, *database.conversations(self.home / ".local/share/opencode/opencode.db")])

    def converse(self, prompt, steps, server=None):
        name, *options = self.client.command
        command = [str(self.commands / name), *options, prompt]
        result = sandbox.run(command, self.environment | self.client.environment, self.repo, steps, server)
        assert result["status"] == 0, result["output"]
        return result


@pytest.fixture(scope="module", params=CLIENTS)
def machine(request, installed, tmp_path_factory):
    return Machine(tmp_path_factory.mktemp(request.param), installed, request.param)
