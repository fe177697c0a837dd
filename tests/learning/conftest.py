import os
from pathlib import Path

import pytest

from benchmarks.learning import written


@pytest.fixture
def talk(repo):
    """talk(name, *steps) adds to a conversation in Claude Code's own folder.

    A step is what the user typed, (command, status, output), or a step of the benchmark's scripts.
    """

    def write(name, *steps, folder=repo, day="2026-03-02"):
        def scripted(step):
            if isinstance(step, tuple):
                return dict(zip(("run", "exit", "output"), step, strict=False))
            return {"user": step} if isinstance(step, str) else step

        path = Path(os.environ["HOME"], ".claude", "projects", folder.name, f"{name}.jsonl")
        return written.write(path, map(scripted, steps), folder, day)

    return write


@pytest.fixture
def on_disk(home):
    """on_disk(text) names the files of the home that hold a text, in any letter case."""
    return lambda text: [
        p.name for p in home.rglob("*") if p.is_file() and text.lower().encode() in p.read_bytes().lower()
    ]
