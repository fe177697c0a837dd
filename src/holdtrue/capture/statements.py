"""Picking, from what a person typed, the statements that will still hold next month."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from holdtrue.capture import cues, typed
from holdtrue.capture.cues import Strength
from holdtrue.capture.words import FILLER, pattern
from holdtrue.model.wording import guess_type

_LONGEST = 600  # characters; a longer "sentence" is a paste
_OPENING_FILLER = pattern(rf"^(?:{FILLER}\b(?![-'.]\w)[\s,:;!.–—-]*)+")
# Where a lasting clause is joined to a task: "add the index, and from now on name them ix_...".
_JOINT = pattern(rf"(?:[,;] (?:and|but|also|oh and)|;| [-–—]| and),? (?=(?:please )?(?:{cues.LASTING}|remember that))")
_GIVES_THE_REASON = pattern(r"^(?:because|that'?s because|it'?s because|the reason|otherwise|reason:)")


@dataclass(frozen=True, slots=True)
class Statement:
    text: str  # in the person's own words
    type: str
    about_the_project: bool


def statements(turn: str) -> Iterator[Statement]:
    clauses = [clause for sentence in typed.sentences(turn) for clause in _clauses(sentence)]
    needed = _strength_needed([typed.masked(clause) for clause in clauses])
    asked = False
    for clause, following in zip(clauses, [*clauses[1:], ""], strict=False):
        request = cues.ASKS_TO_REMEMBER.match(typed.masked(clause))
        said = clause[request.end() :] if request else clause
        if type := _lasting_type(clause, said, needed, asked or bool(request)):
            text = f"{_tidy(said)} {following}" if _GIVES_THE_REASON.match(following) else _tidy(said)
            yield Statement(text, type, bool(cues.ABOUT_THE_PROJECT.search(typed.masked(said))))
        asked = bool(request) and clause.endswith(":") and not said  # "Remember this:", and it follows


def _clauses(sentence: str) -> Iterator[str]:
    if len(sentence) > _LONGEST:
        return
    joint = _JOINT.search(typed.masked(sentence))
    parts = [sentence[: joint.start()], sentence[joint.end() :]] if joint else [sentence]
    yield from filter(None, (_OPENING_FILLER.sub("", " ".join(part.replace("**", "").split())) for part in parts))


def _strength_needed(clauses: list[str]) -> Strength:
    """The rest of a turn can show that its rules are only for the work at hand."""
    if any(cues.FOR_THIS_WORK.match(clause) for clause in clauses):
        return Strength.EXPLICIT
    return Strength.STATED if len(clauses) > 1 and cues.SETS_A_TASK.match(clauses[0]) else Strength.IMPLIED


def _lasting_type(clause: str, said: str, needed: Strength, asked: bool) -> str:
    """The type of memory that a clause would make, or "" if it should make none."""
    whole, words = typed.masked(clause), typed.masked(said)
    if len(words.split()) < 3 or words.endswith(":") or cues.PASSING.search(words):
        return ""
    if cues.QUESTION.search(whole) and not cues.POLITE_ORDER.match(whole):
        return ""
    if asked:
        return guess_type(said)
    if any(veto.search(words) for veto in (cues.UNDECIDED, cues.SOMEONE_ELSE, cues.ANECDOTE)):
        return ""
    if cues.POINTS_AT_THE_SCREEN.search(words):
        needed = Strength.EXPLICIT
    found = [cue.type for cue in cues.CUES if cue.strength >= needed and cue.wording.search(words)]
    return "decision" if "decision" in found else next(iter(found), "")


def _tidy(said: str) -> str:
    text = re.sub(r"(?i)^(?:can|could|would|will) you (?:please )?", "", said).rstrip("?,; ")
    first = text.split()[0].rstrip(",:")
    text = text[0].upper() + text[1:] if first.replace("'", "").isalpha() and first.islower() else text
    return text if text.endswith((".", "!", "。")) else f"{text}."
