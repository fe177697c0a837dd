"""One client over HTTP against one over stdio, many clients at once, and idle members."""

import asyncio
import json
import random
import statistics
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack

import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp.client.streamable_http import streamable_http_client

from benchmarks.speed.stores import BIN, environment, run
from benchmarks.workspace.cluster import Caller
from holdtrue.workspace.opened import Workspace

SAVED = '{"action":"created"'


def percentile(samples, share):
    return sorted(samples)[min(int(len(samples) * share), len(samples) - 1)]


def spread(samples):
    return f"{statistics.median(samples):.1f} ms (p95 {percentile(samples, 0.95):.1f})"


def laptop(kept, corpus, memories):
    """A store with the workspace's memories. It is served outside any checkout, since a workspace has none."""
    home, source = kept / f"holdtrue-{memories}", kept / f"{memories}.jsonl"
    env = environment(kept, HOLDTRUE_HOME=str(home))
    if not home.exists():
        source.write_text("\n".join(json.dumps({"title": t, "text": text}) for t, text in corpus.memories(memories)))
        run([BIN / "holdtrue", "import", source], env, cwd="/")
    return StdioServerParameters(command=str(BIN / "holdtrue"), args=["mcp"], env=env, cwd="/")


def against_stdio(laptop, processes, token, corpus, calls):
    """The SDK's client for both, in a random order. Over HTTP it alternates between the processes."""
    samples = asyncio.run(_take_turns(laptop, processes, token, corpus, calls))
    for tool, target in (("recall", 2), ("remember", 3)):
        stdio, http = samples["stdio", tool], samples["http", tool]
        ratio = statistics.median(http) / statistics.median(stdio)
        yield f"{tool}: HTTP {spread(http)}, stdio {spread(stdio)}, ratio {ratio:.2f} (target {target})"


async def _take_turns(laptop, processes, token, corpus, calls):
    samples, chance = defaultdict(list), random.Random(0)
    async with AsyncExitStack() as stack:
        stdio = await stack.enter_async_context(Client(stdio_client(laptop)))
        headers = {"authorization": f"Bearer {token}"}
        http = await stack.enter_async_context(httpx2.AsyncClient(headers=headers, timeout=120))
        transports = [streamable_http_client(f"{process.url}/mcp", http_client=http) for process in processes]
        remote = [await stack.enter_async_context(Client(transport)) for transport in transports]
        work = [("recall", {"query": question}) for question in corpus.questions[:calls]]
        unsaved = corpus.memories(calls // 2, seed=int(time.time()))  # a store that was kept has the last run's
        work += [("remember", {"title": title, "text": text}) for title, text in unsaved]
        for number, (tool, arguments) in enumerate(work):
            for way, client in chance.sample([("stdio", stdio), ("http", remote[number % 2])], 2):
                started = time.perf_counter()
                result = await client.call_tool(tool, arguments)
                elapsed = (time.perf_counter() - started) * 1000
                assert not result.is_error, result.content
                if tool == "recall" or result.content[0].text.startswith(SAVED):  # a refused write is cheaper
                    samples[way, tool].append(elapsed)
    return samples


def crowd(processes, tokens, corpus, clients, seconds, writes):
    """Clients that send the next call as soon as the last is answered. `writes` is the share that are writes."""
    deadline, cpu = time.monotonic() + seconds, -sum(p.metric("process_cpu_seconds_total") for p in processes)

    def client(number):
        call, chance = Caller(processes[number % 2], tokens[number % len(tokens)]), random.Random(number)
        texts, took = corpus.memories(10**6, seed=f"{writes}-{number}"), []
        while time.monotonic() < deadline:
            started = time.perf_counter()
            if chance.random() < writes:
                reply = call("remember", **dict(zip(("title", "text"), next(texts), strict=True)), force=True)
            else:
                reply = call("recall", query=chance.choice(corpus.questions))
            assert "error" not in reply, reply
            took.append((time.perf_counter() - started) * 1000)
        return took

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        took = [ms for each in pool.map(client, range(clients)) for ms in each]
    rate = len(took) / (time.perf_counter() - started)
    cpu += sum(process.metric("process_cpu_seconds_total") for process in processes)
    times = f"median {statistics.median(took):.0f} ms, p99 {percentile(took, 0.99):.0f} ms"
    return (
        f"{clients} clients, {writes:.0%} writes: {rate:.0f} calls/s, {times}, {1000 * cpu / len(took):.1f} ms CPU each"
    )


def idle_members(process, database, home, count):
    """Each new member makes one call and falls silent. The same call as often from one member is the control."""
    with Workspace(database, home) as workspace:
        added = (workspace.members.add(f"idle{number}", "reader") for number in range(count))
        tokens = [workspace.members.issue(member, token=True).token for member in added]
    sizes = [process.megabytes]
    for callers in ([tokens[0]] * count, tokens):
        for token in callers:
            call = Caller(process, token)
            assert "error" not in call("recall", query="where did they go camping?")
            call.close()
        sizes.append(process.megabytes)
    before, control, after = (f"{size:.1f} MB" for size in sizes)
    return f"memory: {before}; {control} after {count:,} calls by one member; {after} after one each by {count:,}"
