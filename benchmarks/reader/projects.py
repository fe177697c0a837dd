"""A repository with a past: conversations in Claude Code's folder, and commits."""

import json
import os
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.inside import Inside
from benchmarks.learning import written

_THEIR_FOLDER = "/home/dev/project"


@contextmanager
def opened(folder: Path, commits: Iterable[dict], model: str | None) -> Iterator[Inside]:
    """A folder that is there already is used as it is, so an interrupted run goes on."""
    os.environ["HOME"], root = str(folder), folder / "project"
    if not root.exists():
        subprocess.run(["git", "init", "-q", root], check=True)
        for commit in ({"subject": "Start", "date": "2026-01-01"}, *commits):
            _commit(root, commit)
    with Inside(folder / "home", project=root) as store:
        if model:
            store.semantic_setup(model=model)
        yield store


def add_transcripts(store: Inside, source: Path) -> None:
    for file in source.glob("*.jsonl"):
        text = file.read_text(encoding="utf-8").replace(_THEIR_FOLDER, str(store.project.root))
        if not (copy := _transcripts(store) / file.name).exists():
            copy.write_text(text, encoding="utf-8")


def add_chat(store: Inside, name: str, turns: list[dict], day: str) -> None:
    steps = [{"user" if turn["role"] == "user" else "answer": turn["text"]} for turn in turns]
    if not (path := _transcripts(store) / f"{name}.jsonl").exists():
        written.write(path, steps, store.project.root, day)


def _transcripts(store: Inside) -> Path:
    (folder := store.home.parent / ".claude/projects/project").mkdir(parents=True, exist_ok=True)
    return folder


def _commit(root: Path, commit: dict) -> None:
    for path in (root / name for name in commit.get("paths", ())):
        if not (path.is_dir() or any(parent.is_file() for parent in path.parents)):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a") as file:
                file.write(commit.get("code") or f"# {json.dumps(commit['subject'])}\n")
    person = {"NAME": "Test", "EMAIL": "test@example.test", "DATE": f"{commit['date']}T12:00:00Z"}
    environment = {f"GIT_{role}_{key}": value for role in ("AUTHOR", "COMMITTER") for key, value in person.items()}
    message = f"{commit['subject']}\n\n{commit.get('body', '')}"
    for arguments in (("add", "-Af"), ("commit", "-q", "--allow-empty", "-m", message)):
        subprocess.run(["git", *arguments], cwd=root, env=os.environ | environment, check=True)
