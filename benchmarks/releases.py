"""Memories of a package's old release, checked against a later one: are the marks honest, and does repair mend them?

    python -m benchmarks.releases
    python -m benchmarks.releases --reader COMMAND --repairs FOLDER

One model wrote the memories in data/releases from the old release alone, and another labelled which are true of the
new one. Each is saved with its evidence, and in another store without. What a reader answers goes to
FOLDER/NAME/repairs.jsonl and rewrites.jsonl. Label the rewrites in rewrite-labels.jsonl beside them, and run it again
with no reader for the figures.
"""

import argparse
import itertools
import json
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks import source_packages
from holdtrue import Holdtrue

DATA = Path(__file__).parent / "data" / "releases"
RELEASES = {"httpx": ("0.18.2", "0.28.1"), "rq": ("1.10.1", "2.3.2"), "mkdocs": ("1.2.4", "1.6.1")}
WAYS = ("with evidence", "without")


def rows(file: Path) -> list[dict]:
    return [json.loads(line) for line in file.read_text().splitlines() if line.strip()] if file.exists() else []


def mark_of(store: Holdtrue, id: str) -> str:
    (item,) = store.recall(id=id).items
    if item.stale_paths or item.changed or item.recall["state"] == "change_waiting":
        return "marked"
    return "verified" if item.verified else "no mark"


def write(file: Path, rows: list[dict]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("".join(f"{json.dumps(row, ensure_ascii=False)}\n" for row in rows))


def marks(name: str, folder: Path, options: argparse.Namespace) -> list[dict]:
    """A row for each memory and way of saving it. With a reader, what came of its answers goes into files."""
    (old, new), root = (f"pip:{name}=={version}" for version in RELEASES[name]), folder / name
    source_packages.repository(root, (old,), options.downloads)
    stores = {way: Holdtrue(folder / f"{name} {way}", project=root) for way in WAYS}
    ids = {way: {} for way in WAYS}
    for way, memory in itertools.product(WAYS, rows(DATA / name / "memories.jsonl")):
        evidence = memory["evidence"] if way == WAYS[0] else None
        ids[way][memory["id"]] = stores[way].remember(memory["text"], type="fact", force=True, evidence=evidence).id
    source_packages.add_release(root, new, options.downloads)
    found = [{"id": key, "way": way, "mark": mark_of(stores[way], id)} for way in WAYS for key, id in ids[way].items()]
    if options.reader:
        repairs = [row for way in WAYS for row in repair(stores[way], way, ids[way], options.reader)]
        rewrites = [{"id": f"{row['id']} {row['way']}", "text": row.pop("text")} for row in repairs if "text" in row]
        write(options.repairs / name / "repairs.jsonl", repairs)
        write(options.repairs / name / "rewrites.jsonl", rewrites)
    for store in stores.values():
        store.close()
    return found


def repair(store: Holdtrue, way: str, ids: dict[str, str], reader: str) -> Iterator[dict]:
    """The memories are a person's, who here approves all that the reader proposes."""
    store.config_set("reader.command", reader)
    store.config_set("reader.use", "command")
    store.config_set("reader.timeout", 900)
    report = store.repair()
    print(f"{way}: {report.jobs} jobs, {report.tokens:,} tokens", *report.dropped, *report.failures, sep="\n  ")
    rewrites = {found.replaces[0]: found for found in report.findings}
    verdicts = {verdict.id: verdict.verdict for verdict in report.verdicts}
    for key, id in ids.items():
        row = {"id": key, "way": way, "answer": verdicts.get(id, "none"), "mark": mark_of(store, id)}
        if id in rewrites:
            store.approve(rewrites[id].id, force=True)
            row |= {"answer": "rewritten", "text": rewrites[id].text, "mark": mark_of(store, id)}
        yield row


def say(title: str, counts: Counter) -> None:
    print(title)
    for way, label in sorted({key[:2] for key in counts}):
        true, false, unknown = (counts[way, label, value] for value in (True, False, None))
        print(
            f"  {way:<14}{label:<12}{true:>3} true {false:>3} false" + (f" {unknown:>3} not labelled" * bool(unknown))
        )


def labels(file: Path) -> dict[str, bool]:
    return {row["id"]: row["true"] for row in rows(file)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--downloads", type=Path, default=Path(tempfile.gettempdir(), "holdtrue-packages"))
    parser.add_argument("--reader", help="a command that gets a job on standard input, and prints the answer")
    parser.add_argument("--repairs", type=Path, default=DATA, metavar="FOLDER")
    options, before, answers, after = parser.parse_args(), Counter(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(HOLDTRUE_CHECKS_MS="60000", HOLDTRUE_HOME=folder)
        for name in RELEASES:
            truth = labels(DATA / name / "labels.jsonl")
            before.update((row["way"], row["mark"], truth[row["id"]]) for row in marks(name, Path(folder), options))
            reworded = labels(options.repairs / name / "rewrite-labels.jsonl")
            for row in rows(options.repairs / name / "repairs.jsonl"):
                id, way, answer = row["id"], row["way"], row["answer"]
                answers[way, answer, truth[id]] += 1
                is_true = reworded.get(f"{id} {way}") if answer == "rewritten" else truth[id]
                after[way, "retired" if answer == "outdated" else row["mark"], is_true] += 1
    say("Marks at the new release", before)
    if answers:
        say("The reader's answers, by the label of the old text", answers)
        say("Marks once its changes are approved", after)


if __name__ == "__main__":
    main()
