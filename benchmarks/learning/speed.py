"""The time and memory that `learn` takes on a gigabyte of transcripts: python -m benchmarks.learning.speed

The transcripts are made up, in Claude Code's format, from the turns of real conversations with a word changed so that
few repeat. One has a tool result of 50 MB, and each ends in a torn line.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.learning import written
from holdtrue.clients.common.events import Replied, Typed
from holdtrue.learning import transcripts

SOURCE_LINE = '    total = sum(line.amount for line in invoice.lines if line.kind != "discount")  # in cents\n'
LOG_LINE = "tests/test_invoice.py::test_total_with_discount PASSED                                   [ 42%]\n"


def steps(chance: random.Random, turns: list[str], answers: list[str]) -> Iterator[dict]:
    """One conversation: turns that each take eight tool calls, one in eight of which fails."""
    for _ in range(chance.randint(2, 20)):
        words = chance.choice(turns).split(" ")
        words[chance.randrange(len(words))] = "".join(chance.choices("abcdefghijklmnop", k=6))
        yield {"user": " ".join(words)}
        for _ in range(3):
            yield {"run": f"cat src/file{chance.randrange(500)}.py", "output": SOURCE_LINE * chance.randint(1, 100)}
            yield {"edit": f"src/file{chance.randrange(500)}.py"}
        log = "".join(LOG_LINE.replace("discount", str(number)) for number in range(chance.randint(1, 100)))
        yield {"run": "pytest -v", "exit": 1, "output": f"{log}AssertionError: 1 != 2"}
        yield {"run": "pytest -v 2>&1 | tail -40", "output": LOG_LINE * 40}
        yield {"answer": " ".join(chance.choices(answers, k=3))}


def make(data: Path, folder: Path, project: Path, megabytes: int) -> int:
    chance = random.Random(1)
    events = [
        e for path in sorted(data.glob("conversations/*/past/*")) for e in transcripts.events(path, "claude-code")
    ]
    turns, answers = ([event.text for event in events if isinstance(event, kind)] for kind in (Typed, Replied))
    huge = {"run": "make logs", "exit": 1, "output": LOG_LINE * (50_000_000 // len(LOG_LINE))}
    size, count = written.write(folder / "huge.jsonl", [huge], project).stat().st_size, 1
    while size < megabytes * 1_000_000:
        path = written.write(folder / f"{count}.jsonl", steps(chance, turns, answers), project)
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
    print(f"| {name} | {seconds:.1f} | {user + system:.1f} | {kilobytes / 1000:.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1_000)
    parser.add_argument("--data", type=Path, required=True)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        subprocess.run(["git", "init", "-q", folder / "project"], check=True)
        theirs = folder / ".claude" / "projects" / "project"
        count = make(options.data, theirs, folder / "project", options.megabytes)
        print(f"{count:,} transcripts, {options.megabytes:,} MB")
        print("| run | seconds | CPU seconds | peak MB |\n|---|---|---|---|")
        measure("first `learn`", "learn", folder=folder)
        measure("second `learn`", "learn", folder=folder)
        written.write(theirs / "new.jsonl", [{"user": "Never push to main."}], folder / "project")
        measure("`learn` after one new conversation", "learn", folder=folder)
        measure("first `learn --keep`", "learn", "--keep", folder=folder)
        measure("a search", "recall", "why did the migration fail?", "--mode", "conversations", folder=folder)
        measure("(naming a reader)", "config", "set", "reader.use", "auto", folder=folder)
        measure("preparing the reader's jobs", "learn", "--dry-run", folder=folder)
        measure("the same again", "learn", "--dry-run", folder=folder)
        measure("`rules preview`", "rules", "preview", "deny command: git push --force", folder=folder)


if __name__ == "__main__":
    main()
