"""What a write costs as the store grows, and how much of that is the gates. Times are CPU time, so fsyncs are left out.

python -m benchmarks.gates [--sizes 1000 10000] [--plan]
"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from holdtrue import Holdtrue
from holdtrue.model.records import Record
from holdtrue.writing.gates.candidates import neighbours

SHAPES = (
    "The {} {} service listens on port {n}",
    "The {} job writes {} reports every {n} minutes",
    "We use {} for {} storage because it handles {n} users",
    "Never restart the {} worker while the {} queue has {n} items",
)
WRITES = 100


def sentence(chance: random.Random) -> str:
    """Every sentence shares most of its words with a quarter of the store, which is hard on an index."""
    names = ("".join(chance.choices("bdgklmnprt", k=2)) + chance.choice("aeiou") + "x" for _ in range(2))
    return chance.choice(SHAPES).format(*names, n=chance.randrange(2, 9_000))


def milliseconds(act: Callable[[str], object], chance: random.Random) -> float:
    times = []
    for text in [sentence(chance) for _ in range(WRITES)]:
        start = time.process_time()
        act(text)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def plan_seconds(store: Holdtrue) -> str:
    start = time.process_time()
    store.consolidate()
    return f"{time.process_time() - start:7.1f}"


def measure(size: int, plan: bool) -> str:
    chance = random.Random(size)
    with tempfile.TemporaryDirectory() as folder, Holdtrue(Path(folder, "home")) as store:
        source = Path(folder, "memories.jsonl")
        source.write_text("\n".join(json.dumps({"text": sentence(chance)}) for _ in range(size)))
        store.import_path(source)
        gates = milliseconds(lambda text: neighbours(store, Record(id="", text=text)), chance)
        write = milliseconds(store.remember, chance)
        return f"{size:>8,} {gates:9.1f} {write:9.1f} {plan_seconds(store) if plan else ''}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=(1_000, 10_000))
    parser.add_argument("--plan", action="store_true", help="also time the consolidation plan")
    options = parser.parse_args()
    print("memories  gates ms  write ms" + "  plan s" * options.plan)
    for size in options.sizes:
        print(measure(size, options.plan), flush=True)


if __name__ == "__main__":
    main()
