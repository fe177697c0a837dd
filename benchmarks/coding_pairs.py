"""What `remember` answers to changed facts, repeats and close neighbours, each saved beside a project's memories.

python -m benchmarks.coding_pairs [--data FOLDER ...] [--model NAME_OR_FOLDER] [--nli NAME_OR_FOLDER] [--misses]
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.inside import Inside
from holdtrue.writing.request import Remembered

DATA = Path(__file__).parent / "data" / "coding"


@dataclass
class Pair:
    label: str  # conflict, duplicate or compatible
    old: str
    text: str


@dataclass
class Project:
    name: str
    memories: dict[str, str]  # by their labels in the pairs
    pairs: list[Pair]


def projects(folders: list[Path], pairs: str = "*pairs.jsonl") -> Iterator[Project]:
    def lines(path: Path) -> list[dict[str, str]]:
        return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]

    for path in sorted(path for folder in folders for path in folder.glob("*/memories.jsonl")):
        memories = {line["source"]: line["text"] for line in lines(path)}
        labelled = [line for file in sorted(path.parent.glob(pairs)) for line in lines(file)]
        yield Project(path.parent.name, memories, [Pair(p["label"], p["old"], p["text"]) for p in labelled])


def outcomes(pair: Pair, reply: Remembered, old: str) -> dict[str, bool]:
    rivals = {*(c.id for c in reply.conflict_candidates), *(c.name for c in reply.possible_contradictions)}
    twins = {c.id for c in reply.duplicate_candidates}
    named = old in {*rivals, *twins, *(c.id for c in reply.similar)}
    if pair.label == "conflict":
        return {"old memory named": named, "changes flagged": old in rivals, "changes called duplicate": bool(twins)}
    if pair.label == "duplicate":
        return {"old memory named": named, "repeats answered duplicate": old in twins, "repeats flagged": bool(rivals)}
    return {"compatible flagged": bool(rivals), "compatible refused": not reply.ok}


def measure(project: Project, options: argparse.Namespace, found: dict[str, list[float]]) -> None:
    """The memories are saved one by one, which shows how often an ordinary save is questioned."""
    with tempfile.TemporaryDirectory() as home, Inside(home) as store:
        if options.model:
            store.semantic_setup(model=options.model, nli=options.nli or False)
        ids = {}
        for label, text in project.memories.items():
            started = time.process_time()
            reply = store.remember(text, scope="user")
            found["CPU ms"].append(1000 * (time.process_time() - started))
            found["ordinary saves flagged or refused"].append(bool(reply.possible_contradictions) or not reply.ok)
            ids[label] = reply.id if reply.ok else store.remember(text, scope="user", force=True).id
        for pair in project.pairs:
            reply = store.remember(pair.text, scope="user", dry_run=True)
            for name, happened in outcomes(pair, reply, ids[pair.old]).items():
                found[name].append(happened)
                if options.misses and happened == name.startswith(("compatible", "changes called", "repeats flagged")):
                    print(f"{name}: {happened}: {pair.text} | {project.memories[pair.old]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs="+", default=[DATA])
    parser.add_argument("--model", help="the embedding model; without it, words alone")
    parser.add_argument("--nli", help="the inference model, beside --model")
    parser.add_argument("--misses", action="store_true", help="print each pair that came out wrong")
    options = parser.parse_args()
    os.environ["HOLDTRUE_DEBUG"] = "1"  # a model that fails must stop the benchmark, not score nothing
    found: dict[str, list[float]] = defaultdict(list)
    for project in projects(options.data, "pairs.jsonl"):
        measure(project, options, found)
    print(f"{'median CPU time of a save':36}{statistics.median(found.pop('CPU ms')):.0f} ms")
    for name, values in sorted(found.items()):
        print(f"{name:36}{statistics.mean(values):.2f}  ({sum(values)} of {len(values)})")


if __name__ == "__main__":
    main()
