"""Fit the numbers in retrieval/recall/weights.py, on the stores that are not held out.

    python -m benchmarks.fit_ranking --work FOLDER --data FOLDER --tier lexical

Paste the ranking's weights, then run it again for the chances, which depend on them.
"""

import argparse
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks import recall_sets
from benchmarks.inside import Inside
from benchmarks.recall_quality import add_model_options, strangers, use_tier
from benchmarks.recall_sets import Ask, Store
from holdtrue.core.index.places import Filter
from holdtrue.retrieval.recall import ranking, signals
from holdtrue.retrieval.recall.budget import BUDGETS
from holdtrue.retrieval.recall.finder import Query
from holdtrue.retrieval.recall.recall import find

TIERS = {
    "lexical": (signals.LEXICAL, signals.LEXICAL_CHANCE),
    "semantic": (signals.SEMANTIC, signals.SEMANTIC_CHANCE),
    "reranked": (signals.RERANKED, signals.SEMANTIC_CHANCE),
}
DEPTH = 30
JUDGED = 5  # hits of each question that the chances are fitted on
PULL = 0.005  # towards the present weights, which settles those that the data says little about


@dataclass
class Sample:
    set: str
    right: list[bool]
    signals: list[dict[str, float]]
    evidence: list[dict[str, float]]


def sample(home: Inside, store: Store, ask: Ask) -> Sample:
    request = Query(query=ask.query, budget=BUDGETS["large"], wanted=Filter(ask.tags), limit=DEPTH, spread=0)
    found = find(home, home.view(), request)
    hits = found.ranked[:DEPTH]
    evidence = ranking.evidence(found.question, hits) if found.question else []
    right = [hit.entry.record.source in ask.gold for hit in hits]
    return Sample(store.set, right, [hit.candidate.signals for hit in hits], evidence)


def matrix(rows: list[dict[str, float]], names: list[str]) -> np.ndarray:
    return np.array([[row.get(name, 0.0) for name in names] for row in rows])


def shares(samples: list[Sample]) -> list[float]:
    """A larger set counts for more, though not in proportion."""
    sizes = Counter(each.set for each in samples)
    return [sizes[each.set] ** -0.5 / sum(size**0.5 for size in sizes.values()) for each in samples]


def fit_ranking(samples: list[Sample], start: dict[str, float]) -> dict[str, float]:
    """Newton's method on the chance that a softmax over a question's hits picks a right one."""
    samples = [each for each in samples if any(each.right)]
    tables = [matrix(each.signals, list(start)) for each in samples]
    fitted = prior = np.array(list(start.values()))
    for _ in range(20):
        slope, curve = PULL * (fitted - prior), PULL * np.eye(len(prior))
        for each, table, share in zip(samples, tables, shares(samples), strict=True):
            chances = np.exp(table @ fitted - (table @ fitted).max())
            chances /= chances.sum()
            target = chances * each.right / (chances * each.right).sum()
            centred = table - chances @ table
            slope += share * (chances - target) @ table
            curve += share * (centred.T * chances) @ centred
        fitted = fitted - 0.7 * np.linalg.solve(curve, slope)
    return dict(zip(start, fitted.round(2).tolist(), strict=True))


def fit_chance(samples: list[Sample], names: list[str]) -> dict[str, float]:
    """Logistic regression of whether a hit is right."""
    table = matrix([row for each in samples for row in each.evidence[:JUDGED]], names)
    right = np.array([flag for each in samples for flag in each.right[:JUDGED]])
    share = np.repeat(shares(samples), [len(each.right[:JUDGED]) for each in samples])
    fitted = np.zeros(len(names))
    for _ in range(20):
        chances = 1 / (1 + np.exp(-table @ fitted))
        curve = (table.T * share * chances * (1 - chances)) @ table + PULL * np.eye(len(names))
        fitted -= np.linalg.solve(curve, (share * (chances - right)) @ table + PULL * fitted)
    return dict(zip(names, fitted.round(2).tolist(), strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--tier", choices=TIERS, default="lexical")
    add_model_options(parser)
    options = parser.parse_args()
    os.environ["HOLDTRUE_USAGE"] = "off"
    stores = [store for store in recall_sets.load(options.data) if store.fitted]
    samples = []
    for store in stores:
        foreign = [Ask(ask.query, frozenset()) for ask in strangers(store, stores)[::3] if store.set != "notes"]
        with recall_sets.opened(store, options.work) as home:
            use_tier(home, options.tier, options)
            samples += [sample(home, store, ask) for ask in store.asks + foreign]
    ranking, chance = TIERS[options.tier]
    print("alone:", fit_ranking([each for each in samples if each.set != "locomo"], ranking.alone))
    print("in a thread:", fit_ranking([each for each in samples if each.set == "locomo"], ranking.in_a_thread))
    print("chance:", fit_chance(samples, list(chance)))


if __name__ == "__main__":
    main()
