"""Runs one client against the scripted model, in namespaces where only loopback exists.

`run` starts this file as the first process of those namespaces. Every orphan becomes its child, so it can tell
what the client left behind, and nothing outlives it.
"""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from tests.e2e.model import Model

UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
# Hidden, where they exist.
MACHINE_SETTINGS = ("/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/github-copilot", "/etc/opencode")
CLIENT_SECONDS = 240
ORPHAN_SECONDS = 60
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def run(command, environment, folder, steps, server=None, answer="Done."):
    """What the client printed, its exit `status`, the model's `requests`, and our processes still `running`.

    `server` is a command that runs beside the client, and prints a line once it is ready.
    """
    job = json.dumps([command, environment, str(folder), steps, server, answer])
    root = Path(__file__).parents[2]
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-m", "tests.e2e.sandbox"], input=job, cwd=root, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def inside(command, environment, folder, steps, server, answer):
    assert os.getpid() == 1, "only `run` may start this"
    with socket.socket() as control:
        fcntl.ioctl(control, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    for settings in filter(os.path.isdir, MACHINE_SETTINGS):
        subprocess.run(["mount", "-t", "tmpfs", "none", settings], check=True)
    model = Model(steps, answer)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    with serving(server, environment) if server else nullcontext():
        done = subprocess.run(
            command, env=environment, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=CLIENT_SECONDS
        )
    deadline = time.monotonic() + ORPHAN_SECONDS
    while ours() and time.monotonic() < deadline:
        time.sleep(0.1)
    output = (done.stdout + done.stderr).decode(errors="replace")
    asked = {"requests": model.requests, "without_tools": model.without_tools}
    return {"status": done.returncode, "output": output, "running": ours(), **asked}


@contextmanager
def serving(command, environment):
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline(), "the server did not start"
            yield
        finally:
            server.terminate()


def ours():
    found = []
    for path in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            words = path.read_text().split("\0")
            found += [words] if any(Path(word).name.startswith("holdtrue") for word in words[:6]) else []
    return found


if __name__ == "__main__":
    print(json.dumps(inside(*json.load(sys.stdin))))
