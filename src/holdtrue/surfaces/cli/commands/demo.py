"""`holdtrue demo`: the main job, with real calls in a throwaway store."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

import click

from holdtrue.core.session import Session
from holdtrue.core.store import git
from holdtrue.maintenance.config import config_set
from holdtrue.model import dates
from holdtrue.surfaces.cli.console import say

commands = click.Group()
_CONVERSATION = (
    ("user", "Finance says that some invoices are a cent off. Can you look?"),
    ("assistant", "We round the total, and the ledger rounds each line. Shall I round half up on each line?"),
    ("user", "Each line, yes, but half to even. That is what the ledger does, and the auditors compare the two."),
)
_CANNED = {
    "text": "Invoice rounding is per line and half to even, never on the total: auditors compare it to the ledger.",
    "type": "decision",
    "when": ["changing how invoice totals are rounded", "invoice totals are a cent off the ledger"],
    "quote": "Each line, yes, but half to even. That is what the ledger does",
}
_CLIENTS = "`too many clients already` in tests means that xdist started too many workers. Run with `-n 4`."
_QUEUE = "Before `systemctl restart worker`, check the queued jobs: a restart drops them."
_CODE = "def retry_delay(attempt):\n    return min(2 ** attempt, 30)\n"


@commands.command()
def demo_command() -> None:
    """Show the main job, with real calls in a throwaway store.

    \b
    holdtrue demo
    """
    with tempfile.TemporaryDirectory(prefix="holdtrue-demo-", ignore_cleanup_errors=True) as folder:
        demo = _Demo(Path(folder))
        _learn(demo)
        _remind(demo)
        demo.step("Remember what was decided, and ask for it in other words.")
        old = demo.run("remember", "Releases ship on Tuesday mornings").split()[1]
        demo.run("remember", "I prefer short answers with the command first")
        demo.run("recall", "when do we release?")
        demo.step("A contradiction is not saved until someone settles it.")
        demo.run("remember", "Releases ship on Thursday afternoons")
        demo.run("remember", "Releases ship on Thursday afternoons", "--supersedes", old)
        demo.step("Secrets never reach the disk.")
        demo.run("remember", "The test database is postgres://app:hunter2pass@db.example.test/app")
        demo.step("Rules are enforced when an agent calls a tool.")
        demo.run("remember", "Never force-push", "--enforce", "deny command: git push --force")
        demo.run("rules", "test", "cd app && git push origin main -f")
        if demo.commit("Add retries", "retry.py", _CODE):
            demo.step("Memories are checked against the code.")
            demo.run("remember", "`retry_delay` in retry.py caps the wait at 30 seconds")
            demo.run("recall", "how long do retries wait?")
            demo.commit("Rename retry_delay", "retry.py", _CODE.replace("retry_delay", "backoff"))
            demo.step("A commit renames the function.")
            demo.run("stale")
            demo.run("recall", "how long do retries wait?")
        demo.step("The store is now deleted. `holdtrue setup` connects your own to your agents.")


def _learn(demo: "_Demo") -> None:
    demo.step("Last month, a conversation with an agent settled something.")
    for speaker, text in _CONVERSATION:
        say((f"{speaker}: ", "dim"), text)
    demo.step("Your own model reads it. In this demo no model is called: the answer is canned.")
    demo.use_canned_reader()
    demo.run("learn", demo.transcript(), "--yes")
    demo.step("With no review in between, the next agent is reminded, unasked.")
    demo.hook("prompt", "The user types: {}", prompt="invoice totals are a cent off the ledger, fix the rounding")


def _remind(demo: "_Demo") -> None:
    demo.step("A memory also arrives when a command fails in a way that is on record.")
    demo.run("remember", _CLIENTS)
    failure = {"hook_event_name": "PostToolUseFailure", "error": "Exit code 1\nFATAL:  sorry, too many clients already"}
    demo.hook("post-tool", "The agent's command fails: {}", command="pytest -n auto", **failure)
    demo.step("A `pause` rule holds a risky command back once, so that the agent reads the warning first.")
    demo.run("remember", _QUEUE, "--enforce", "pause command: systemctl restart")
    for attempt in ("tries", "repeats"):
        demo.hook("pre-tool", f"The agent {attempt}: {{}}", command="sudo systemctl restart worker")


class _Demo:
    def __init__(self, folder: Path) -> None:
        self._project = folder / "shop"
        self._project.mkdir()
        git.ask(self._project, "init", "--quiet")
        self._env = {**os.environ, "HOLDTRUE_HOME": str(folder / "home"), "CLAUDE_PROJECT_DIR": str(self._project)}

    def step(self, text: str) -> None:
        say("\n", (f"# {text}", "cyan"))

    def run(self, *arguments: str) -> str:
        say((f"$ holdtrue {shlex.join(arguments)}", "bold"))
        call = [sys.executable, "-m", "holdtrue", *arguments]
        done = subprocess.run(call, cwd=self._project, env=self._env, capture_output=True, encoding="utf-8")
        say((done.stdout + done.stderr).rstrip())
        return done.stdout

    def hook(self, event: str, caption: str, command: str = "", **fields: str) -> None:
        """Send an event to the hook as Claude Code would, and show what the model is told."""
        say((caption.format(command or fields["prompt"]), "bold"))
        tool = {"tool_name": "Bash", "tool_input": {"command": command}} if command else {}
        payload = json.dumps({"session_id": "demo", "cwd": str(self._project), **tool, **fields})
        call = [sys.executable, "-m", "holdtrue.agents.hooks", "claude-code", event]
        done = subprocess.run(call, input=payload, env=self._env, capture_output=True, encoding="utf-8")
        reply = json.loads(done.stdout or "{}").get("hookSpecificOutput", {})
        say(reply.get("additionalContext") or reply.get("permissionDecisionReason") or "(The hook says nothing.)")

    def transcript(self) -> str:
        """Write the conversation as Claude Code would, and give its path from the project."""
        common = {"cwd": str(self._project), "timestamp": dates.from_epoch(time.time() - 30 * 86_400)}
        rows = (json.dumps({"type": who, "message": {"content": text}, **common}) for who, text in _CONVERSATION)
        (self._project.parent / "conversation.jsonl").write_text("\n".join(rows))
        return "../conversation.jsonl"

    def use_canned_reader(self) -> None:
        """Make the reader a command that prints the canned finding."""
        (answer := self._project.parent / "canned.json").write_text(json.dumps({"findings": [_CANNED]}))
        command = f'type "{answer}"' if os.name == "nt" else f"cat {shlex.quote(str(answer))}"
        with closing(Session.open(self._env["HOLDTRUE_HOME"])) as session:
            config_set(session, "reader.command", command)
            config_set(session, "reader.use", "command")

    def commit(self, message: str, name: str, content: str) -> bool:
        (self._project / name).write_text(content)
        git.ask(self._project, "add", name)
        options = ("-c", "user.name=Demo", "-c", "user.email=demo@example.test", "-c", "commit.gpgsign=false")
        return git.ask(self._project, *options, "commit", "--no-verify", "--message", message) is not None
