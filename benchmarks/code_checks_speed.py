"""How long the code checks of one recall take on a history of 50,000 commits.

python -m benchmarks.code_checks_speed
"""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import holdtrue
from benchmarks.inside import Inside
from holdtrue.checks.marking import marks

MODULES = 300
# What each memory must come to once the work is done. The oldest losses are at the far end of history.
MEMORIES = {
    "job_7 in app/p7/m7.py returns its limit": "verified",
    "Bundle with `npm run build`": "verified",
    "Totals come from app/recent.py": "stale_paths",
    "Rates come from app/ancient.py": "stale_paths",
    "Call `ancient_total` before an export": "stale_paths",
    "app/p8/m8.py is slow, and so is `never_defined`": "verified",
}
VALUES = {"We run three replicas": "changed", "The request timeout is 30s": "verified"}
PROSE = "The 12 of us meet on Tuesday mornings"

IN_A_FRESH_PROCESS = """
import json, sys, time
from holdtrue.checks.marking import marks
from holdtrue.core.lookup import find
from holdtrue.core.session import Session
session = Session.open().at(None)
entries = [find(session, id) for id in sys.argv[1:]]
started = time.perf_counter()
found = marks(session, entries)
elapsed = (time.perf_counter() - started) * 1000
verdicts = {id: key for id, mark in found.items() for key in mark.to_json() if key != "unfinished"}
print(json.dumps([elapsed, verdicts]))
"""


def module(number: int, version: int) -> dict[str, str | None]:
    text = f"import os\n\n\ndef job_{number}(task):\n    limit = {version}\n    return min(task, limit)\n"
    return {f"app/p{number % 20}/m{number}.py": text}


def history(commits: int) -> Iterator[dict[str, str | None]]:
    """The files that each commit writes, or with None deletes."""
    yield {
        **{path: text for number in range(MODULES) for path, text in module(number, 0).items()},
        "package.json": '{"scripts": {"build": "tsc"}}',
        "app.yaml": "replicas: 3\nrequest_timeout: 30s\n",
        "app/recent.py": "TOTAL = 1\n",
        "app/ancient.py": "def ancient_total(): ...\n",
    }
    yield {"app/ancient.py": None}
    recent = {"app/recent.py": None, "app.yaml": "replicas: 12\nrequest_timeout: 30s\n"}
    for version in range(2, commits):
        yield recent if version == commits - 10 else module(version % MODULES, version)


def build(root: Path, commits: int) -> None:
    stream = []
    for number, files in enumerate(history(commits)):
        stream.append(f"commit refs/heads/main\ncommitter B <b@example.test> {10**9 + number * 60} +0000\ndata 0\n")
        for path, text in files.items():
            stream.append(f"D {path}\n" if text is None else f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
    subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
    subprocess.run(["git", "fast-import", "--quiet"], input="".join(stream).encode(), cwd=root, check=True)
    subprocess.run(["git", "reset", "-q", "--hard"], cwd=root, check=True)


def fresh(*ids: str) -> tuple[float, dict[str, str]]:
    done = subprocess.run([sys.executable, "-c", IN_A_FRESH_PROCESS, *ids], stdout=subprocess.PIPE, check=True)
    milliseconds, verdicts = json.loads(done.stdout)
    return milliseconds, verdicts


def report(label: str, times: list[float]) -> None:
    print(f"| {label} | {len(times)} | {statistics.median(times):.2f} | {max(times):.2f} |")


def until_settled(expected: dict[str, str]) -> tuple[list[float], dict[str, int]]:
    """The time of each recall until all is marked, and which recall marked each memory."""
    times: list[float] = []
    settled: dict[str, int] = {}
    while len(settled) < len(expected):
        milliseconds, verdicts = fresh(*expected)
        times.append(milliseconds)
        if not verdicts.items() <= expected.items() or len(times) > 1_000:
            raise SystemExit(f"Wrong or unfinished after {len(times)} recalls: {verdicts}")
        settled = {**dict.fromkeys(verdicts, len(times)), **settled}
    return times, settled


def measure(store: Inside, memories: dict[str, str]) -> None:
    ids = {text: store.remember(text, type="fact", force=True).id for text in (*memories, PROSE)}
    expected = {ids[text]: verdict for text, verdict in memories.items()}
    print("| checks of one recall | recalls | median ms | slowest ms |\n|---|---|---|---|")
    times, settled = until_settled(expected)
    report("cold, each in a fresh process, until all is marked", times)
    report("cached, in a fresh process", [fresh(*expected)[0] for _ in range(9)])
    entries, times = [store.require(id) for id in expected], []
    for _ in range(200):
        started = time.perf_counter()
        marks(store, entries)
        times.append((time.perf_counter() - started) * 1000)
    report("cached, in a running server", times)
    store.stale()
    report("prose with a figure, in a fresh process", [fresh(ids[PROSE])[0] for _ in range(9)])
    identity = ("-c", "user.name=B", "-c", "user.email=b@example.test")
    subprocess.run(["git", *identity, "commit", "-qm", "Next", "--allow-empty"], check=True)
    report("after a new commit, until all is marked", until_settled(expected)[0])
    print()
    for text, verdict in memories.items():
        print(f"{verdict} from recall {settled[ids[text]]}: {text}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=50_000)
    parser.add_argument("--values", action="store_true", help="add two memories that state a value")
    options = parser.parse_args()
    compileall.compile_dir(Path(holdtrue.__file__).parent, quiet=1)  # as an installer does
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOME=folder, HOLDTRUE_HOME=f"{folder}/home", CLAUDE_PROJECT_DIR=f"{folder}/repo")
        os.environ.pop("HOLDTRUE_CHECKS_MS", None)
        build(Path(folder, "repo"), options.commits)
        os.chdir(Path(folder, "repo"))
        with Inside() as store:
            measure(store, MEMORIES | VALUES if options.values else MEMORIES)
        os.chdir(Path(folder).parent)


if __name__ == "__main__":
    main()
