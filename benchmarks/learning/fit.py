"""Fits the test of whether a sentence is lasting, and writes its weights: python -m benchmarks.learning.fit

The examples are synthetic and model-labelled. None comes from the conversations that `quality` scores.
"""

import json
from collections import Counter
from collections.abc import Iterator

import numpy as np

from benchmarks.learning.quality import DATA, lines
from holdtrue.learning import typed
from holdtrue.learning.mining import lasting

COMMON = 25  # examples that a word must be in to keep its place in an outline
FEWEST = 3  # examples that a sign must be in to get a weight
SMALLEST_WEIGHT = 0.1


def examples() -> Iterator[tuple[str, bool]]:
    """Of a lasting turn with several sentences, the label does not say which one lasts."""
    for turn in lines(DATA / "sentences.jsonl") + lines(DATA.parent / "capture-development.jsonl"):
        sentences = typed.sentences(turn["text"])
        if len(sentences) == 1 or not turn["keep"]:
            yield from ((sentence, turn["keep"]) for sentence in sentences)


def regress(table: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """Newton's method. A sign's weight is held back the more, the less it tells the two kinds apart by itself."""
    among_lasting, among_others = ((table[truth == kind].sum(axis=0) + 2) / sum(truth == kind) for kind in (1, 0))
    ridge = (np.abs(np.log(among_lasting / among_others)) + 0.3) ** -2
    weights = np.zeros(table.shape[1])
    for _ in range(10):
        chances = 1 / (1 + np.exp(-table @ weights))
        curvature = (table.T * chances * (1 - chances)) @ table + np.diag(ridge)
        weights -= np.linalg.solve(curvature, table.T @ (chances - truth) + ridge * weights)
    return weights


def main() -> None:
    sentences, truth = zip(*examples(), strict=True)
    having = Counter(word for sentence in sentences for word in set(lasting.tokens(sentence)))
    common = {word for word, times in having.items() if times >= COMMON}
    rows = [lasting.signs(sentence, common) for sentence in sentences]
    signs = sorted(sign for sign, times in Counter(sign for row in rows for sign in row).items() if times >= FEWEST)
    fitted = regress(np.array([[sign in row for sign in signs] for row in rows], float), np.array(truth, float))
    weights = {sign: round(w, 2) for sign, w in zip(signs, fitted.tolist(), strict=True) if abs(w) >= SMALLEST_WEIGHT}
    lasting.FITTED.write_text(json.dumps({"common": sorted(common), "weights": weights}) + "\n", encoding="utf-8")
    print(f"{len(weights):,} weights from {len(sentences):,} sentences, {sum(truth):,} of them lasting")


if __name__ == "__main__":
    main()
