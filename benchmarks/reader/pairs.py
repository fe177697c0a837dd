"""The `settle` job on the coding sets' pairs: each new statement is stored beside all of a project's memories."""

import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.coding_pairs import Pair, Project
from benchmarks.inside import Inside


def rounds(project: Project) -> list[list[Pair]]:
    """No two pairs of a round are about the same memory, or one would overrule the other."""
    of_memory = defaultdict(list)
    for pair in project.pairs:
        of_memory[pair.old].append(pair)
    return [
        [pairs[at] for pairs in of_memory.values() if pairs[at:]] for at in range(max(map(len, of_memory.values())))
    ]


def add(store: Inside, texts: dict[str, str], day: str, file: Path) -> None:
    """Past the gates, so that the reader gets the refused ones too."""
    rows = ({"text": text, "source": name, "date": day, "type": "fact"} for name, text in texts.items())
    file.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    store.import_path(file)


def outcomes(store: Inside, pairs: list[Pair]) -> Iterator[tuple[str, bool]]:
    named = {entry.record.id: entry.record.source for entry in store.catalog.all(store.refresh())}
    report = store.settle()
    assert not report.failures, report.failures
    successor = {named[each.id]: named[each.successor] for each in report.verdicts if each.successor}
    for pair in pairs:
        new = f"new {pair.old}"
        if pair.label == "conflict":
            yield "changes settled rightly", successor.get(pair.old) == new
        elif pair.label == "duplicate":
            yield "repeats settled rightly", successor.get(pair.old) == new or successor.get(new) == pair.old
        else:
            yield "compatible ones touched", new in successor or new in successor.values()
    of_pairs = {pair.old for pair in pairs if pair.label != "compatible"}
    yield from (
        ("other memories touched", name in successor)
        for name in named.values()
        if name not in of_pairs and not name.startswith("new ")
    )
