"""Picking, from what a person typed, the statements that will still hold next month."""

from collections.abc import Iterator
from itertools import pairwise

from holdtrue.english.lasting import patterns, vetoes, word_classes
from holdtrue.english.memory_types import guess_type
from holdtrue.learning import typed
from holdtrue.model.result import Frozen
from holdtrue.model.text import one_line

_LONGEST = 600  # characters; a longer "sentence" is a paste
_SHORTEST = 12  # bytes, so that a few Chinese characters are enough


class Statement(Frozen):
    text: str  # in the person's own words
    type: str
    about_the_project: bool
    quote: str  # the clause that it was taken from


def statements(turn: str) -> Iterator[Statement]:
    clauses = [clause for sentence in typed.sentences(turn) for clause in _clauses(sentence)]
    # The rest of a turn may show that its rules are only for the work that it asks for.
    is_limited = any(vetoes.FOR_THIS_WORK.match(typed.masked(clause)) for clause in clauses)
    specifies = len(clauses) > 1 and bool(vetoes.SPECIFIES.match(typed.masked(clauses[0])))
    listing = False  # after "Remember this:"
    for clause, following in pairwise([*clauses, ""]):
        said = _what_to_remember(clause)
        masked = typed.masked(said)
        listing = listing or (not said and clause.endswith(":"))
        if not _could_last(clause, said):
            continue
        insisted = patterns.INSISTS.match(following)
        if said != clause or insisted or (listing and not vetoes.SETS_A_TASK.match(clause)):
            type = _stated_type(masked, only_outright=False) or guess_type(said)
        else:
            is_for_the_work = is_limited or (specifies and not vetoes.WAY_OF_WORKING.search(masked))
            type = _stated_type(masked, only_outright=is_for_the_work)
        if type:
            text = _as_a_sentence(said) + (f" {following}" if insisted or patterns.A_REASON.match(following) else "")
            yield Statement(text, type, bool(word_classes.ABOUT_THE_PROJECT.search(masked)), clause)


def _clauses(sentence: str) -> Iterator[str]:
    if len(sentence) > _LONGEST:
        return
    joint = patterns.JOINT.search(typed.masked(sentence))
    parts = [sentence[: joint.start()], sentence[joint.end() :]] if joint else [sentence]
    yield from filter(None, (patterns.OPENING_FILLER.sub("", part.strip()) for part in parts))


def _what_to_remember(clause: str) -> str:
    """The clause without its request to remember, if it has one."""
    masked = typed.masked(clause)
    before, after = patterns.ASKS_TO_REMEMBER.match(masked), patterns.ASKS_AFTERWARDS.search(masked)
    return clause[before.end() if before else 0 : after.start() if after else None]


def _could_last(clause: str, said: str) -> bool:
    whole, masked = typed.masked(clause), typed.masked(said)
    too_little = len(said.encode()) < _SHORTEST or said.endswith(":") or patterns.INSISTS.match(said)
    asks = vetoes.QUESTION.search(whole) and not vetoes.POLITE_ORDER.match(whole)
    is_a_moment = vetoes.A_MOMENT.search(masked) and not patterns.IS_FIRM.match(said)
    return not (too_little or asks or is_a_moment or vetoes.PASSING.search(masked) or vetoes.HOLLOW.search(masked))


def _stated_type(sentence: str, *, only_outright: bool) -> str:
    sentence = patterns.mended(one_line(sentence.replace("**", "")))
    opening = " ".join(sentence.split()[:6]) if patterns.IS_FIRM.match(sentence) else sentence
    if any(veto.search(opening) for veto in (vetoes.UNDECIDED, vetoes.SOMEONE_ELSE, vetoes.ANECDOTE)):
        return ""
    return patterns.lasting_type(sentence, only_outright=only_outright)


def _as_a_sentence(said: str) -> str:
    text = patterns.WOULD_YOU.sub("", said).rstrip("?,; ") or said
    text = text[0].upper() + text[1:] if patterns.PLAIN_OPENING.match(text) else text
    return text if text.endswith((".", "!", "。")) else f"{text}."
