import gc
import io
import json
import os
import sys

import pytest

from holdtrue.guard import failures
from holdtrue.hooks.main import main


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
        return reply["hookSpecificOutput"]["permissionDecision"] if reply else None

    return run
