"""Comparing two memories sentence by sentence, with whichever models are set up."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from holdtrue.model.result import frozen
from holdtrue.writing.gates.meaning import weights
from holdtrue.writing.gates.meaning.signals import Closest, Signals, of_words, tells_of_a_change
from holdtrue.writing.gates.meaning.statements import Sentence, is_value, statements
from holdtrue.writing.gates.parsing import CHARACTERS_READ, LIGHT
from holdtrue.writing.gates.word_rules import Comparison

if TYPE_CHECKING:
    from holdtrue.core.inference.model import Model
    from holdtrue.writing.gates.meaning.models import Embedder

_MOST_STATEMENTS = 4  # of each text, for the embedding model: those with most words in common
RELATED = 0.3  # the closeness below which two statements are not worth weighing
_REWORDED = 0.5  # the closeness below which one is no rewording of the other
_FEW_WORDS = 5
_MAY_REPEAT = 2  # statements; a longer text is never refused on a model's word


@frozen
class Weigher:
    embedder: Embedder | None = None
    inference: Model | None = None

    @property
    def tier(self) -> str:
        """Its name in weights.py."""
        return "+".join(["words", *["embedding"] * bool(self.embedder), *["inference"] * bool(self.inference)])

    def weighs(self, new_text: str) -> bool:
        """The weights know only English. With no model, they are trusted only where the text tells of a change."""
        is_latin = sum(map(str.isascii, new_text)) >= 0.9 * len(new_text)
        return is_latin and (self.tier != "words" or tells_of_a_change(new_text))

    def verdict(self, new_text: str, old_text: str) -> Comparison | None:
        """`suspect` or `duplicate`, or None if the new text seems to be neither."""
        matches = self.matches(new_text, old_text) if self.weighs(new_text) else []
        if not matches or matches[0][0] < RELATED:
            return None
        signals = self.signals(best := matches[0][1])
        change, repeat = self._chance("change", signals), self._chance("repeat", signals)
        if self._repeats(best, signals) and all(self._repeats(other, self.signals(other)) for _, other in matches[1:]):
            return Comparison("duplicate", "the same in other words", repeat)
        is_suspect = change >= weights.of("change", self.tier)["threshold"] and change > repeat
        return Comparison("suspect", "it may be out of date", change) if is_suspect else None

    def matches(self, new_text: str, old_text: str) -> list[tuple[float, Closest]]:
        """Each new statement with the old one that is closest to it, and how close. The closest pair comes first."""
        stored = statements(old_text)
        unchanged = {statement.text for statement in stored}
        ours = _most_alike([each for each in statements(new_text) if each.text not in unchanged], stored)
        theirs = _most_alike(list(stored), tuple(ours))
        if not (ours and theirs):
            return []
        if self.embedder:
            closeness = self.embedder.cosines([new.text for new in ours], [old.text for old in theirs])
        else:
            closeness = [[len(new.keys & old.keys) / len(new.keys) for old in theirs] for new in ours]
        found = [
            (max(row), Closest(new, theirs[row.index(max(row))], new_text, old_text))
            for new, row in zip(ours, closeness, strict=True)
        ]
        return sorted(found, key=lambda pair: -pair[0])

    def signals(self, match: Closest) -> Signals:
        signals = of_words(match)
        if self.embedder:
            signals |= self.embedder.signals(match)
        if self.inference:
            from holdtrue.writing.gates.meaning.models import inference_signals

            signals |= inference_signals(self.inference, match, signals["own_subjects"])
        return signals

    def _repeats(self, match: Closest, signals: Signals) -> bool:
        to_beat = max(weights.of("repeat", self.tier)["threshold"], self._chance("change", signals))
        return self._chance("repeat", signals) >= to_beat and may_repeat(match, signals)

    def _chance(self, outcome: str, signals: Signals) -> float:
        """The probability of a "change" or a "repeat"."""
        fitted = weights.of(outcome, self.tier)
        return 1 / (1 + math.exp(-fitted["bias"] - sum(fitted[name] * value for name, value in signals.items())))


def may_repeat(match: Closest, signals: Signals) -> bool:
    """Refusing a change as a repeat would lose it. So no model may call it one if its words show something new."""
    is_short = len(statements(match.new_text)) <= _MAY_REPEAT and len(match.new_text) <= CHARACTERS_READ
    brings_a_value = any(map(is_value, match.brought))
    drops_a_figure = signals["same_figure"] and signals["figure_left_out"]  # "on 19", after "on 18 until 19 is out"
    # The word rules read these better than a model: "A calls B" and "B calls A", or "use tabs in Go" and "use tabs".
    only_rearranges = not match.brought and len(statements(match.old_text)) == 1
    says_more = brings_a_value or drops_a_figure or signals["tells_of_a_change"] or "```" in match.new_text
    # An inference model also finds what a text only takes for granted, which is still worth saying.
    only_implied = "text_entails" in signals and signals.get("statements_close", 1) < _REWORDED
    return is_short and not (says_more or only_implied or only_rearranges or _swaps_a_word(match))


def _swaps_a_word(match: Closest) -> bool:
    """In a short statement, the word that differs is the point: "never commit to main", "never push to main"."""
    new, old = match.new, match.old
    own, left_out = len(match.brought), sum(word in match.left_out for word in old.words)
    one_for_one = own == left_out == 1 and len(new.words) == len(old.words)
    if one_for_one and not new.is_negative and match.brought[0].key in LIGHT:
        return False
    both_forbid = new.is_negative and old.is_negative and own and left_out
    return one_for_one or bool(both_forbid and max(len(new.words), len(old.words)) <= _FEW_WORDS)


def _most_alike(candidates: list[Sentence], others: tuple[Sentence, ...]) -> list[Sentence]:
    keys = frozenset().union(*(other.keys for other in others))
    return sorted(candidates, key=lambda each: -len(each.keys & keys))[:_MOST_STATEMENTS]
