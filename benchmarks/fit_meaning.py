"""Fit the model that tells a changed fact and a repeat from a neighbour, and write its weights into the source.

python -m benchmarks.fit_meaning [--model NAME_OR_FOLDER] [--nli NAME_OR_FOLDER] [--data FOLDER ...]

Each tier gets two logistic regressions. Their thresholds come from cross-validation, a project at a time.
"""

import argparse
import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import coding_pairs
from holdtrue.core.inference import files
from holdtrue.core.inference.download import download
from holdtrue.core.inference.model import load
from holdtrue.writing.gates.meaning import weights
from holdtrue.writing.gates.meaning.models import Embedder
from holdtrue.writing.gates.meaning.weigher import RELATED, Weigher, may_repeat

SHORT_PAIRS = Path(__file__).parent / "data" / "short-pairs.jsonl"
SHORT_LABELS = {"revision": "conflict", "innocent": "compatible", "duplicate": "duplicate"}
# How much each kind of sample counts: a pair made to be close, two memories of one store, a one-line pair.
COUNTS = {"pair": 1.0, "ordinary": 0.7, "short": 0.25}
REPEAT_AGAINST_CHANGE = 0.35  # to question a repeat does less harm than to miss a change
# The share of close pairs that may be wrongly flagged as a change, and wrongly refused as a repeat, in each tier.
FALSE_ALARMS = {
    "change": {"words": 0.0, "words+embedding": 0.085, "words+inference": 0.09, "words+embedding+inference": 0.09},
    "repeat": {"words": None, "words+embedding": 0.025, "words+inference": 0.01, "words+embedding+inference": 0.008},
}
LABELS = {"change": "conflict", "repeat": "duplicate"}
RIDGE = 8.0
LOWEST_THRESHOLD = 0.4


@dataclass
class Sample:
    project: str
    kind: str
    label: str
    new: str
    old: str


@dataclass
class Row:
    sample: Sample
    signals: dict[str, float]
    open_to: tuple[str, ...]  # the outcomes that the reader would consider


def samples(folders: list[Path], embedder: Embedder) -> Iterator[Sample]:
    for project in coding_pairs.projects(folders):
        for pair in project.pairs:
            yield Sample(project.name, "pair", pair.label, pair.text, project.memories[pair.old])
        texts = list(project.memories.values())
        cosines = np.array(embedder.cosines(texts, texts)) - 2 * np.eye(len(texts))
        for text, nearest in zip(texts, cosines.argmax(axis=1), strict=True):
            yield Sample(project.name, "ordinary", "compatible", text, texts[nearest])
    for number, pair in enumerate(map(json.loads, SHORT_PAIRS.read_text(encoding="utf-8").splitlines())):
        yield Sample(f"short {number // 120}", "short", SHORT_LABELS[pair["label"]], pair["new"], pair["stored"])


