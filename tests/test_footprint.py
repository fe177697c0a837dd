"""Everyday use, with a model loaded, as the kernel sees it: no connection, and no file outside the home and the project.

Python's audit hooks would miss what a native library does, so the commands run under strace.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHANGING_CALLS = "mkdir,mkdirat,rename,renameat,renameat2,link,linkat,symlink,symlinkat,unlink,unlinkat,creat,mknodat"
EVERYDAY = """
holdtrue init
holdtrue remember "The server listens on 8080, see README.md" --title Port --when "command: make serve"
holdtrue remember "Never deploy by hand" --enforce "deny command: make deploy"
holdtrue lines add "The bucket is acme-stg"
holdtrue import AGENTS.md
holdtrue ingest README.md
holdtrue recall "which port"
holdtrue status > status.txt
holdtrue review inbox
holdtrue stale
holdtrue consolidate
holdtrue compile
holdtrue backup
holdtrue purge Port
holdtrue mcp < calls.jsonl > answers.jsonl
for event in session-start prompt pre-tool post-tool session-end; do
    holdtrue-hook claude-code $event < event.json
done
"""


def mcp_calls():
    client = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": client},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "remember", "arguments": {"text": "Logs go to Loki"}}},
        {"id": 3, "method": "tools/call", "params": {"name": "recall", "arguments": {"query": "logging"}}},
    ]
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)


def written_paths(trace):
    """Each path that a traced call would make, change or remove. strace gives the folder that it is relative to."""
    for line in trace:
        call = line.partition("(")[0].split()[-1]
        if call in CHANGING_CALLS.split(",") or re.search(r"O_WRONLY|O_RDWR|O_CREAT", line):
            for folder, path in re.findall(r'(?:<([^>]*)>, )?"([^"]*)"', line):
                if folder or os.path.isabs(path):  # the rest are git's, inside the project
                    yield Path(os.path.normpath(os.path.join(folder, path)))


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
def test_everyday_use_makes_no_connection_and_writes_only_to_the_home_and_the_project(
    repo, semantic, home, tmp_path, transcript
):
    (repo / "AGENTS.md").write_text("- Always run the linter.\n")
    (repo / "calls.jsonl").write_text(mcp_calls())
    event = {"session_id": "a", "cwd": str(repo), "prompt": "Fix the logs", "tool_name": "Bash"}
    event |= {"tool_input": {"command": "make"}, "transcript_path": str(transcript("From now on use tabs."))}
    (repo / "event.json").write_text(json.dumps(event))
    user = {name: value for name, value in os.environ.items() if name.startswith(("HOME", "HOLDTRUE_HOME", "GIT_"))}
    user["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    calls = f"--trace=socket,connect,open,openat,{CHANGING_CALLS}"
    strace = ["strace", "-f", "-y", "-qq", "--seccomp-bpf", "--signal=none", calls, "-o", tmp_path / "trace"]
    subprocess.run([*strace, "sh", "-ec", EVERYDAY], env=user, stdin=subprocess.DEVNULL, check=True)

    assert re.search(r"semantic +on", (repo / "status.txt").read_text())
    assert "Loki" in (repo / "answers.jsonl").read_text().splitlines()[-1]
    trace = (tmp_path / "trace").read_text().splitlines()
    assert [line for line in trace if "AF_INET" in line] == []
    written = {path for path in written_paths(trace) if "__pycache__" not in path.parts and path.parts[1] != "dev"}
    assert any(path.is_relative_to(home) for path in written)
    assert [path for path in written if not (path.is_relative_to(home) or path.is_relative_to(repo))] == []
    assert list((tmp_path / "user").iterdir()) == []
