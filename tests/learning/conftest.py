import json
import os
import shlex
import sys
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


READER = """
import json, os, pathlib, sys, time
folder = pathlib.Path(sys.argv[1])
number = len(list(folder.glob("job-*")))
(folder / f"job-{number:03}").write_text(sys.stdin.read())
(folder / f"seen-{number:03}").write_text(json.dumps({"files": os.listdir(), "pid": os.getpid(), "cwd": os.getcwd()}))
while (folder / "hold").exists():
    time.sleep(0.02)
replies = json.loads((folder / "replies").read_text())
reply = replies[min(number, len(replies) - 1)]
print(reply if isinstance(reply, str) else json.dumps(reply))
sys.exit(1 if reply == "usage limit reached" else 0)
"""


class ScriptedReader:
    """A real command that keeps each job, and gives the next of its replies. The last is repeated."""

    def __init__(self, folder):
        self.folder = folder
        self.hold = folder / "hold"  # while this exists, it doesn't answer
        self._replies = []
        self.will_answer({})

    def will_answer(self, *replies):
        self._replies = [*(self._replies + self._replies[-1:] * 99)[: len(self.jobs)], *replies]
        (self.folder / "replies").write_text(json.dumps(self._replies))

    def will_find(self, *findings):
        self.will_answer({"findings": list(findings)}, {})

    @property
    def jobs(self):
        return [path.read_text() for path in sorted(self.folder.glob("job-*"))]

    @property
    def runs(self):
        return [json.loads(text) for path in sorted(self.folder.glob("seen-*")) if (text := path.read_text())]


@pytest.fixture
def reader(store, repo, tmp_path):
    (folder := tmp_path / "reader").mkdir()
    (folder / "reader.py").write_text(READER)
    store.config_set("reader.command", shlex.join([sys.executable, "-S", str(folder / "reader.py"), str(folder)]))
    store.config_set("reader.use", "command")
    return ScriptedReader(folder)
