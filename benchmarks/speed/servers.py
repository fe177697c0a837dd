"""Calls to running servers through a bare JSON-RPC client, and the floors under them.

The SDK's client would add the same time to both sides, and so flatter the slower.
"""

import json
import os
import random
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.speed import stores
from holdtrue.core.inference.model import load

_REFUSED = ('{"action":"duplicate"', '{"action":"conflict"')
_CALLS_FOR_EACH_START = 100
_SETTLING_SECONDS = 3  # for the servers to finish loading, before any is timed
_HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


@contextmanager
def timed(into):
    started = time.perf_counter()
    yield
    into.append((time.perf_counter() - started) * 1000)


class Server(subprocess.Popen):
    def __init__(self, product, work):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        super().__init__(product.command, env=product.env, cwd=stores.repository(work), **pipes)
        self.product, self._asked = product, 0
        self._ask("initialize", _HELLO)
        self._send(method="notifications/initialized")
        self._ask("tools/list", {})

    def call(self, tool, **arguments):
        result = self._ask("tools/call", {"name": tool, "arguments": arguments})
        assert not result.get("isError"), result
        return result["content"][0]["text"]

    def remember(self, title, text):
        return self.call("remember", title=title, **{self.product.text_key: text}, **dict(self.product.extra))

    def megabytes(self, measure="rss"):
        return getattr(psutil.Process(self.pid).memory_full_info(), measure) / 2**20

    def _ask(self, method, params):
        self._asked += 1
        self._send(id=self._asked, method=method, params=params)
        return next(reply for reply in map(json.loads, self.stdout) if reply.get("id") == self._asked)["result"]

    def _send(self, **message):
        self.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.stdin.flush()


def measure(products, work, corpus, calls, samples):
    """The products take turns call by call, in a random order, so that they all meet the same noise."""
    for product in products * max(calls // _CALLS_FOR_EACH_START, 1):
        with ExitStack() as stack, timed(samples[product.name, "start"]):  # the clock stops before the server does
            stack.enter_context(Server(product, work)).call("recall", query=corpus.questions[-1])
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(product, work)) for product in products]
        for server in servers:
            server.call("recall", query=corpus.questions[-1])
        time.sleep(_SETTLING_SECONDS)
        chance = random.Random(0)
        for question in corpus.questions[:calls]:
            for server in chance.sample(servers, len(servers)):
                with timed(samples[server.product.name, "recall"]):
                    server.call("recall", query=question)
        for title, text in corpus.new_memories(max(calls // 2, 2)):
            for server in chance.sample(servers, len(servers)):
                with timed(times := samples[server.product.name, "remember"]):
                    reply = server.remember(title, text)
                if reply.startswith(_REFUSED):  # it is cheaper than a write that was saved, and would flatter us
                    times.pop()
        for server in servers:
            samples[server.product.name, "memory"] = [server.megabytes()]


def conversations(product, work, corpus, samples):
    """The memory of a server that is never called, and of four that have each recalled, saved and been prompted."""
    with Server(product, work) as idle:
        time.sleep(_SETTLING_SECONDS)
        samples["idle", "memory"] = [idle.megabytes()]
    with ExitStack() as stack:
        servers = [stack.enter_context(Server(product, work)) for _ in range(4)]
        memories = corpus.new_memories(100)
        for turn, (question, memory) in enumerate(zip(corpus.questions, memories, strict=False)):
            prompt = json.dumps({"session_id": str(turn % 4), "cwd": str(stores.repository(work)), "prompt": question})
            stores.run([stores.BIN / "holdtrue-hook", "claude-code", "prompt"], product.env, input=prompt)
            servers[turn % 4].call("recall", query=question)
            servers[turn % 4].remember(*memory)
        samples["four", "memory"] = [sum(server.megabytes("pss") for server in servers)]


def fsyncs(work):
    """What a durable write waits for: its journal, its new file, and that file's folder."""
    times, folder = [], os.open(work, os.O_RDONLY)
    with open(work / "journal.probe", "wb", buffering=0) as journal:
        for _ in range(200):
            with timed(times), open(work / "file.probe", "xb", buffering=0) as file:
                for target, size in ((journal, 4096), (file, 400)):
                    target.write(bytes(size))
                    os.fsync(target.fileno())
                os.fsync(folder)
            os.unlink(file.name)
    os.close(folder)
    return times


def embeddings(folder, texts):
    times, model = [], load(Path(folder), folder)
    for text in texts:
        with timed(times):
            model.embed([text])
    return times
