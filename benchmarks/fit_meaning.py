"""Fit the model that tells a changed fact and a repeat from a neighbour, and write its weights into the source.

python -m benchmarks.fit_meaning [--model NAME_OR_FOLDER] [--nli NAME_OR_FOLDER] [--data FOLDER ...]

Each tier gets two logistic regressions. Their thresholds come from cross-validation, a project at a time.
"""

import argparse
import functools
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
from holdtrue.writing.gates import weights
from holdtrue.writing.gates.weigher import RELATED, Embedder, Weigher

SHORT_PAIRS = Path(__file__).parent / "data" / "short-pairs.jsonl"
SHORT_LABELS = {"revision": "conflict", "innocent": "compatible", "duplicate": "duplicate"}
# How much each kind of sample counts: a pair made to be close, two memories of one store, a one-line pair.
COUNTS = {"pair": 1.0, "ordinary": 0.7, "short": 0.25}
# The share of close pairs that may be wrongly flagged as a change, and wrongly refused as a repeat. Whoever sets up
# the inference model has asked to hear of more.
FALSE_ALARMS = {"change": 0.055, "repeat": 0.015}
FALSE_ALARMS_WITH_INFERENCE = {"change": 0.1, "repeat": 0.015}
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
    open_to: tuple[str, ...]  # the outcomes that the weigher would consider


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
    chances = np.zeros(len(rows))
    for project in set(projects):
        held = projects == project
        fitted = regress(signals[~held], truth[~held], counts[~held])
        chances[held] = 1 / (1 + np.exp(-signals[held] @ fitted[:-1] - fitted[-1]))
    *fitted, bias = regress(signals, truth, counts)
    return {"bias": bias, **dict(zip(rows[0].signals, fitted, strict=True))}, chances


def fit_tier(tier: str, allowed: dict[str, float], rows: list[Row]) -> dict[str, dict[str, float]]:
    """Each outcome's weights and threshold. An outcome is answered only where it is the likelier of the two."""
    (change, of_change), (repeat, of_repeat) = fit("change", rows), fit("repeat", rows)
    kinds, labels = column(rows, "kind"), column(rows, "label")
    fitted = {}
    for outcome, numbers, chances, innocent in (
        ("change", change, of_change * (of_change > of_repeat), labels == "compatible"),
        ("repeat", repeat, of_repeat * (of_repeat >= of_change), labels != "duplicate"),
    ):
        chances *= [outcome in row.open_to for row in rows]
        threshold = float(np.quantile(chances[innocent & (kinds == "pair")], 1 - allowed[outcome]))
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


def rows_of(weigher: Weigher, given: list[Sample]) -> Iterator[Row]:
    for sample in given:
        for match in weigher.matches(sample.new, sample.old)[:1]:
            signals = weigher.signals(match)
            outcomes = ("change", "repeat") if weigher.may_repeat(match, signals) else ("change",)
            yield Row(sample, signals, outcomes if match.closeness >= RELATED else ())


def write(tiers: list[dict[str, dict[str, float]]]) -> None:
    def numbers(name: str, outcome: str) -> tuple[float, ...]:
        return tuple(round(float(tier[outcome].get(name, 0)), 2) + 0.0 for tier in tiers)

    rows = (f'    "{name}": {numbers(name, "change"), numbers(name, "repeat")},\n' for name in tiers[-1]["change"])
    path = Path(weights.__file__)
    head, opening, _ = path.read_text(encoding="utf-8").partition(" = {\n")
    path.write_text(head + opening + "".join(rows) + "}\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, nargs="+", default=[coding_pairs.DATA])
    parser.add_argument("--model", default=files.EMBEDDER)
    parser.add_argument("--nli", default=files.NLI)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model, inference = (load(Path(folder), download(Path(folder), name)) for name in (options.model, options.nli))
        vector = functools.cache(lambda text: model.embed([text])[0])
        embedder = Embedder(lambda texts: np.array(list(map(vector, texts))))
        given = list(samples(options.data, embedder))
        tiers = []
        for embeds, infers in weights.TIERS:
            weigher = Weigher(embedder if embeds else None, inference if infers else None)
            allowed = FALSE_ALARMS_WITH_INFERENCE if infers else FALSE_ALARMS
            tiers.append(fit_tier(f"embedding {embeds}, inference {infers}", allowed, list(rows_of(weigher, given))))
    write(tiers)


if __name__ == "__main__":
    main()
