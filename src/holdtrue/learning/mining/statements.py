"""Picking, from what a person typed, the statements that will still hold next month."""

import re
from collections.abc import Iterator

from holdtrue.english.lasting import conventions, decisions, markers, orders, slips, tastes, vetoes, words
from holdtrue.english.lasting.words import Strength, pattern
from holdtrue.english.memory_types import guess_type
from holdtrue.learning import typed
from holdtrue.model.result import frozen

_LONGEST = 600  # characters; a longer "sentence" is a paste
_SHORTEST = 12  # bytes, so that a few Chinese characters are enough
# Each way of saying something lasting, with the type of memory that it makes. Of equal strengths, the first wins.
_CUES = (
    (decisions.strength, "decision"),
    (markers.strength, "preference"),
    (orders.strength, "preference"),
    (tastes.strength, "preference"),
    (conventions.strength, "preference"),
)

_OPENING_FILLER = pattern(rf"^(?:{words.FILLER}\b(?![-'.]\w)[\s,:;!.–—-]*)+")
# Where a lasting clause is joined to a task: "add the index, and from now on name them ix_...".
_JOINT = pattern(
    rf"(?:[,;] (?:and|but|also|oh and)|;| [-–—]| and),? (?=(?:please )?(?:{markers.OPENS_A_RULE},? \w|remember that))"
)
# A sentence that belongs to the one before it.
_GIVES_THE_REASON = pattern(r"^(?:because|that'?s because|it'?s because|the reason|otherwise|reason:)")
_INSISTS = pattern(r"^(?:always|ever|every (?:single )?time|no exceptions|from now on|remember (?:that|this))\W*$")
# What follows such an opening is its condition or its reason, where a "might" or a story does no harm.
_IS_FIRM = pattern(rf"(?:always|never)\b|{markers.OPENS_A_RULE}")

_ASKS = r"^(?:now |next,? |first,? |(?:can|could) you (?:please )?|let'?s |help me |I (?:want|need) you to )?"
_SPECIFIES = pattern(
    rf"{_ASKS}{words.CREATE}\b|^(?:I (?:want|need)|I'd like|we need) an?\b|^you are an?\b|^you are \w+ing\b",
    r"^(?:(?:your |the )?(?:task|goal)|requirements|acceptance criteria|spec|constraints)\b",
)
_SETS_A_TASK = pattern(rf"{_ASKS}{words.WORK}\b")
# In the specification of something new, only a rule about the way of working outlasts it.
_WAY_OF_WORKING = pattern(rf"\b(?:{words.CRAFT}|{words.PROJECT}|I|we|me|use|commit|push|run|ask|merge|deploy)\b")
# Words that take a capital. Any other may be a name that has none, such as "pnpm".
_PLAIN_OPENING = pattern(
    rf"(?:{words.ORDER}|{markers.OPENS_A_RULE}|i|we|our|my|the|an?|all|every|no|in|for|when|if|let'?s)(?:'\w+)?[ ,]"
)
_ABOUT_THE_PROJECT = pattern(rf"\b(?:{words.PROJECT}|we|our)\b|(?<!from )\bhere\b")


@frozen
class Statement:
    text: str  # in the person's own words
    type: str
    about_the_project: bool
    quote: str  # the clause that it was taken from


def statements(turn: str) -> Iterator[Statement]:
    clauses = [clause for sentence in typed.sentences(turn) for clause in _clauses(sentence)]
    setting = _Setting([typed.masked(clause) for clause in clauses])
    listing = False  # after "Remember this:"
    for number, clause in enumerate(clauses):
        following = clauses[number + 1] if number + 1 < len(clauses) else ""
        said = _what_to_remember(clause)
        listing = listing or (not said and clause.endswith(":"))
        if not _could_last(clause, said):
            continue
        insisted = _INSISTS.match(following)
        asked = said != clause or insisted or (listing and not _SETS_A_TASK.match(clause))
        if type := _asked_type(said) if asked else _stated_type(typed.masked(said), setting):
            text = (
                f"{_as_a_sentence(said)} {following}"
                if insisted or _GIVES_THE_REASON.match(following)
                else _as_a_sentence(said)
            )
            yield Statement(text, type, bool(_ABOUT_THE_PROJECT.search(typed.masked(said))), clause)


class _Setting:
    """What the rest of a turn shows about its rules: they may be only for the work that it asks for."""

    def __init__(self, clauses: list[str]) -> None:
        first = clauses[0] if len(clauses) > 1 else ""
        self.limited = any(vetoes.FOR_THIS_WORK.match(clause) for clause in clauses)
        self.specifies = bool(_SPECIFIES.match(first))

    def needs(self, sentence: str) -> Strength:
        is_limited = self.limited or (self.specifies and not _WAY_OF_WORKING.search(sentence))
        return Strength.EXPLICIT if is_limited else Strength.STATED


def _clauses(sentence: str) -> Iterator[str]:
    if len(sentence) > _LONGEST:
        return
    joint = _JOINT.search(typed.masked(sentence))
    parts = [sentence[: joint.start()], sentence[joint.end() :]] if joint else [sentence]
    yield from filter(None, (_OPENING_FILLER.sub("", part.strip()) for part in parts))


def _what_to_remember(clause: str) -> str:
    """The clause without its request to remember, if it has one."""
    masked = typed.masked(clause)
    before, after = markers.ASKS_TO_REMEMBER.match(masked), markers.ASKS_AFTERWARDS.search(masked)
    return clause[before.end() if before else 0 : after.start() if after else None]


def _could_last(clause: str, said: str) -> bool:
    whole = typed.masked(clause)
    too_little = len(said.encode()) < _SHORTEST or said.endswith(":") or _INSISTS.match(said)
    asks = vetoes.QUESTION.search(whole) and not vetoes.POLITE_ORDER.match(whole)
    limits = (
        (vetoes.PASSING, vetoes.HOLLOW) if _IS_FIRM.match(said) else (vetoes.PASSING, vetoes.HOLLOW, vetoes.A_MOMENT)
    )
    return not (too_little or asks or any(veto.search(typed.masked(said)) for veto in limits))


def _asked_type(said: str) -> str:
    return _stated_type(typed.masked(said), _Setting([])) or guess_type(said)


def _stated_type(sentence: str, setting: _Setting) -> str:
    """The type of memory that a sentence would make, or "" if it should make none."""
    sentence = slips.mended(" ".join(sentence.replace("**", "").split()))
    opening = " ".join(sentence.split()[:6]) if _IS_FIRM.match(sentence) else sentence
    if any(veto.search(opening) for veto in (vetoes.UNDECIDED, vetoes.SOMEONE_ELSE, vetoes.ANECDOTE)):
        return ""
    strength, type = max(((cue(sentence), type) for cue, type in _CUES), key=lambda found: found[0])
    return type if strength >= setting.needs(sentence) else ""


def _as_a_sentence(said: str) -> str:
    text = re.sub(r"(?i)^(?:can|could|would|will) you (?:please )?(?=\w)", "", said).rstrip("?,; ") or said
    text = text[0].upper() + text[1:] if _PLAIN_OPENING.match(text) else text
    return text if text.endswith((".", "!", "。")) else f"{text}."