def regress(signals: np.ndarray, truth: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The weight of each signal, and then the bias. Newton's method, with each weight held back by its spread."""
    inputs = np.c_[signals, np.ones(len(signals))]
    ridge = np.diag([*(RIDGE * (signals.var(axis=0) + 0.01)), 1e-6])
    fitted = np.zeros(inputs.shape[1])
    for _ in range(12):
        chances = 1 / (1 + np.exp(-inputs @ fitted))
        curvature = (inputs * (counts * chances * (1 - chances))[:, None]).T @ inputs + ridge
        fitted -= np.linalg.solve(curvature, inputs.T @ (counts * (chances - truth)) + ridge @ fitted)
    return fitted


def fit(outcome: str, rows: list[Row]) -> tuple[dict[str, float], np.ndarray]:
    """The weights, and each row's probability by weights that were fitted without its project."""
    signals = np.array([list(row.signals.values()) for row in rows], float)
    projects, kinds, labels = (column(rows, key) for key in ("project", "kind", "label"))
    truth, counts = labels == LABELS[outcome], np.array([COUNTS[kind] for kind in kinds])
    if outcome == "change":
        counts[labels == "duplicate"] *= REPEAT_AGAINST_CHANGE
    chances = np.zeros(len(rows))
    for project in set(projects):
        held = projects == project
        fitted = regress(signals[~held], truth[~held], counts[~held])
        chances[held] = 1 / (1 + np.exp(-signals[held] @ fitted[:-1] - fitted[-1]))
    *fitted, bias = regress(signals, truth, counts)
    return {"bias": bias, **dict(zip(rows[0].signals, fitted, strict=True))}, chances


def fit_tier(tier: str, rows: list[Row]) -> dict[str, dict[str, float]]:
    """Each outcome's weights and threshold. An outcome is answered only where it is the likelier of the two."""
    (change, of_change), (repeat, of_repeat) = fit("change", rows), fit("repeat", rows)
    if FALSE_ALARMS["repeat"][tier] is None:
        repeat, of_repeat = dict.fromkeys(repeat, 0.0) | {"bias": -9.0}, np.zeros(len(rows))
    kinds, labels = column(rows, "kind"), column(rows, "label")
    fitted = {}
    for outcome, numbers, chances, innocent in (
        ("change", change, of_change * (of_change > of_repeat), labels == "compatible"),
        ("repeat", repeat, of_repeat * (of_repeat >= of_change), labels != "duplicate"),
    ):
        chances *= [outcome in row.open_to for row in rows]
        allowed = FALSE_ALARMS[outcome][tier]
        threshold = 1.0 if allowed is None else float(np.quantile(chances[innocent & (kinds == "pair")], 1 - allowed))
        threshold = max(threshold, LOWEST_THRESHOLD)
        shares = (
            f"{kind} {label} {(chances[(kinds == kind) & (labels == label)] >= threshold).mean():.3f}"
            for kind, label in sorted(set(zip(kinds, labels, strict=True)))
        )
        print(f"{outcome}, {tier}, from {threshold:.2f}:", ", ".join(shares))
        fitted[outcome] = {"threshold": threshold, **numbers}
    return fitted


def column(rows: list[Row], key: str) -> np.ndarray:
    return np.array([getattr(row.sample, key) for row in rows])


def rows_of(reader: Weigher, given: list[Sample]) -> Iterator[Row]:
    for sample in given:
        for closeness, match in reader.matches(sample.new, sample.old)[:1]:
            signals = reader.signals(match)
            weighed = reader.weighs(sample.new) and closeness >= RELATED
            outcomes = ("change", "repeat") if may_repeat(match, signals) else ("change",)
            yield Row(sample, signals, outcomes if weighed else ())


def write(fitted: dict[str, list[dict[str, float]]]) -> None:
    path, tables = Path(weights.__file__), []
    for outcome, tiers in fitted.items():
        numbers = {name: tuple(round(float(tier.get(name, 0)), 2) + 0.0 for tier in tiers) for name in tiers[-1]}
        tables += [f'    "{outcome}": {{', *(f'        "{name}": {row},' for name, row in numbers.items()), "    },"]
    head, opening, rest = path.read_text(encoding="utf-8").partition(
        "_FITTED: dict[str, dict[str, tuple[float, ...]]] = {\n"
    )
    path.write_text(head + opening + "\n".join(tables) + rest[rest.index("\n}\n") :], encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs="+", default=[coding_pairs.DATA])
    parser.add_argument("--model", default=files.EMBEDDER)
    parser.add_argument("--nli", default=files.NLI)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model, inference = (load(Path(folder), download(Path(folder), name)) for name in (options.model, options.nli))
        embedder = Embedder(model.embed)
        given = list(samples(options.data, embedder))
        readers = [Weigher(), Weigher(embedder), Weigher(None, inference), Weigher(embedder, inference)]
        assert tuple(reader.tier for reader in readers) == weights.TIERS
        tiers = [fit_tier(reader.tier, list(rows_of(reader, given))) for reader in readers]
    write({outcome: [tier[outcome] for tier in tiers] for outcome in LABELS})


if __name__ == "__main__":
    main()
