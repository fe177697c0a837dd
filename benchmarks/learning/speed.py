"""The time and memory that `learn` takes on a gigabyte of transcripts: python -m benchmarks.learning.speed

The transcripts are made up, in Claude Code's format. Their turns come from the capture benchmark and the scripted
conversations, with words changed so that few repeat. One has a tool result of 50 MB, and each ends in a torn line.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.capture import DATA
from benchmarks.learning import quality, written

SOURCE_LINE = '    total = sum(line.amount for line in invoice.lines if line.kind != "discount")  # in cents\n'
LOG_LINE = "tests/test_invoice.py::test_total_with_discount PASSED                                   [ 42%]\n"


def steps(chance: random.Random, turns: list[str], scripted: list[list[dict]]) -> Iterator[dict]:
    """One conversation: a script, then turns that each take eight tool calls, one in eight of which fails."""
    yield from chance.choice(scripted)
    for _ in range(chance.randint(2, 20)):
        words = chance.choice(turns).split(" ")
        words[chance.randrange(len(words))] = "".join(chance.choices("abcdefghijklmnop", k=6))
        yield {"user": " ".join(words)}
        for _ in range(3):
            yield {"run": f"cat src/file{chance.randrange(500)}.py", "output": SOURCE_LINE * chance.randint(1, 100)}
            yield {"edit": f"src/file{chance.randrange(500)}.py"}
        yield {"run": "pytest -v", "exit": 1, "output": LOG_LINE * chance.randint(1, 100) + "AssertionError: 1 != 2"}
        yield {"run": "pytest -v 2>&1 | tail -40", "output": LOG_LINE * 40}
        yield {"answer": " ".join(chance.choices(turns, k=6))}


def make(folder: Path, project: Path, megabytes: int) -> int:
    chance = random.Random(1)
    turns = [turn["text"] for turn in quality.lines(DATA / "capture-development.jsonl")]
    scripted = [script["steps"] for name in quality.DEVELOPMENT for script in quality.scripts_of(name)]
    huge = {"run": "make logs", "exit": 1, "output": LOG_LINE * (50_000_000 // len(LOG_LINE))}
    size, count = written.write(folder / "huge.jsonl", [huge], project).stat().st_size, 1
    while size < megabytes * 1_000_000:
        path = written.write(folder / f"{count}.jsonl", steps(chance, turns, scripted), project)
        with path.open("a") as file:
            file.write('{"type":"from-a-later-version"}\n{"type":"user","mess')
        size, count = size + path.stat().st_size, count + 1
    return count


def measure(name: str, *arguments: str, folder: Path) -> None:
    environment = {"HOME": str(folder), "PATH": os.environ["PATH"]}
    command = [sys.executable, "-m", "holdtrue", *arguments, "--json"]
    # GNU time, since a process forked from this one would be charged with this one's memory.
    timed = ["/usr/bin/time", "--format", "%U %S %M", *command]
    start = time.perf_counter()
    done = subprocess.run(timed, cwd=folder / "project", env=environment, capture_output=True, text=True, check=True)
    seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, done.stderr.split())
    proposals = len(json.loads(done.stdout).get("proposals", ()))
    print(f"| {name} | {seconds:.1f} | {user + system:.1f} | {kilobytes / 1000:.0f} | {proposals} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        subprocess.run(["git", "init", "-q", folder / "project"], check=True)
        transcripts = folder / ".claude" / "projects" / "project"
        print(f"{make(transcripts, folder / 'project', options.megabytes):,} transcripts, {options.megabytes:,} MB")
        print("| run | seconds | CPU seconds | peak MB | proposals |\n|---|---|---|---|---|")
        measure("first `learn`", "learn", folder=folder)
        measure("second `learn`", "learn", folder=folder)
        written.write(transcripts / "new.jsonl", [{"user": "Never push to main."}], folder / "project")
        measure("`learn` after one new conversation", "learn", folder=folder)
        measure("first `learn --keep`", "learn", "--keep", folder=folder)
        measure("a search", "recall", "why did the migration fail?", "--mode", "conversations", folder=folder)
        measure("`rules preview`", "rules", "preview", "deny command: git push --force", folder=folder)


if __name__ == "__main__":
    main()
