"""How long a vault takes to import, and how that grows with its size.

python -m benchmarks.vault [--notes 500 --notes 5000]
"""

import argparse
import os
import random
import statistics
import tempfile
import time
from itertools import accumulate
from pathlib import Path

from benchmarks.inside import Inside
from holdtrue.core.index.graph import neighbours

LINKS_PER_NOTE = 8
WORDS_PER_NOTE = 120
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


def write_vault(root, size, seed=1):
    """Notes in folders, with front matter, code, and links in five spellings that favour a few hubs."""
    chance = random.Random(seed)
    words = ["".join(chance.choices(SYLLABLES, k=3)) for _ in range(20_000)]
    frequency = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    titles = [f"{chance.choice(words).title()} {chance.choice(words)} {number}" for number in range(size)]
    for number, title in enumerate(titles):
        targets = set()
        while len(targets) < LINKS_PER_NOTE:
            targets |= {int(size * chance.random() ** 3)} - {number}
        links = [spell(chance, titles[target], target) for target in sorted(targets)]
        prose = " ".join(chance.choices(words, cum_weights=frequency, k=WORDS_PER_NOTE))
        code = "\n```sh\nif [[ -f notes ]]; then exit; fi\n```\n" if number % 5 == 0 else ""
        file = root / folder_of(number) / f"{title}.md"
        file.parent.mkdir(parents=True, exist_ok=True)
        header = f"---\ntags: [{chance.choice(words[:50])}]\ncreated: 2024-03-{number % 28 + 1:02}\n---\n"
        file.write_text(f"{header}# {title}\n\n{prose}.\n{code}\nSee {', '.join(links)}.\n", encoding="utf-8")


def folder_of(number):
    return f"area-{number % 20}"


def spell(chance, title, number):
    path = f"../{folder_of(number)}/{title.replace(' ', '%20')}.md"
    slug = title.lower().replace(" ", "-")
    return chance.choice([f"[[{title}]]", f"[[{title}|this]]", f"[[{title}#Why]]", f"[[{slug}]]", f"[this]({path})"])


def timed(action):
    started = time.perf_counter()
    return action(), time.perf_counter() - started


def measure(size):
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        write_vault(root / "vault", size)
        os.environ.update(HOME=folder, HOLDTRUE_SEMANTIC="off")
        with Inside(root / "home", project=root / "vault") as store:
            _, first = timed(lambda: store.import_path(root / "vault"))
            repeat, again = timed(lambda: store.import_path(root / "vault"))
            graph, hubs = timed(store.graph)
            view = store.view()
            sample = store.catalog.newest(view, 200)
            each = [timed(lambda entry=entry: neighbours(store.catalog, view, entry))[1] for entry in sample]
    assert repeat.unchanged == size, repeat
    seconds = f"{first:.1f} s | {first / size * 1000:.2f} ms | {again:.1f} s | {hubs:.2f} s"
    return f"| {size:,} | {graph.edges:,} | {graph.unresolved} | {seconds} | {statistics.median(each) * 1000:.2f} ms |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", type=int, action="append", help="a vault size, from 10; may be repeated")
    print(
        "| notes | links resolved | unresolved | import | for each note | second import | `graph` | one note's links |"
    )
    print("|---" * 8 + "|")
    for size in parser.parse_args().notes or (500, 5_000):
        print(measure(max(size, 10)), flush=True)


if __name__ == "__main__":
    main()
