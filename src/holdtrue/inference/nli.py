"""Natural language inference: how likely two statements are to contradict each other."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from holdtrue.inference.model import load
from holdtrue.model.errors import ModelError

_CHARACTERS = 600  # of each statement, so that a pair fits the model's window


def contradiction(home: Path, name: str, text: str, others: Sequence[str]) -> list[float]:
    """The probability that `text` contradicts each of `others`. Raises ModelError.

    A contradiction runs both ways, and a model's mistakes mostly don't, so the lower reading counts.
    """
    model = load(home, name)
    labels = {str(label).lower(): int(column) for column, label in model.config.get("id2label", {}).items()}
    if "contradiction" not in labels:
        raise ModelError("bad_model", f"{name} has no `contradiction` label.", "Run `holdtrue semantic setup --nli`.")
    pairs = [(other[:_CHARACTERS], text[:_CHARACTERS]) for other in others]
    logits = model.logits([*pairs, *((second, first) for first, second in pairs)])
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities = odds[:, labels["contradiction"]] / odds.sum(axis=1)
    return [float(lower) for lower in probabilities.reshape(2, -1).min(axis=0)]
