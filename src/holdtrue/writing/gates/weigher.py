"""Telling a changed fact and a repeat from a mere neighbour, by the optional models and a few fitted weights.

A change keeps the subject and brings a value. A compatible neighbour brings a subject of its own. A repeat brings
nothing. Each signal is a number, mostly from 0 to 1, and weights.py says how much it counts.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import islice, pairwise

import numpy as np

from holdtrue.core.index.terms import terms
from holdtrue.core.inference.model import Floats, Model, log_odds
from holdtrue.english import claim_words as vocabulary
from holdtrue.english.orders import is_order
from holdtrue.english.search_words import STOP_WORDS
from holdtrue.model.result import Frozen
from holdtrue.model.sentences import assertions
from holdtrue.writing.gates import weights
from holdtrue.writing.gates.parsing import CHARACTERS_READ, LIGHT, Token, kinds_of, tokenize, verb_at
from holdtrue.writing.gates.word_rules import Comparison

Signals = dict[str, float]

_STATEMENTS_READ = 30
_SUBJECT_WORDS = _FEW_WORDS = 5
_MAY_REPEAT = 2  # statements; a longer text is never refused on a model's word
_EMPTY = STOP_WORDS | vocabulary.FILLERS | vocabulary.AUXILIARIES | vocabulary.DETERMINERS | vocabulary.DENIALS

RELATED = 0.3  # the closeness below which two statements are not worth weighing
_REWORDED = 0.5  # the closeness below which one is no rewording of the other
_MOST_STATEMENTS, _MOST_WORDS, _MOST_CHARACTERS = 4, 16, 600  # of each text, for a model
_NO_OPINION = 0.3  # the likeness of two words on one topic
# Texts with nothing in common. Their cosine is 0.05 by one model and 0.75 by another, so it is taken as the zero.
_UNRELATED = ("The invoice is sent on Friday.", "Compile with debug symbols.", "My cat sleeps a lot.", "Use dark mode.")


class Sentence:
    def __init__(self, text: str) -> None:
        tokens = tokenize(re.sub(r"['’]s\b", "", re.sub(r"n['’]t\b", " not", text)))
        verb = verb_at(tokens)
        self.text = text
        self.unlinked = re.sub(r"\[\[[^\]]*]]", "", text)  # a link that two texts share doesn't make them alike
        self.words = _meaningful(tokens)
        self.subject = _meaningful(tokens[: verb or 3])[:_SUBJECT_WORDS]
        self.verb = next((token.word for token in _meaningful(tokens[verb:])), "")
        self.keys = {*(word.key for word in self.words), *terms(text)}  # with the parts of its identifiers
        self.affirmed, self.denied = set[str](), set[str]()
        self.is_negative = False  # whether its main clause denies or forbids
        denying, in_main_clause = False, True
        for token in tokens:
            in_main_clause = in_main_clause and token.word not in vocabulary.MAIN_CLAUSE_ENDS
            denying = token.word in vocabulary.DENIALS or (denying and token.word not in vocabulary.CLAUSE_ENDS)
            self.is_negative |= denying and in_main_clause
            if token in self.words:
                (self.denied if denying else self.affirmed).add(token.key)


@lru_cache(maxsize=2_000)
def _statements(text: str) -> tuple[Sentence, ...]:
    return tuple(islice((each for each in map(Sentence, assertions(text)) if each.words), _STATEMENTS_READ))


def _keys_in(sentences: Iterable[Sentence]) -> set[str]:
    return {key for sentence in sentences for key in sentence.keys}


class Closest(Frozen):
    """A statement of a new text, and the statement of a stored text that is closest to it."""

    closeness: float
    new: Sentence
    old: Sentence
    new_text: str
    old_text: str

    @cached_property
    def brought(self) -> list[Token]:
        """The new statement's words that the stored text lacks."""
        return _unknown(self.new.words, _keys_in(_statements(self.old_text)))

    @cached_property
    def left_out(self) -> list[Token]:
        """The stored text's words that the new one lacks."""
        words = (word for statement in _statements(self.old_text) for word in statement.words)
        return _unknown(words, _keys_in(_statements(self.new_text)))

    def signals(self) -> Signals:
        new, old, brought, left_out = self.new, self.old, self.brought, self.left_out
        stored, kept = _statements(self.old_text), [word for word in new.words if word not in brought]
        dropped = [word for word in old.words if word in left_out]
        old_pairs = {(a.key, b.key) for statement in stored for a, b in pairwise(statement.words)}
        affirmed = {key for statement in stored for key in statement.affirmed}
        denied = {key for statement in stored for key in statement.denied}
        own_subjects = not (set(new.subject).isdisjoint(brought) or set(old.subject).isdisjoint(left_out))
        rival_figure = any(a.kind == b.kind for a in brought if _is_figure(a) for b in left_out)
        rival_name = any(map(_is_name, brought)) and any(map(_is_name, dropped))
        return {
            "new_words_known": len(kept) / len(new.words),
            "old_words_kept": 1 - len(dropped) / len(old.words),
            "known_from_the_reason": len(_unknown(kept, stored[0].keys)) / len(new.words),
            "same_phrase": any((a.key, b.key) in old_pairs for a, b in pairwise(new.words)),
            "same_verb": new.verb == old.verb != "",
            "length": min(len(new.words), 12) / 12,
            "own_subjects": own_subjects,
            "own_openings": new.words[0] in brought and old.words[0] in left_out,
            "own_subject_and_value": own_subjects and (rival_figure or rival_name),
            "another_of_the_kind": any(a in brought and b not in brought for a, b in pairwise(new.subject)),
            "rival_figure": rival_figure,
            "unrelated_figure": any(map(_is_figure, brought)) and not rival_figure,
            "figure_left_out": any(map(_is_figure, dropped)),
            "same_figure": any(map(_is_figure, kept)),
            "new_name": any(map(_is_name, brought)),
            "rival_name": rival_name,
            "rival_tool": any(set(kinds_of(a)) & set(kinds_of(b)) for a in brought for b in left_out),
            "flipped": min(len((new.affirmed & (denied - affirmed)) | (new.denied & (affirmed - denied))), 2) / 2,
            "both_rule_it_out": bool(new.denied & denied),
            "negative": new.is_negative,
            "one_is_negative": new.is_negative != old.is_negative,
            "permits": bool(re.search(vocabulary.PERMITS, new.text)) and not new.is_negative,
            "tells_of_a_change": bool(re.search(vocabulary.TELLS_OF_A_CHANGE, self.new_text)),
            "says_also": bool(re.search(vocabulary.ADDS, new.text)),
            "is_an_order": is_order(new.text),
        }

    def may_repeat(self, signals: Signals) -> bool:
        """Refusing a change as a repeat would lose it. So no model may call it one if its words show something new."""
        is_short = len(_statements(self.new_text)) <= _MAY_REPEAT and len(self.new_text) <= CHARACTERS_READ
        brings_a_value = any(_is_figure(word) or _is_name(word) or word.kind == "label" for word in self.brought)
        drops_a_figure = signals["same_figure"] and signals["figure_left_out"]  # "on 19", after "on 18 until 19 is out"
        says_more = brings_a_value or drops_a_figure or signals["tells_of_a_change"] or "```" in self.new_text
        # The word rules read these better than a model: "A calls B" and "B calls A", "use tabs in Go" and "use tabs".
        only_rearranges = not self.brought and len(_statements(self.old_text)) == 1
        return is_short and not (says_more or only_rearranges or self._swaps_a_word())

    def _swaps_a_word(self) -> bool:
        """In a short statement, the word that differs is the point: "never commit to main", "never push to main"."""
        new, old = self.new, self.old
        own, left_out = len(self.brought), sum(word in self.left_out for word in old.words)
        if own == left_out == 1 and len(new.words) == len(old.words):
            return new.is_negative or self.brought[0].key not in LIGHT
        both_forbid = new.is_negative and old.is_negative and own and left_out
        return bool(both_forbid) and max(len(new.words), len(old.words)) <= _FEW_WORDS


