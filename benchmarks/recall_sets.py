"""The question sets for recall, each as stores in the import format with questions about them.

The data folder holds `locomo/` and `prefeval/`, each with `N.memories.jsonl` in the import format and
`N.questions.jsonl` (`query`, and `gold`: the `source` of each right answer), and `precisionmembench/` with that
project's `beliefs.seed.json` and `retrieval.cases.json`. There each user has a store. A belief's name is its title and
its scopes are tags that the query filters by; superseded and resolved beliefs are archived. An empty answer has
precision 1 if nothing was expected, and else 0.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.inside import Inside

DATA = Path(__file__).parent / "data"
NOTES = DATA / "recall.jsonl"


@dataclass(frozen=True)
class Ask:
    query: str
    gold: frozenset[str]  # the `source` of each right answer
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Store:
    set: str
    name: str
    memories: list[dict[str, Any]]
    asks: list[Ask]
    fitted: bool  # whether the weights were fitted on it
    unjudged: frozenset[str] = frozenset()
    handbook: Path | None = None  # imported beside the memories


def load(data: Path | None) -> list[Store]:
    """The first three stores of each public set are fitted on, and the rest held out."""
    stores = [*_notes(), *_coding(DATA / "coding", "coding", True), *_coding(DATA / "coding-unseen", "unseen", False)]
    stores += _coding(data / "coding", "given", True) if data else ()
    stores += [
        replace(store, set="with docs", fitted=False, handbook=handbook)
        for store in stores
        if (handbook := DATA / "coding" / store.name / "docs.md").exists()
    ]
    for name in ("locomo", "prefeval") if data else ():
        for number, path in enumerate(sorted((data / name).glob("*.memories.jsonl"))):
            questions = _lines(path.with_name(path.name.replace("memories", "questions")))
            asks = [Ask(question["query"], frozenset(question["gold"])) for question in questions]
            stores.append(Store(name, path.name.split(".")[0], _lines(path), asks, number < 3))
    return stores + (list(_beliefs(data / "precisionmembench")) if data else [])


@contextmanager
def opened(store: Store, work: Path) -> Iterator[Inside]:
    """The store, imported into a home of its own under `work`. The home is kept, with its embeddings."""
    with TemporaryDirectory() as scratch, Inside(work / f"{store.set}-{store.name}") as home:
        source = Path(scratch, "memories.jsonl")
        source.write_text("".join(json.dumps({**memory, "scope": "user"}) + "\n" for memory in store.memories))
        home.import_path(source)
        if store.handbook:
            home.import_path(_as_pages(store.handbook, work / f"docs-{store.name}"))
        yield home


def _as_pages(handbook: Path, folder: Path) -> Path:
    """A folder of documents, each with three of the handbook's sections."""
    folder.mkdir(exist_ok=True)
    sections = handbook.read_text(encoding="utf-8").split("\n## ")[1:]
    for start in range(0, len(sections), 3):
        (folder / f"{start}.md").write_text("# " + "\n## ".join(sections[start : start + 3]), encoding="utf-8")
    return folder


def _lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line]


def _notes() -> Iterator[Store]:
    rows = _lines(NOTES)
    for number, name in enumerate(dict.fromkeys(row["store"] for row in rows)):
        own = [row for row in rows if row["store"] == name]
        memories = [{**row, "source": str(at)} for at, row in enumerate(own) if "text" in row]
        asks = [Ask(query, frozenset({memory["source"]})) for memory in memories for query in memory["questions"]]
        asks += [Ask(query, frozenset()) for row in own for query in row.get("unanswerable", ())]
        yield Store("notes", name, memories, asks, number == 0)


def _coding(folder: Path, name: str, fitted: bool) -> Iterator[Store]:
    for path in sorted(folder.glob("*/moments.jsonl")):
        asks = [Ask(row["text"], frozenset(row["needs"])) for row in _lines(path) if row["kind"] == "question"]
        yield Store(name, path.parent.name, _lines(path.with_name("memories.jsonl")), asks, fitted)


def _beliefs(folder: Path) -> Iterator[Store]:
    """One store for each user. docs/ranking.md states the protocol."""
    beliefs = json.loads((folder / "beliefs.seed.json").read_bytes())
    cases = json.loads((folder / "retrieval.cases.json").read_bytes())
    cases = [c for c in cases if c["query"].strip() and "shouldOnlyInclude" in c["expect"].get("relevantBeliefs", {})]
    cases = [case for case in cases if not case.get("budget", {}).get("maxBeliefs", 99) < 8]
    scopes = {"+".join(case["scope"]) for case in cases}
    for user in sorted({case.get("userId", "test-user") for case in cases}):
        own = [belief for belief in beliefs if belief["user_id"] == user]
        asks = [
            Ask(c["query"], frozenset(c["expect"]["relevantBeliefs"]["shouldOnlyInclude"]), ("+".join(c["scope"]),))
            for c in cases
            if c.get("userId", "test-user") == user
        ]
        elsewhere = frozenset(b["_id"] for b in own if b["pinned"] or b["type"] == "open_question")
        yield Store("precisionmembench", user, [_belief(b, scopes) for b in own], asks, False, elsewhere)


def _belief(belief: dict[str, Any], scopes: set[str]) -> dict[str, Any]:
    return {
        "id": belief["_id"],
        "source": belief["_id"],
        "title": belief["canonical_name"].replace("_", " "),
        "aliases": belief["aliases"],
        "text": belief["content"],
        "tags": sorted(scope for scope in scopes if set(scope.split("+")) & set(belief["scope"])),
        "links": belief.get("participants"),
        "superseded_by": belief["superseded_by"],
        "status": "archived" if belief["superseded_by"] or belief["resolved_at"] else "active",
    }
