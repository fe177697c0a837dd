"""The real hook command, beside a real `holdtrue mcp`."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.inside import Inside
from benchmarks.reminders import sets
from holdtrue.agents.hooks import channel

_BIN = Path(sys.executable).parent
_PATIENCE_SECONDS = 60


@contextmanager
def serving(memories: list[dict], model: str | None, work: Path) -> Iterator[Inside]:
    """A store of these memories. With a model, its server runs meanwhile."""
    with sets.opened(memories, model, work) as store:
        if not model:
            yield store
            return
        with beside_a_server(store):
            yield store


@contextmanager
def beside_a_server(store: Inside) -> Iterator[None]:
    with subprocess.Popen([_BIN / "holdtrue", "mcp"], env=_environment(store), stdin=subprocess.PIPE):
        _wait_for_the_model(store)
        yield


def shown(store: Inside, conversation: str, event: str, payload: dict) -> list[str]:
    """The ids that one call of Claude Code's hook shows."""
    return re.findall(r"(?m)^- .*? \[(\w+)\](?: \(.*\))?$", context(store, conversation, event, payload))


def context(store: Inside, conversation: str, event: str, payload: dict) -> str:
    sent = json.dumps({**payload, "session_id": conversation, "cwd": str(store.project.root)})
    call = [_BIN / "holdtrue-hook", "claude-code", event]
    reply = subprocess.run(call, input=sent, env=_environment(store), capture_output=True, text=True, check=True)
    return json.loads(reply.stdout or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def _environment(store: Inside) -> dict[str, str]:
    homes = {"HOME": str(store.home.parent), "HOLDTRUE_HOME": str(store.home)}
    return {"PATH": os.environ["PATH"], "HOLDTRUE_DEBUG": "1", **homes}


def _wait_for_the_model(store: Inside) -> None:
    request = {
        "moments": [{"kind": "prompt", "text": "hello"}],
        "folder": str(store.project.root),
        "conversation": "warm-up",
        "instructions": {"paths": [], "follows_includes": False},
        "semantic": True,
    }
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not channel.ask(str(store.home), request):
        assert time.monotonic() < deadline, "The server does not answer."
        time.sleep(0.5)
