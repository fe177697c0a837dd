"""How well `remember` tells a revision from an innocent neighbour, on model-labelled pairs.

python -m benchmarks.conflicts [--half development] [--model FOLDER] [--nli FOLDER] [--misses]
"""

import argparse
import json
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from holdtrue import Holdtrue

RIGHT = {"revision": "conflict", "innocent": "created", "duplicate": "duplicate"}


def outcomes(path: Path, model: str | None, nli: str | None) -> Iterator[tuple[dict[str, str], str]]:
    """Each stored memory gets a store of its own, and each new text is a dry run against it."""
    groups = defaultdict(list)
    for pair in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        groups[pair["stored"]].append(pair)
    for stored, pairs in groups.items():
        with tempfile.TemporaryDirectory() as home, Holdtrue(home) as store:
            store.remember(stored, scope="user")
            if model:
                store.semantic_setup(model=model, nli=nli or False)
            for pair in pairs:
                reply = store.remember(pair["new"], scope="user", dry_run=True)
                yield pair, "noted" if reply.possible_contradictions else reply.action


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path(__file__).parent / "data")
    parser.add_argument("--half", choices=("held_out", "fresh", "development"), default="held_out")
    parser.add_argument("--model", help="the embedding model; without it, words alone")
    parser.add_argument("--nli", help="the inference model, beside --model")
    parser.add_argument("--misses", action="store_true", help="print each pair that came out wrong")
    options = parser.parse_args()
    os.environ["HOLDTRUE_DEBUG"] = "1"  # a model that fails must stop the benchmark, not score nothing
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for pair, outcome in outcomes(options.data / f"conflicts.{options.half}.jsonl", options.model, options.nli):
        counts[pair["label"]][outcome] += 1
        if options.misses and outcome != RIGHT[pair["label"]]:
            print(f"{pair['label']} -> {outcome}: {pair['stored']} | {pair['new']}")
    for label in counts:
        total = counts[label].total()
        shares = (f"{outcome} {count} ({count / total:.1%})" for outcome, count in counts[label].most_common())
        print(f"{label:10}{total:4} pairs: {', '.join(shares)}")


if __name__ == "__main__":
    main()
