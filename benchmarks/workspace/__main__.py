import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.speed import stores
from benchmarks.workspace import faults, speed
from benchmarks.workspace.cluster import Process, filled
from tests.workspace.postgres import Postgres

say = partial(print, flush=True)


def measure(options, work, stack):
    corpus, kept = stores.Corpus(options.data), (options.keep or work).resolve()
    kept.mkdir(parents=True, exist_ok=True)
    postgres = stack.enter_context(Postgres())
    database, tokens = filled(postgres, kept, corpus, options.memories, options.members)
    laptop = speed.laptop(kept, corpus, options.memories)
    say(f"{options.memories:,} memories, {options.members} members")
    processes = [Process(database, work / name) for name in ("one", "two")]
    with ThreadPoolExecutor() as pool:
        for times in pool.map(stack.enter_context, processes):
            say("ready from an empty disk, both at once: {:.1f} s ({:.1f} s of CPU)".format(*times))
    processes[0].kill()
    say("ready again with its cache: {:.1f} s ({:.1f} s of CPU)".format(*processes[0].start()))
    say(f"load average: {os.getloadavg()[0]:.1f}")
    for line in speed.against_stdio(laptop, processes, tokens[0], corpus, options.calls):
        say(line)
    for writes in (0, 0.1, 1):
        say(speed.crowd(processes, tokens, corpus, options.clients, options.seconds, writes))
    say(f"load average: {os.getloadavg()[0]:.1f}")
    say(faults.same_title(processes, tokens, 50))
    say(faults.under_load(postgres, processes, tokens, options.rounds))
    say(speed.idle_members(processes[0], database, work / "one", options.idle))


def main():
    parser = argparse.ArgumentParser(description="Measure a workspace, and try to break it. Linux only.")
    parser.add_argument("--data", type=Path, required=True, help="a folder that holds locomo/")
    parser.add_argument("--keep", type=Path, help="a folder for the seeded stores, so that the next run has them")
    for name, default, help in (
        ("memories", 100_000, "in the workspace, and in the store that is served over stdio"),
        ("members", 50, "at least 8"),
        ("calls", 400, "recalls to compare with stdio, and half as many writes"),
        ("clients", 32, "at once"),
        ("seconds", 15, "for each mix of calls from those clients"),
        ("rounds", 3, "of killing each process and then PostgreSQL"),
        ("idle", 1_000, "members who make one call"),
    ):
        parser.add_argument(f"--{name}", type=int, default=default, help=f"{help} (default {default:,})")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as work, ExitStack() as stack:
        os.environ.update(HOME=work, HOLDTRUE_HOME=f"{work}/unused")
        measure(options, Path(work), stack)


main()