def _meaningful(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.word not in _EMPTY and (len(token.word) > 1 or token.word.isalnum())]


def _unknown(words: Iterable[Token], keys: set[str]) -> list[Token]:
    """The words that these keys lack. A name may be there in the plural, and an identifier in its parts."""

    def is_known(word: Token) -> bool:
        spellings = (word.key, word.key.removesuffix("s"), f"{word.key}s") if word.kind == "name" else (word.key,)
        parts = terms(word.word) if word.kind in ("word", "name") else []
        return not keys.isdisjoint(spellings) or bool(parts and keys.issuperset(parts))

    return [word for word in words if not is_known(word)]


def _is_figure(word: Token) -> bool:
    """A number, a quantity or a time. A bare "one" is mostly a pronoun."""
    return word.kind not in ("word", "name", "label") and word.word != "one"


def _is_name(word: Token) -> bool:
    return word.kind == "name" or bool(kinds_of(word))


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


class Weigher(Frozen):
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
        stored = _statements(old_text)
        unchanged = {statement.text for statement in stored}
        ours = _most_alike([each for each in _statements(new_text) if each.text not in unchanged], stored)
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
    keys = _keys_in(others)
    return sorted(candidates, key=lambda each: -len(each.keys & keys))[:_MOST_STATEMENTS]


def _chance(odds: float, *other_odds: float) -> float:
    """The probability of an outcome, from its log odds and those of its rivals."""
    return math.exp(odds) / (1 + sum(map(math.exp, (odds, *other_odds))))
