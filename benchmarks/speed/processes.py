"""Whole processes, beside the bare interpreter: the hooks, and the command line."""

import json
import subprocess
import sys
import time
import uuid
from pathlib import Path

from benchmarks.speed import stores
from benchmarks.speed.servers import timed
from benchmarks.speed.stores import BIN, run

_WARM_UP_SECONDS = 3
_COMMANDS = ("cd src && pytest -q | tail -5", "git status", "npm run build", "ls -la src", "git add -A", "make lint")


def _shell(command, **more):
    return {"tool_name": "Bash", "tool_input": {"command": command}, **more}


def _hooks(turn):
    """By label: whether a server runs, the event, its payload, and whether a reminder is due. No text comes twice."""
    ordinary = _shell(_COMMANDS[turn % len(_COMMANDS)])
    prompt = {"prompt": f"The search endpoint needs rate limiting, at {turn + 5} calls a minute for each address"}
    error = f"Exit code 1\nFATAL: sorry, too many clients already (worker gw{turn})"
    failure = _shell("pytest -n auto", hook_event_name="PostToolUseFailure", error=error)
    restart = _shell(f"sudo systemctl restart worker worker-{turn}")
    return {
        "`pre-tool` with nothing to say": (True, "pre-tool", ordinary, False),
        "a reminder before a command": (True, "pre-tool", restart, True),
        "a reminder at a prompt": (True, "prompt", prompt, True),
        "a reminder after a failure": (True, "post-tool", failure, True),
        "with no server, `pre-tool` with nothing to say": (False, "pre-tool", ordinary, False),
        "with no server, a reminder at a prompt": (False, "prompt", prompt, True),
        "`session-start`": (True, "session-start", {"source": "startup"}, True),
        "with no server, `session-start`": (False, "session-start", {"source": "startup"}, True),
    }


COLD = "cold `holdtrue recall`, by words"
LABELS = [*_hooks(0), COLD]


def measure(alone, warm, questions, samples):
    """`warm` is the store that has a server running."""
    folder = stores.repository(Path(alone.env["HOME"]))
    with subprocess.Popen(warm.command, env=warm.env, cwd=folder, stdin=subprocess.PIPE) as server:
        for _ in range(2):  # it listens after the first pause, and loads the model during the second
            run([BIN / "holdtrue-hook", "claude-code", "session-start"], warm.env, cwd=folder, input="{}")
            time.sleep(_WARM_UP_SECONDS)
        _turns(questions, folder, warm.env, samples, with_server=True)
        server.stdin.close()
    _turns(questions, folder, alone.env, samples, with_server=False)


def _turns(questions, folder, env, samples, *, with_server):
    for turn, question in enumerate(questions):
        with timed(samples["interpreter", "process"]):
            run([sys.executable, "-c", "import json"], env, cwd=folder)
        for label, (needs_server, event, payload, is_due) in _hooks(turn).items():
            if needs_server == with_server:
                sent = json.dumps({"session_id": uuid.uuid4().hex, "cwd": str(folder), **payload})
                with timed(samples[label, "process"]):
                    reply = run([BIN / "holdtrue-hook", "claude-code", event], env, cwd=folder, input=sent).stdout
                assert bool(reply) == is_due, (label, payload, reply)
        if not with_server:
            with timed(samples[COLD, "process"]):
                run([BIN / "holdtrue", "recall", question], env, cwd=folder)
