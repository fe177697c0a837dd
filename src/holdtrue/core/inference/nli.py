"""Natural language inference: whether one statement contradicts another, or follows from it."""

from collections.abc import Sequence
from typing import NamedTuple

from holdtrue.core.inference.model import Model
from holdtrue.model.errors import ModelError


class Odds(NamedTuple):
    """Log odds against the two having nothing to do with each other."""

    contradiction: float
    entailment: float


def log_odds(model: Model, pairs: Sequence[tuple[str, str]]) -> list[Odds]:
    """For each premise and hypothesis. Raises ModelError."""
    labels = {str(label).lower(): int(column) for column, label in model.config.get("id2label", {}).items()}
    if not labels.keys() >= {*Odds._fields, "neutral"}:
        raise ModelError("bad_model", "That is no inference model.", "Run `holdtrue semantic setup --nli`.")
    logits = model.logits(pairs)
    against_neutral = logits[:, [labels[label] for label in Odds._fields]] - logits[:, [labels["neutral"]]]
    return [Odds(*row) for row in against_neutral.tolist()]
