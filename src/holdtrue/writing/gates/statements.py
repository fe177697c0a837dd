"""Two texts as statements, and what their words say about whether the new one changes the old one or repeats it.

A change keeps the subject and brings a value. A compatible neighbour brings a subject of its own. A repeat brings
nothing. Each signal is a number from 0 to 1, and weights.py says how much it counts.
"""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import islice, pairwise

from holdtrue.core.index.terms import terms
from holdtrue.english import claim_words as vocabulary
from holdtrue.english.orders import is_order
from holdtrue.english.search_words import STOP_WORDS
from holdtrue.model.result import frozen
from holdtrue.model.sentences import assertions
from holdtrue.writing.gates.parsing import CHARACTERS_READ, LIGHT, Token, kinds_of, tokenize, verb_at

Signals = dict[str, float]

_STATEMENTS_READ = 30
_SUBJECT_WORDS = _FEW_WORDS = 5
_MAY_REPEAT = 2  # statements; a longer text is never refused on a model's word
_EMPTY = STOP_WORDS | vocabulary.FILLERS | vocabulary.AUXILIARIES | vocabulary.DETERMINERS | vocabulary.DENIALS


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
def statements(text: str) -> tuple[Sentence, ...]:
    return tuple(islice((each for each in map(Sentence, assertions(text)) if each.words), _STATEMENTS_READ))


def keys_in(sentences: Iterable[Sentence]) -> set[str]:
    return {key for sentence in sentences for key in sentence.keys}


@frozen
class Closest:
    """A statement of a new text, and the statement of a stored text that is closest to it."""

    closeness: float
    new: Sentence
    old: Sentence
    new_text: str
    old_text: str

    @cached_property
    def brought(self) -> list[Token]:
        """The new statement's words that the stored text lacks."""
        return _unknown(self.new.words, keys_in(statements(self.old_text)))

    @cached_property
    def left_out(self) -> list[Token]:
        """The stored text's words that the new one lacks."""
        words = (word for statement in statements(self.old_text) for word in statement.words)
        return _unknown(words, keys_in(statements(self.new_text)))

    def signals(self) -> Signals:
        new, old, brought, left_out = self.new, self.old, self.brought, self.left_out
        stored, kept = statements(self.old_text), [word for word in new.words if word not in brought]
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
        is_short = len(statements(self.new_text)) <= _MAY_REPEAT and len(self.new_text) <= CHARACTERS_READ
        brings_a_value = any(_is_figure(word) or _is_name(word) or word.kind == "label" for word in self.brought)
        drops_a_figure = signals["same_figure"] and signals["figure_left_out"]  # "on 19", after "on 18 until 19 is out"
        says_more = brings_a_value or drops_a_figure or signals["tells_of_a_change"] or "```" in self.new_text
        # The word rules read these better than a model: "A calls B" and "B calls A", "use tabs in Go" and "use tabs".
        only_rearranges = not self.brought and len(statements(self.old_text)) == 1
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
