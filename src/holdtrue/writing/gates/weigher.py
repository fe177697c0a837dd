"""Telling a changed fact and a repeat from a mere neighbour, by the optional models and a few fitted weights."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np

from holdtrue.core.inference.model import Floats, Model, log_odds
from holdtrue.model.result import frozen
from holdtrue.model.sentences import assertions
from holdtrue.writing.gates import weights
from holdtrue.writing.gates.statements import Closest, Sentence, Signals, keys_in, statements
from holdtrue.writing.gates.word_rules import Comparison

RELATED = 0.3  # the closeness below which two statements are not worth weighing
_REWORDED = 0.5  # the closeness below which one is no rewording of the other
_MOST_STATEMENTS, _MOST_WORDS, _MOST_CHARACTERS = 4, 16, 600  # of each text, for a model
_NO_OPINION = 0.3  # the likeness of two words on one topic
# Texts with nothing in common. Their cosine is 0.05 by one model and 0.75 by another, so it is taken as the zero.
_UNRELATED = ("The invoice is sent on Friday.", "Compile with debug symbols.", "My cat sleeps a lot.", "Use dark mode.")


class Embedder:
    """Cosines on one scale, whichever the model. Only sentences and single words are embedded, since those recur."""

    def __init__(self, embed: Callable[[Sequence[str]], Floats]) -> None:
        self._embed = embed
        unrelated = embed(_UNRELATED)
        self._zero = float((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean())

    def on_scale(self, cosine: float) -> float:
        return (cosine - self._zero) / max(1 - self._zero, 0.01)

    def cosines(self, ours: Sequence[str], theirs: Sequence[str]) -> list[list[float]]:
        vectors = self._embed([*ours, *theirs])
        cosines = vectors[: len(ours)] @ vectors[len(ours) :].T
        return [[self.on_scale(cosine) for cosine in row] for row in cosines.tolist()]

    def of_a_text(self, text: str) -> Floats:
        """The mean of its first sentences' vectors, the longer counting more."""
        parts = list(islice(assertions(text), _MOST_STATEMENTS)) or [text[:_MOST_CHARACTERS]]
        return self._mean(parts, [len(part) + 1 for part in parts])

    def signals(self, match: Closest) -> Signals:
        brought = [word.word for word in match.brought[:_MOST_WORDS]]
        dropped = [word.word for word in match.old.words[:_MOST_WORDS] if word in match.left_out]
        old_words = list(dict.fromkeys(word.word for word in (*match.old.words, *match.left_out)))[:_MOST_WORDS]
        # How near each new word comes to an old one. "Erasure" is near "deletion", and a new subject near none.
        likeness = [max(row) for row in self.cosines(brought, old_words)]
        return {
            "statements_close": match.closeness,
            "statements_nearly_equal": max(match.closeness - 0.7, 0),
            "statements_far": max(0.45 - match.closeness, 0),
            "words_alike": 1 - (len(likeness) - sum(likeness)) / len(match.new.words),
            "least_alike_word": min(likeness, default=1),
            "differences_alike": self._likeness(brought, dropped),  # as two values for one slot are
            "verbs_alike": self._likeness([match.new.verb], [match.old.verb]),
        }

    def _likeness(self, ours: list[str], theirs: list[str]) -> float:
        return self.on_scale(float(self._mean(ours) @ self._mean(theirs))) if any(ours) and any(theirs) else _NO_OPINION

    def _mean(self, texts: Sequence[str], shares: Sequence[int] | None = None) -> Floats:
        mean: Floats = np.average(self._embed(texts), axis=0, weights=shares).astype(np.float32)
        return mean / np.linalg.norm(mean)


@frozen
class Weigher:
    """It has at least one of the two models."""

    embedder: Embedder | None
    inference: Model | None

    def compare(self, new_text: str, old_text: str) -> Comparison | None:
        """`suspect` or `duplicate`, or None if the new text seems to be neither. The weights know only English."""
        is_latin = sum(map(str.isascii, new_text)) >= 0.9 * len(new_text)
        matches = self.matches(new_text, old_text) if is_latin else []
        if not matches or matches[0].closeness < RELATED:
            return None
        best = self._weigh(matches[0])
        is_partly_new = best and best.kind == "duplicate" and any(self._kind(each) != best.kind for each in matches[1:])
        return None if is_partly_new else best

    def matches(self, new_text: str, old_text: str) -> list[Closest]:
        """Each new statement with the old one that is closest to it. The closest pair comes first."""
        stored = statements(old_text)
        unchanged = {statement.text for statement in stored}
        ours = _most_alike([each for each in statements(new_text) if each.text not in unchanged], stored)
        theirs = _most_alike(stored, ours)
        if not (ours and theirs):
            return []
        if self.embedder:
            closeness = self.embedder.cosines([new.unlinked for new in ours], [old.unlinked for old in theirs])
        else:
            closeness = [[len(new.keys & old.keys) / len(new.keys) for old in theirs] for new in ours]
        found = [
            Closest(max(row), new, theirs[row.index(max(row))], new_text, old_text)
            for new, row in zip(ours, closeness, strict=True)
        ]
        return sorted(found, key=lambda match: -match.closeness)

    def signals(self, match: Closest) -> Signals:
        signals = match.signals() | (self.embedder.signals(match) if self.embedder else {})
        if self.inference:
            premises = (match.old.text, match.old_text[:_MOST_CHARACTERS])
            statement, text = log_odds(self.inference, [(premise, match.new.text) for premise in premises])
            signals |= {
                "text_contradicts": text.contradiction / 5,
                "text_entails": text.entailment / 5,
                "text_surely_entails": _chance(text.entailment, text.contradiction),
                "statement_contradicts": statement.contradiction / 5,
                # The model calls "A runs on 80" and "B runs on 90" a contradiction.
                "contradicts_of_own_subject": _chance(*statement) * signals["own_subjects"],
            }
        return signals

    def may_repeat(self, match: Closest, signals: Signals) -> bool:
        """An inference model also finds what a text only takes for granted, which is still worth saying."""
        return match.may_repeat(signals) and not (self.inference and self.embedder and match.closeness < _REWORDED)

    def _weigh(self, match: Closest) -> Comparison | None:
        signals = {"bias": 1.0, **self.signals(match)}
        tier = weights.TIERS.index((bool(self.embedder), bool(self.inference)))
        change, repeat = (
            _chance(sum(weights.FITTED[name][outcome][tier] * value for name, value in signals.items()))
            for outcome in (0, 1)
        )
        enough_for_change, enough_for_repeat = (of[tier] for of in weights.FITTED["threshold"])
        if repeat >= max(enough_for_repeat, change) and self.may_repeat(match, signals):
            return Comparison("duplicate", "the same in other words", repeat)
        is_suspect = change >= enough_for_change and change > repeat
        return Comparison("suspect", "it may be out of date", change) if is_suspect else None

    def _kind(self, match: Closest) -> str:
        return weighed.kind if (weighed := self._weigh(match)) else ""


def _most_alike(candidates: Iterable[Sentence], others: Iterable[Sentence]) -> list[Sentence]:
    keys = keys_in(others)
    return sorted(candidates, key=lambda each: -len(each.keys & keys))[:_MOST_STATEMENTS]


def _chance(odds: float, *other_odds: float) -> float:
    """The probability of an outcome, from its log odds and those of its rivals."""
    return math.exp(odds) / (1 + sum(map(math.exp, (odds, *other_odds))))
