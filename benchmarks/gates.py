"""What a write costs as the store grows, and how much of that is the gates.

python -m benchmarks.gates [--sizes 1000 10000]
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
from holdtrue.ops.candidates import neighbours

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
        start = time.perf_counter()
        act(text)
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def measure(size: int) -> str:
    chance = random.Random(size)
    with tempfile.TemporaryDirectory() as folder, Holdtrue(Path(folder, "home")) as store:
        source = Path(folder, "memories.jsonl")
        source.write_text("\n".join(json.dumps({"text": sentence(chance)}) for _ in range(size)))
        store.import_path(source)
        gates = milliseconds(lambda text: neighbours(store, Record(id="", text=text)), chance)
        write = milliseconds(store.remember, chance)
        start = time.perf_counter()
        store.consolidate()
        return f"{size:>8,} {gates:9.1f} {write:9.1f} {time.perf_counter() - start:7.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=(1_000, 10_000))
    print("memories  gates ms  write ms  plan s")
    for size in parser.parse_args().sizes:
        print(measure(size), flush=True)


if __name__ == "__main__":
    main()
