"""The coding sets: a project's memories, and moments of work with the memories that each needs."""

import json
import shutil
import subprocess
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.inside import Inside

DATA = Path(__file__).parents[1] / "data"
CROWD = 1_000


@dataclass(frozen=True)
class Labelled:
    kind: str  # question, prompt, command, edit or error
    text: str
    command: str = ""
    needs: frozenset[str] = frozenset()
    fine: frozenset[str] = frozenset()
    ordinary: bool = False


@dataclass(frozen=True)
class Project:
    folder: Path

    def moments(self) -> list[Labelled]:
        rows = lines(self.folder / "moments.jsonl")
        return [Labelled(**{**row, "needs": frozenset(row["needs"]), "fine": frozenset(row["fine"])}) for row in rows]

    def memories(self, variant: str) -> list[dict]:
        """As written, with `cues`, or `crowded` among other memories. Each one's id is its `source`."""
        own = [{**row, "id": row["source"]} for row in lines(self.folder / "memories.jsonl")]
        if variant == "cues":
            cues = {row["source"]: row["when"] for row in lines(self.folder / "cues.jsonl")}
            return [{**memory, "when": cues[memory["source"]]} for memory in own]
        return own + (crowd(self) if variant == "crowded" else [])

    def has(self, variant: str) -> bool:
        return variant != "cues" or (self.folder / "cues.jsonl").exists()


def crowd(apart_from: Project | None = None) -> list[dict]:
    """The development projects' memories, and then statements about yet others."""
    others = [project for project in projects(DATA / "coding") if project != apart_from]
    texts = [row["text"] for project in others for row in lines(project.folder / "memories.jsonl")]
    texts += [row[key] for key in ("stored", "new") for row in lines(DATA / "short-pairs.jsonl")]
    distinct = list(dict.fromkeys(texts))[:CROWD]
    assert len(distinct) == CROWD
    return [{"text": text} for text in distinct]


def projects(folder: Path) -> list[Project]:
    return [Project(path.parent) for path in sorted(folder.glob("*/moments.jsonl"))]


def ordinary_calls() -> list[Labelled]:
    calls = (DATA / "ordinary-calls.txt").read_text(encoding="utf-8").splitlines()
    return [
        Labelled("edit" if call.startswith("edit: ") else "command", call.removeprefix("edit: "), ordinary=True)
        for call in calls
    ]


@contextmanager
def opened(memories: list[dict], model: str | None, work: Path) -> Iterator[Inside]:
    """A fresh home and repository that hold these memories. Embeddings are kept in `work` between runs."""
    with TemporaryDirectory() as scratch:
        repository, source = Path(scratch, "project"), Path(scratch, "memories.jsonl")
        subprocess.run(["git", "init", "-q", repository], check=True)
        source.write_text("".join(json.dumps({**memory, "scope": "project"}) + "\n" for memory in memories))
        with Inside(Path(scratch, "home"), project=repository) as store:
            store.import_path(source)
            if model:
                _copy_vectors(work, store.home / "cache")
                store.semantic_setup(model=model)
                _copy_vectors(store.home / "cache", work)
            yield store


def figures(results: list[tuple[Labelled, set[str]]]) -> dict[str, float]:
    """The shares that docs/reminders.md defines, from each moment and the memories that it got."""
    counted = defaultdict(list)
    for moment, shown in results:
        if moment.needs and moment.kind != "question":
            counted["delivered"].append(bool(shown & moment.needs))
        if moment.needs:
            counted[moment.kind].append(bool(shown & moment.needs))
        elif moment.kind != "question":
            counted["ordinary silence" if moment.ordinary else "silence"].append(not shown - moment.fine)
        if moment.kind != "question" and not moment.ordinary:
            counted["precision"] += [id in moment.needs | moment.fine for id in shown]
    return {name: fmean(values) for name, values in sorted(counted.items()) if values}


def lines(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def _copy_vectors(source: Path, target: Path) -> None:
    target.mkdir(parents=True, exist_ok=True)
    for path in source.glob("vectors-*"):
        shutil.copy(path, target)
