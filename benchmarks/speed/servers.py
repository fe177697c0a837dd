"""Calls to running servers through the MCP SDK's client, and the floors under them."""

import os
import random
import re
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.speed import stores
from holdtrue.core.inference.model import load

_REFUSED = ('{"action":"duplicate"', '{"action":"conflict"')
_CALLS_FOR_EACH_START = 100
_SETTLING_SECONDS = 3  # for the servers to finish loading, before any is timed


@contextmanager
def timed(into):
    started = time.perf_counter()
    yield
    into.append((time.perf_counter() - started) * 1000)


async def measure(products, work, corpus, calls, samples):
    """The products take turns call by call, in a random order, so that they all meet the same noise."""
    for product in products * (calls // _CALLS_FOR_EACH_START):
        async with _server(product, work, corpus.questions[-1], samples):
            pass
    async with AsyncExitStack() as stack:
        turns = [
            (await stack.enter_async_context(_server(p, work, corpus.questions[-1], samples)), p) for p in products
        ]
        time.sleep(_SETTLING_SECONDS)
        chance = random.Random(0)
        for question in corpus.questions[:calls]:
            for client, product in chance.sample(turns, len(turns)):
                await _call(client, "recall", {"query": question}, samples[product.name, "recall"])
        for title, text in corpus.memories(max(calls // 2, 2), seed=time.time_ns()):
            for client, product in chance.sample(turns, len(turns)):
                arguments = {"title": title, product.text_key: text, **dict(product.extra)}
                await _call(client, "remember", arguments, samples[product.name, "remember"])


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


def embeddings(folder, questions):
    times, model = [], load(Path(folder), folder)
    for question in questions:
        with timed(times):
            model.embed([question])
    return times


@asynccontextmanager
async def _server(product, work, question, samples):
    """A running server, whose time to its first answer and peak memory are noted."""
    pid = work / f"{product.name}.pid"
    script = ["-c", 'echo $$ > "$0"; exec "$@"', str(pid), *product.command]
    parameters = StdioServerParameters(command="sh", args=script, env=product.env, cwd=stores.repository(work))
    async with AsyncExitStack() as stack:
        with timed(samples[product.name, "start"]), open(os.devnull, "w") as quiet:
            client = await stack.enter_async_context(Client(stdio_client(parameters, errlog=quiet)))
            await client.call_tool("recall", {"query": question})
        yield client
        status = Path("/proc", pid.read_text().strip(), "status").read_text()
        samples[product.name, "memory"] = [int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024]


async def _call(client, tool, arguments, times):
    with timed(times):
        result = await client.call_tool(tool, arguments)
    assert not result.is_error, result.content
    if result.content[0].text.startswith(_REFUSED):  # it is cheaper than a write that was saved, and would flatter us
        times.pop()
