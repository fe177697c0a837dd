"""Signals from the optional models: how close two statements are, and what the inference model makes of them."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from holdtrue.core.inference.model import Floats, Model, log_odds
from holdtrue.core.inference.space import Space
from holdtrue.model.sentences import assertions
from holdtrue.writing.gates.meaning.signals import Closest, Signals

_WHOLE_TEXT = 600  # characters
_SENTENCES, _WORDS_COMPARED = 4, 16
_NO_OPINION = 0.3  # the likeness of two words on one topic
_KEPT_VECTORS = 4_000
# Texts with nothing in common. Their cosine is 0.05 by one model and 0.75 by another, so it is taken as the zero.
_UNRELATED = ("The invoice is sent on Friday.", "Compile with debug symbols.", "My cat sleeps a lot.", "Use dark mode.")


class Embedder:
    """Cosines on one scale, whichever the model. Only sentences and single words are embedded, since those recur."""

    def __init__(self, embed: Callable[[Sequence[str]], Floats]) -> None:
        self._embed = embed
        self._vectors: dict[str, Floats] = {}
        unrelated = self.vectors(_UNRELATED)
        self._zero = float((unrelated @ unrelated.T)[np.triu_indices(len(unrelated), 1)].mean())

    def vectors(self, texts: Sequence[str]) -> Floats:
        if len(self._vectors) > _KEPT_VECTORS:
            self._vectors.clear()
        if missing := [text for text in dict.fromkeys(texts) if text not in self._vectors]:
            self._vectors.update(zip(missing, self._embed(missing), strict=True))
        return np.array([self._vectors[text] for text in texts])

    def of_a_text(self, text: str) -> Floats:
        """The mean of its first sentences' vectors, the longer counting more."""
        parts = list(islice(assertions(text), _SENTENCES)) or [text[:_WHOLE_TEXT]]
        return self._mean(parts, [len(part) + 1 for part in parts])

    def cosines(self, ours: Sequence[str], theirs: Sequence[str]) -> list[list[float]]:
        vectors = self.vectors([*ours, *theirs])
        cosines = vectors[: len(ours)] @ vectors[len(ours) :].T
        return [[self.on_scale(cosine) for cosine in row] for row in cosines.tolist()]

    def on_scale(self, cosine: float) -> float:
        return (cosine - self._zero) / max(1 - self._zero, 0.01)

    def signals(self, match: Closest) -> Signals:
        words = (
            *match.brought[:_WORDS_COMPARED],
            *match.old.words[:_WORDS_COMPARED],
            *match.left_out[:_WORDS_COMPARED],
        )
        self.vectors([match.new.verb, match.old.verb, *(word.word for word in words)])  # in one run of the model
        of_statements = self.cosines([match.new.text], [match.old.text])[0][0]
        of_texts = self.on_scale(float(self.of_a_text(match.new_text) @ self.of_a_text(match.old_text)))
        likeness = self._likeness_of_new_words(match)
        brought = [word.word for word in match.brought[:_WORDS_COMPARED]]
        left_out = [word.word for word in match.old.words[:_WORDS_COMPARED] if word in match.left_out]
        known = len(match.new.words) - len(likeness)
        return {
            "statements_close": of_statements,
            "statements_nearly_equal": max(of_statements - 0.7, 0),
            "statements_far": max(0.45 - of_statements, 0),
            "texts_close": of_texts,
            "words_alike": (known + sum(likeness)) / len(match.new.words),
            "least_alike_word": min(likeness, default=1),
            "differences_alike": self._likeness(brought, left_out),  # as two values for one slot are
            "verbs_alike": self._likeness([match.new.verb], [match.old.verb]),
        }

    def _likeness(self, ours: list[str], theirs: list[str]) -> float:
        if not (any(ours) and any(theirs)):
            return _NO_OPINION
        return self.on_scale(float(self._mean(ours) @ self._mean(theirs)))

    def _mean(self, texts: Sequence[str], weights: Sequence[int] | None = None) -> Floats:
        mean: Floats = np.average(self.vectors(texts), axis=0, weights=weights).astype(np.float32)
        return mean / np.linalg.norm(mean)

    def _likeness_of_new_words(self, match: Closest) -> list[float]:
        """How near each new word comes to an old one. "Erasure" is near "deletion", and a new subject near none."""
        old_words = dict.fromkeys(word.word for word in (*match.old.words, *match.left_out))
        new_words = [word.word for word in match.brought[:_WORDS_COMPARED]]
        return [max(row) for row in self.cosines(new_words, list(old_words)[:_WORDS_COMPARED])] if new_words else []


@lru_cache(maxsize=2)
def embedder_of(space: Space) -> Embedder:
    return Embedder(space.kept)


def inference_signals(model: Model, match: Closest, own_subjects: float) -> Signals:
    """The model calls "A runs on 80" and "B runs on 90" a contradiction, so that case has a signal of its own."""
    new, old = match.new.text, match.old.text
    forwards, backwards, whole = log_odds(model, [(old, new), (new, old), (match.old_text[:_WHOLE_TEXT], new)])
    return {
        "text_contradicts": whole.contradiction / 5,
        "text_entails": whole.entailment / 5,
        "text_surely_entails": _chance(whole.entailment, whole.contradiction),
        "statement_contradicts": forwards.contradiction / 5,
        "statement_entails": forwards.entailment / 5,
        "statement_surely_entails": _chance(forwards.entailment, forwards.contradiction),
        "contradict_both_ways": min(_chance(way.contradiction, way.entailment) for way in (forwards, backwards)),
        "contradicts_of_own_subject": _chance(forwards.contradiction, forwards.entailment) * own_subjects,
    }


def _chance(odds: float, other_odds: float) -> float:
    return math.exp(odds) / (1 + math.exp(odds) + math.exp(other_odds))
