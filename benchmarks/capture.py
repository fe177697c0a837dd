"""Precision and recall of capture on model-labelled user turns: python -m benchmarks.capture"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path

from holdtrue.learning.statements import statements

DATA = Path(__file__).parent / "data"


def judged(file: Path) -> Iterator[tuple[str, bool, bool]]:
    """Each turn, whether it holds something lasting, and whether capture proposed anything from it."""
    for line in file.read_text(encoding="utf-8").splitlines():
        turn = json.loads(line)
        yield turn["text"], turn["keep"], any(statements(turn["text"]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA, help="a folder of capture-NAME.jsonl files")
    parser.add_argument("--misses", metavar="NAME", help="print the turns of this set that were judged wrongly")
    options = parser.parse_args()
    print("| set | turns | lasting | precision | recall |\n|---|---|---|---|---|")
    for file in sorted(options.data.glob("capture-*.jsonl")):
        name, turns = file.stem.removeprefix("capture-"), list(judged(file))
        lasting, proposed = sum(keep for _, keep, _ in turns), sum(found for _, _, found in turns)
        right = sum(keep and found for _, keep, found in turns)
        print(f"| {name} | {len(turns)} | {lasting} | {right / (proposed or 1):.3f} | {right / (lasting or 1):.3f} |")
        for text, keep, found in turns:
            if name == options.misses and keep != found:
                print(f"  {'missed' if keep else 'wrongly proposed'}: {text!r}")


if __name__ == "__main__":
    main()
