"""Fit the numbers in holdtrue/reminders/weights.py, on the development projects.

python -m benchmarks.reminders.fit --work FOLDER [--data FOLDER]
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.models import fetched
from benchmarks.reminders import sets
from holdtrue.inference.files import EMBEDDER
from holdtrue.reminders import likely, subject, weights
from holdtrue.reminders.moment import COMMAND, FAILURE, PROMPT, Moment
from holdtrue.semantic import tiers

KINDS = {"prompt": PROMPT, "command": COMMAND, "error": FAILURE}
# How much each kind of store counts. In a crowded one, some of the memories that count as wrong are not.
VARIANTS = {"plain": 1.0, "cues": 0.3, "crowded": 0.15}
ORDINARY = 0.15  # ordinary calls are many, and much alike
PULL = 0.3  # towards a guess, which settles the weights that the data says little about
AGAINST = ("bias", "background", "trivial", "checks")  # the other signs speak for a memory


@dataclass
class Sample:
    project: str
    variant: str
    tier: str
    moment: sets.Labelled
    signs: dict[str, dict[str, float]]  # by candidate


def sample(projects: list[sets.Project], model: str, work: Path) -> list[Sample]:
    samples = []
    for project, variant in ((p, v) for p in projects for v in VARIANTS if p.has(v)):
        moments = project.moments() + (sets.ordinary_calls() if variant == "plain" else [])
        with sets.opened(project.memories(variant), model, work) as store:
            db, keys, root = store.catalog.db, store.project.keys, str(store.project.root)
            for labelled in (each for each in moments if each.kind in KINDS):
                command = labelled.text if labelled.kind == "command" else labelled.command
                moment = Moment(KINDS[labelled.kind], labelled.text, command, folder=root)
                for tier, space in (("words", None), ("meaning", tiers.space(store))):
                    about = subject.of(moment)
                    found = likely.candidates(db, moment.kind, about, keys, space) if about else []
                    weighed = [each for each in found if each.chance and (not space or "meaning" in each.signs)]
                    signs = {each.id: each.signs for each in weighed}
                    samples.append(Sample(project.folder.name, variant, tier, labelled, signs))
    return samples


def fit(samples: list[Sample], names: list[str]) -> dict[str, float]:
    """Newton's method on the chance that a softmax over the candidates and silence picks what is needed."""
    scale = np.array([10.0 if name in ("meaning", "background", "trivial", "bias") else 1.0 for name in names])
    cases = []
    for each in samples:
        judged = {id: signs for id, signs in each.signs.items() if id not in each.moment.fine}
        table = np.array([[signs.get(name, 0.0) for name in names] for signs in (*judged.values(), {})]) * scale
        right = [id in each.moment.needs for id in judged]
        share = VARIANTS[each.variant] * (ORDINARY if each.moment.ordinary else 1)
        cases += [(table, np.array([*right, not any(right)]), share)] if judged else []
    fitted = guess = np.array([-1.0 if name in AGAINST else 1.0 for name in names])
    for _ in range(20):
        slope, curve = PULL * (fitted - guess), PULL * np.eye(len(names))
        for table, right, share in cases:
            chances = np.exp(table @ fitted - (table @ fitted).max())
            chances /= chances.sum()
            centred = table - chances @ table
            slope = slope + share * (chances - chances * right / (chances * right).sum()) @ table
            curve = curve + share * (centred.T * chances) @ centred
        free = (fitted != 0) | (slope * guess < 0)  # a weight may fall to nothing, but not change sides
        step = np.zeros(len(names))
        step[free] = np.linalg.solve(curve[free][:, free], slope[free])
        fitted = guess * np.maximum(0, guess * (fitted - step / max(1.25, np.abs(step).max() / 2)))
    return dict(zip(names, (fitted * scale).round(1).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--work", type=Path, required=True, help="keeps the model and the embeddings between runs")
    parser.add_argument("--data", type=Path, help="more projects, in its folder coding/")
    options = parser.parse_args()
    projects = sets.projects(sets.DATA / "coding") + (sets.projects(options.data / "coding") if options.data else [])
    samples = sample(projects, fetched(EMBEDDER, options.work), options.work)
    for tier, scales in (("words", weights.BY_WORDS), ("meaning", weights.BY_MEANING)):
        for label, kind in KINDS.items():
            chosen = [each for each in samples if (each.tier, each.moment.kind) == (tier, label)]
            names = [name for name in scales[kind] if any(name in signs for s in chosen for signs in s.signs.values())]
            print(tier, kind, fit(chosen, names))


if __name__ == "__main__":
    main()
