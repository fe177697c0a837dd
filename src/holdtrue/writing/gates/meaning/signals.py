"""What the words of two statements say about whether the new one changes the old one, repeats it, or adds to it.

A change keeps the subject and brings a value. A compatible neighbour brings a subject of its own. A repeat brings
nothing. Each signal is a number from 0 to 1, and weights.py says how much it counts.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from holdtrue.core.index.terms import terms
from holdtrue.english import claim_words as vocabulary
from holdtrue.english.orders import is_order
from holdtrue.writing.gates.meaning.statements import Sentence, is_figure, is_name, share_known, statements
from holdtrue.writing.gates.parsing import MANY, Token, kinds_of

Signals = dict[str, float]

_CHANGED = re.compile(
    r"(?<![\w.`])(?:now(?!\()|no longer|any ?more|(?<!\ba )moved|switched|upgraded|migrated|replaced|dropped|again"
    r"|back on|ha(?:s|ve) been)\b",
    re.I,
)
_ADDS = re.compile(r"\b(?:also|too|as well)\b", re.I)
_PERMITS = re.compile(r"\b(?:can|may|fine|safe|allowed|permitted|ok|okay|directly|any)\b", re.I)


def tells_of_a_change(text: str) -> bool:
    return bool(_CHANGED.search(text))


@dataclass(frozen=True)
class Closest:
    """A statement of a new text, and the statement of a stored text that is closest to it."""

    new: Sentence
    old: Sentence
    new_text: str
    old_text: str

    @cached_property
    def old_keys(self) -> frozenset[str]:
        return frozenset().union(*(statement.keys for statement in statements(self.old_text)))

    @cached_property
    def new_keys(self) -> frozenset[str]:
        return frozenset().union(*(statement.keys for statement in statements(self.new_text)))

    @cached_property
    def brought(self) -> list[Token]:
        """The new statement's words that the stored text lacks."""
        return [word for word in self.new.words if share_known(word, self.old_keys) < 1]

    @cached_property
    def left_out(self) -> list[Token]:
        """The stored text's words that the new one lacks."""
        words = (word for statement in statements(self.old_text) for word in statement.words)
        return [word for word in words if share_known(word, self.new_keys) < 1]


def of_words(match: Closest) -> Signals:
    return {**_overlap(match), **_subjects(match), **_values(match), **_polarity(match), **_wording(match)}


def _overlap(match: Closest) -> Signals:
    new, opening = match.new, statements(match.old_text)[0]
    old_pairs = {(a.key, b.key) for statement in statements(match.old_text) for a, b in pairwise(statement.words)}
    return {
        "new_words_known": _mean(share_known(word, match.old_keys) for word in new.words),
        "old_words_kept": _mean(share_known(word, match.new_keys) for word in match.old.words),
        "known_from_the_reason": _mean(w not in match.brought and not share_known(w, opening.keys) for w in new.words),
        "same_phrase": any((a.key, b.key) in old_pairs for a, b in pairwise(new.words)),
        "same_verb": new.verb == match.old.verb != "",
        "new_verb": new.verb not in ("", "use", "uses") and match.old_keys.isdisjoint(terms(new.verb)),
        "length": min(len(new.words), 12) / 12,
    }


def _subjects(match: Closest) -> Signals:
    new, old, brought = match.new, match.old, match.brought
    return {
        "subject_known": _mean((share_known(word, match.old_keys) for word in new.subject), 0.5),
        "own_subjects": _have_own_subjects(match),
        "own_openings": new.words[0] in brought and old.words[0] in match.left_out,
        "another_of_the_kind": any(a in brought and b not in brought for a, b in pairwise(new.subject)),
        "another_environment": any(vocabulary.SYNONYMS.get(w.word, w.word) in vocabulary.SETTINGS for w in brought),
    }


def _have_own_subjects(match: Closest) -> bool:
    new_has_one = any(word in match.brought for word in match.new.subject)
    return new_has_one and any(word in match.left_out for word in match.old.subject)


def _values(match: Closest) -> Signals:
    new_figures, old_figures = (list(filter(is_figure, words)) for words in (match.brought, match.left_out))
    new_names, old_names = (list(filter(is_name, words)) for words in (match.brought, match.left_out))
    kept = [word for word in match.new.words if word not in match.brought]
    rival_figure = any(new.kind == old.kind for new in new_figures for old in old_figures)
    rival_name = bool(new_names) and any(name in match.old.words for name in old_names)
    return {
        "rival_figure": rival_figure,
        "unrelated_figure": bool(new_figures) and not rival_figure,
        "figure_left_out": any(figure in match.old.words for figure in old_figures),
        "same_figure": any(map(is_figure, kept)),
        "new_name": bool(new_names),
        "rival_name": rival_name,
        "rival_tool": any(set(kinds_of(new)) & set(kinds_of(old)) for new in new_names for old in old_names),
        "same_name": any(map(is_name, kept)),
        "own_subject_and_value": (rival_figure or rival_name) and _have_own_subjects(match),
    }


def _polarity(match: Closest) -> Signals:
    new, stored = match.new, statements(match.old_text)
    affirmed = frozenset().union(*(statement.affirmed for statement in stored))
    denied = frozenset().union(*(statement.denied for statement in stored))
    flipped = (new.affirmed & (denied - affirmed)) | (new.denied & (affirmed - denied))
    return {
        "flipped": min(len(flipped), 2) / 2,
        "affirms_what_was_ruled_out": bool(new.affirmed & denied),
        "both_rule_it_out": bool(new.denied & denied),
        "negative": new.is_negative,
        "one_is_negative": new.is_negative != match.old.is_negative,
        "permits": bool(_PERMITS.search(new.text)) and not new.is_negative,
    }


def _wording(match: Closest) -> Signals:
    return {
        "tells_of_a_change": tells_of_a_change(match.new_text),
        "says_also": bool(_ADDS.search(match.new.text)),
        "is_an_order": is_order(match.new.text),
        "holds_many_at_once": not (MANY.isdisjoint(match.new.keys) or MANY.isdisjoint(match.old.keys)),
    }


def _mean(values: Iterable[float], otherwise: float = 0.0) -> float:
    listed = list(values)
    return sum(listed) / len(listed) if listed else otherwise
