"""Server processes of our own on loopback, a filled database, and a client that costs little CPU."""

import http.client
import json
import re
import subprocess
import tempfile
import time
from itertools import islice
from pathlib import Path

from benchmarks.speed.stores import BIN, environment
from holdtrue.model.records import Record, new_id
from holdtrue.workspace.opened import Workspace
from tests.workspace.postgres import free_port

PRIVATE_SHARE = 0.1
_BATCH = 1_000


def filled(postgres, kept, corpus, memories, members):
    """A database restored from the backup in `kept`, which is made if it is not there, and its members' tokens."""
    backup = kept / f"workspace-{memories}-{members}.dump"
    if not backup.exists():
        _fill(seeded := postgres.new_database(), corpus, memories, members)
        backup.write_bytes(postgres.backup(seeded))
    database = postgres.restore(backup.read_bytes())
    with tempfile.TemporaryDirectory() as home, Workspace(database, home) as workspace:
        return database, [workspace.members.issue(each, token=True).token for each in workspace.members.list().members]


def _fill(database, corpus, memories, members):
    """Members take turns to save the memories, a tenth of them as private notes."""
    with tempfile.TemporaryDirectory() as home, Workspace(database, home) as workspace:
        for number in range(members):
            workspace.members.add(f"member{number}", "writer")
        texts = corpus.memories(memories)
        for member in workspace.members.list().members:
            session, share = workspace.session(member), list(islice(texts, -(-memories // members)))
            for start in range(0, len(share), _BATCH):
                with session.turn(), session.writing() as plan:
                    for number, (title, text) in enumerate(share[start : start + _BATCH], start):
                        tree = session.tree("private" if number < len(share) * PRIVATE_SHARE else "team")
                        dated = {"date_captured": plan.now, "updated_at": plan.now, "visibility": tree.visibility}
                        plan.save(tree, Record(id=new_id(), title=title, text=text, type="fact", **dated), "created")


class Process:
    """`holdtrue workspace serve`, with a home of its own and a port that it keeps over restarts."""

    def __init__(self, database, home):
        self.port, self._home, self._database = free_port(), home, database
        self.url = f"http://127.0.0.1:{self.port}"

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        """Returns the seconds until it answered, and the CPU seconds that it had used by then."""
        started = time.perf_counter()
        command = [BIN / "holdtrue", "workspace", "serve", "--port", str(self.port), "--rate-limit", "0", "--json"]
        env = environment(self._home.parent, HOLDTRUE_HOME=str(self._home), HOLDTRUE_DATABASE=self._database)
        self._process = subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
        assert b'"url"' in (said := self._process.stdout.readline()), said
        return time.perf_counter() - started, self.metric("process_cpu_seconds_total")

    def kill(self):
        self._process.kill()
        self._process.communicate()

    def metric(self, name):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        connection.request("GET", "/metrics")
        return float(re.search(rf"^{name} (\S+)", connection.getresponse().read().decode(), re.M)[1])

    @property
    def megabytes(self):
        status = Path("/proc", str(self._process.pid), "status").read_text()
        return int(re.search(r"VmRSS:\s*(\d+)", status)[1]) / 1024


class Caller:
    """One member's kept-alive connection. A call gives the tool's reply, or {"error": {"code": ...}}."""

    def __init__(self, process, token):
        self._connection = http.client.HTTPConnection("127.0.0.1", process.port, timeout=120)
        accept = "application/json, text/event-stream"
        self._headers = {"authorization": f"Bearer {token}", "accept": accept, "content-type": "application/json"}

    def __call__(self, tool, **arguments):
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        try:
            self._connection.request("POST", "/mcp", json.dumps(call).encode(), self._headers)
            answer = json.loads(self._connection.getresponse().read())
        except (OSError, http.client.HTTPException):
            self.close()
            return {"error": {"code": "no answer"}}
        return answer["error"]["data"] if "error" in answer else json.loads(answer["result"]["content"][0]["text"])

    def close(self):
        self._connection.close()
