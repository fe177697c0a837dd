"""What the person said in one conversation that may last: standing statements, and corrections."""

import re
from collections.abc import Iterator
from dataclasses import replace

from holdtrue.learning import typed
from holdtrue.learning.mining import lasting
from holdtrue.learning.mining.corrections import corrections
from holdtrue.learning.mining.findings import (
    CORRECTION,
    FEW_WORDS,
    LASTS,
    MAY_LAST,
    STATEMENT,
    WORTH_PROPOSING,
    Finding,
    Trace,
    checksums,
)
from holdtrue.learning.mining.replies import Reply
from holdtrue.learning.mining.subjects import subject
from holdtrue.learning.statements import as_a_sentence, statements, without_filler
from holdtrue.learning.wording import vetoes, words
from holdtrue.model.text import digest, fold
from holdtrue.model.wording import guess_type

_PLAINLY_MEANT, _SAID_IN_PASSING = 0.65, 0.53  # the worth of a statement
_CLARITY = 3  # as a good correction, since a statement was worded as a rule
_REPLY = 12  # the first sentences of a turn. Later ones no longer answer what the agent did
_LONGEST_SENTENCE = 400
_STANDS_ALONE = 0.9  # the chance of being lasting from which a sentence needs no other beside it
_MOST_IMPLIED = 3  # of one turn. A pasted plan or manual is full of such sentences
_FEWEST_WORDS = 4
_VETOES = (vetoes.QUESTION, vetoes.PASSING, vetoes.UNDECIDED, vetoes.HOLLOW, vetoes.A_MOMENT)
_LEAVES_NO_DOUBT = words.pattern(
    r"\b(?:always|never|ever|from now on|going forward|in future|remember|keep in mind|prefer|decided|agreed|every"
    r"|everywhere|convention|policy|rule)\b"
)
_THE_THING = words.pattern(r"\bthe (\w+)")
_OF_ONESELF = words.pattern(r"\b(?:I|me|my)\b")


class Remarks:
    """Is told of a conversation turn by turn."""

    def __init__(self) -> None:
        self.asked_for: frozenset[int] = frozenset()  # the subject of all that was no correction

    def typed(self, turn: str, just_done: list[str], reply: Reply) -> Iterator[Finding]:
        """`turn` must be past the secret gate. `just_done` is the last that the agent said or ran before it."""
        sentences = [sentence for sentence in typed.sentences(turn) if len(sentence) <= _LONGEST_SENTENCE]
        stated = list(_worded(turn, sentences))
        corrected = []
        if just_done:
            corrected = list(corrections(sentences[:_REPLY], self.asked_for, subject(" ".join(just_done)), reply))
        implied = [each for each in _implied(sentences) if not any(_is_in(rule.text, each.text) for rule in stated)]
        implied = sorted(implied, key=lambda each: -each.trace.lasting)[:_MOST_IMPLIED]
        lasting_alone = [each for each in implied if each.trace.lasting >= LASTS]
        quoted = " ".join(finding.quote for finding in (*stated, *corrected, *lasting_alone))
        self.asked_for |= subject(" ".join(sentence for sentence in sentences if sentence not in quoted))
        yield from (_with_its_focus(statement, corrected) for statement in stated)
        corrected = [each for each in corrected if not any(statement.quote in each.quote for statement in stated)]
        yield from (_with_its_form(correction, implied) for correction in corrected)
        yield from (each for each in lasting_alone if not any(each.quote in said.quote for said in corrected))


def _with_its_form(correction: Finding, implied: list[Finding]) -> Finding:
    """A correction that has the form of a rule is worth proposing even if no repeat is found."""
    if not (within := [each for each in implied if each.quote in correction.quote]):
        return correction
    best = max(within, key=lambda each: each.trace.lasting)
    trace = replace(correction.trace, lasting=best.trace.lasting)
    if trace.lasting < _STANDS_ALONE:
        return replace(correction, trace=trace)
    return replace(best, trace=replace(trace, subject=best.trace.subject))


def _with_its_focus(statement: Finding, corrected: list[Finding]) -> Finding:
    """A correction that was worded as a rule is one finding, with the rule's words."""
    trace = statement.trace
    if not (same := [each.trace for each in corrected if statement.quote in each.quote]):
        return statement
    kind = CORRECTION if len(trace.subject) <= FEW_WORDS and trace.worth < _PLAINLY_MEANT else STATEMENT
    focus = trace.subject & same[0].focus or trace.focus
    return replace(statement, trace=replace(trace, kind=kind, focus=focus, conceded=same[0].conceded))


def _worded(turn: str, sentences: list[str]) -> Iterator[Finding]:
    """What is worded as a rule, a taste or a decision."""
    for statement in statements(turn):
        personal = not statement.about_the_project and bool(_OF_ONESELF.search(statement.text))
        quote = next((sentence for sentence in sentences if _is_in(statement.text, sentence)), statement.text)
        worth = _PLAINLY_MEANT if _LEAVES_NO_DOUBT.search(quote) else _SAID_IN_PASSING
        yield _statement(statement.text, quote, worth, statement.type, personal)


def _implied(sentences: list[str]) -> Iterator[Finding]:
    """What may be lasting by its form, though no word in it says so."""
    for at, sentence in enumerate(sentences):
        said = without_filler(sentence)
        if vetoes.FOR_THIS_WORK.match(said):  # and so is what follows
            return
        if not _could_last(typed.masked(said)) or (at and _specifies(said, sentences[0])):
            continue
        if (chance := lasting.chance(sentence)) >= MAY_LAST:
            found = _statement(as_a_sentence(said), sentence, WORTH_PROPOSING, guess_type(said))
            yield replace(found, trace=replace(found.trace, lasting=round(chance, 3)))


def _is_in(statement: str, sentence: str) -> bool:
    return fold(statement[:30].rstrip(".")) in fold(sentence)


def _could_last(said: str) -> bool:
    return len(said.split()) >= _FEWEST_WORDS and not said.endswith(":") and not any(v.search(said) for v in _VETOES)


def _specifies(said: str, request: str) -> bool:
    """What a request says of the thing that it asks for is its specification, however much it sounds like a rule."""
    return bool(subject(" ".join(_THE_THING.findall(said))) & subject(request))


def _statement(text: str, quote: str, worth: float, type: str, personal: bool = False) -> Finding:
    about = subject(text) | checksums(re.findall(r"\b\d+\b", text))  # in a rule, the figure is the point
    focus = about if len(about) <= FEW_WORDS else frozenset()
    trace = Trace(
        kind=STATEMENT, key=digest(fold(text))[:12], worth=worth, clarity=_CLARITY, subject=about, focus=focus
    )
    return Finding(trace=trace, text=text, quote=quote, type=type, personal=personal and type == "preference")
