import argparse
import asyncio
import json
import os
import random
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client

from benchmarks.speed import stores
from benchmarks.speed.stores import BIN, run

OURS, SEMANTIC, LARGE = "holdtrue-10000", "holdtrue-10000-semantic", "holdtrue-100000"
FLOOR = ("floor", "process")
# Each row: its label, what is measured, what that is compared with, and the ratio aimed at.
ROWS = [
    ("recall over MCP, lexical", (OURS, "recall"), ("tether", "recall"), 0.8),
    ("recall over MCP, semantic", (SEMANTIC, "recall"), ("tether", "recall"), 1.5),
    ("remember over MCP", (OURS, "remember"), ("tether", "remember"), 5),
    ("`pre-tool` hook", ("pre-tool", "process"), FLOOR, 1.8),
    ("`post-tool` hook", ("post-tool", "process"), FLOOR, 1.8),
    ("`prompt` hook", ("prompt", "process"), FLOOR, 3),
    ("`session-start` hook", ("session-start", "process"), FLOOR, 8),
    ("cold `holdtrue recall`", ("cold", "process"), FLOOR, 8),
    ("server start to first answer", (OURS, "start"), ("tether", "start"), 1.1),
    ("server's peak memory", (OURS, "memory"), ("tether", "memory"), 1.5),
    ("recall at 100,000", (LARGE, "recall"), (OURS, "recall"), 4),
    ("remember at 100,000", (LARGE, "remember"), (OURS, "remember"), 2),
]
samples = defaultdict(list)


@asynccontextmanager
async def server(product, work, question):
    """A running server, whose time to its first answer and peak memory are noted."""
    pid = work / f"{product.name}.pid"
    script = ["-c", 'echo $$ > "$0"; exec "$@"', str(pid), *product.command]
    parameters = StdioServerParameters(command="sh", args=script, env=product.env, cwd=work)
    with open(os.devnull, "w") as quiet:
        started = time.perf_counter()
        async with Client(stdio_client(parameters, errlog=quiet)) as client:
            await client.call_tool("recall", {"query": question})
            samples[product.name, "start"].append((time.perf_counter() - started) * 1000)
            yield client
            status = Path("/proc", pid.read_text().strip(), "status").read_text()
            samples[product.name, "memory"] = [int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024]


async def timed(client, product, tool, arguments):
    started = time.perf_counter()
    result = await client.call_tool(tool, arguments)
    elapsed = (time.perf_counter() - started) * 1000
    assert not result.is_error, result.content
    # A write that a gate refused is cheaper than one that was saved, and would flatter us.
    if not result.content[0].text.startswith(('{"action":"duplicate"', '{"action":"conflict"')):
        samples[product.name, tool].append(elapsed)


async def measure_servers(products, work, corpus, calls, starts):
    """The products take turns, in a random order, so that they all meet the same noise."""
    for _ in range(starts - 1):
        for product in products:
            async with server(product, work, corpus.questions[-1]):
                pass
    async with AsyncExitStack() as stack:
        clients = [await stack.enter_async_context(server(p, work, corpus.questions[-1])) for p in products]
        turns, chance = list(zip(clients, products, strict=True)), random.Random(0)
        for question in corpus.questions[:calls]:
            for client, product in chance.sample(turns, len(turns)):
                await timed(client, product, "recall", {"query": question})
        for title, text in corpus.memories(max(calls // 2, 2), seed=time.time_ns()):
            for client, product in chance.sample(turns, len(turns)):
                await timed(
                    client, product, "remember", {"title": title, product.text_key: text, **dict(product.extra)}
                )


def measure_processes(product, work, corpus, calls):
    """Hooks and the command line, in a repository that has rules."""
    project = work / "project"
    project.mkdir(exist_ok=True)
    run(["git", "init", "-q"], product.env, cwd=project)
    rules = ["--enforce", "deny command: git push --force", "--enforce", "ask write: migrations/**"]
    run([BIN / "holdtrue", "remember", "Never force-push", "--title", "Pushing", *rules], product.env, cwd=project)
    for question in corpus.questions[:calls]:
        payloads = {
            "pre-tool": {"tool_name": "Bash", "tool_input": {"command": "cd src && pytest -q | tail -5"}},
            "post-tool": {"tool_name": "Read", "tool_input": {"file_path": str(project / "app.py")}},
            "prompt": {"prompt": question},
            "session-start": {"source": "startup"},
        }
        commands = {"floor": [sys.executable, "-c", "import json"], "cold": [BIN / "holdtrue", "recall", question]}
        commands |= {event: [BIN / "holdtrue-hook", "claude-code", event] for event in payloads}
        for name, command in commands.items():
            payload = json.dumps({"session_id": "speed", "cwd": str(project), **payloads.get(name, {})})
            started = time.perf_counter()
            run(command, product.env, cwd=project, input=payload)
            samples[name, "process"].append((time.perf_counter() - started) * 1000)


def figure(key):
    values = sorted(samples[key])
    if key[1] == "memory":
        return f"{values[0]:.0f} MB"
    return f"{statistics.median(values):,.1f} ms ({values[int(len(values) * 0.95)]:,.1f})"


def report():
    print("| median (p95) | Holdtrue | compared with | ratio | target |\n|---|---|---|---|---|")
    for label, ours, theirs, target in ROWS:
        if samples[ours] and samples[theirs]:
            ratio = statistics.median(samples[ours]) / statistics.median(samples[theirs])
            name = "at 10,000" if theirs[0] == OURS else theirs[0]
            print(f"| {label} | {figure(ours)} | {name}: {figure(theirs)} | {ratio:.2f} | {target} |")
    for measure in ("recall", "remember", "start", "memory"):
        if samples["link", measure]:
            print(f"Link, {measure}: {figure(('link', measure))}")


def main():
    parser = argparse.ArgumentParser(description="Measure Holdtrue beside tether and Link.")
    parser.add_argument("--data", type=Path, required=True, help="the folder that holds locomo/")
    parser.add_argument("--work", type=Path, help="keep the peers and stores here, to use them again")
    parser.add_argument("--calls", type=int, default=400)
    parser.add_argument("--skip", nargs="*", default=[], choices=["semantic", "large", "link", "processes"])
    options = parser.parse_args()
    corpus = stores.Corpus(options.data)
    with tempfile.TemporaryDirectory() as temporary:
        work = (options.work or Path(temporary)).resolve()
        work.mkdir(exist_ok=True)
        products = [stores.holdtrue(work, corpus, 10_000), stores.tether(work, corpus, 10_000)]
        if "semantic" not in options.skip:
            products.append(stores.holdtrue(work, corpus, 10_000, semantic=True))
        if "large" not in options.skip:
            products.append(stores.holdtrue(work, corpus, 100_000))
        asyncio.run(measure_servers(products, work, corpus, options.calls, starts=max(options.calls // 50, 1)))
        if "processes" not in options.skip:
            measure_processes(products[0], work, corpus, options.calls // 10)
        if "link" not in options.skip:
            asyncio.run(measure_servers([stores.link(work, corpus, 10_000)], work, corpus, calls=3, starts=1))
    report()


main()
