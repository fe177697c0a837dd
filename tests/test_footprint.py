"""Everyday use, with a model loaded, as the kernel sees it: no connection, and no file outside the home and project.

Python's audit hooks would miss what a native library does, so the commands run under strace.
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from holdtrue.core.inference import files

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
    written = {path for path in written_paths(trace) if "__pycache__" not in path.parts and path.parent != Path("/dev")}
    assert any(path.is_relative_to(home) for path in written)
    assert [path for path in written if not (path.is_relative_to(home) or path.is_relative_to(repo))] == []
    assert list((tmp_path / "user").iterdir()) == []


def test_a_public_model_is_fetched_at_its_pinned_revision_without_the_token(cli, home, tmp_path, model_folder):
    name, requests = "Xenova/all-MiniLM-L6-v2", []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            requests.append(f"{self.path} {self.headers}")
            file = model_folder / self.path.partition(f"{name}/resolve/{files.REVISIONS[name]}/")[2]
            self.send_response(200 if file.is_file() else 404)
            self.send_header("X-Repo-Commit", files.REVISIONS[name])
            self.send_header("ETag", hashlib.sha1(file.name.encode()).hexdigest())
            self.send_header("Content-Length", str(file.stat().st_size if file.is_file() else 0))
            self.end_headers()
            return file

        def do_GET(self):
            if (file := self.do_HEAD()).is_file():
                self.wfile.write(file.read_bytes())

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        env = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_TOKEN": "hf_mine", "CLAUDECODE": "1"}
        done = cli("semantic", "setup", "--model", name, env=env)
        hub.shutdown()
    assert done.returncode == 0, done.stderr
    assert [request for request in requests if "hf_mine" in request or "agent/" in request] == []
    assert (len(list((home / "models").iterdir())), list((tmp_path / "user").iterdir())) == (1, [])
