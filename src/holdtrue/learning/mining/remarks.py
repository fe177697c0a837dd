"""What the person said in one conversation that may last: standing statements, and corrections."""

import re
from collections.abc import Iterator
from dataclasses import replace

from holdtrue.learning import typed
from holdtrue.learning.mining.corrections import corrections
from holdtrue.learning.mining.findings import CORRECTION, STATEMENT, WORTH_PROPOSING, Finding, Trace, checksums
from holdtrue.learning.mining.replies import Reply
from holdtrue.learning.mining.subjects import subject
from holdtrue.learning.statements import as_a_sentence, statements, without_filler
from holdtrue.learning.wording import standing, vetoes, words
from holdtrue.model.text import digest, fold
from holdtrue.model.wording import guess_type

_PLAINLY_MEANT, _SAID_IN_PASSING = 0.65, 0.53  # the worth of a statement
_CLARITY = 3  # as a good correction, since a statement was worded as a rule
_FEW_WORDS = 3  # of a subject, which is then all in focus
_REPLY = 12  # the first sentences of a turn. Later ones no longer answer what the agent did
_LONGEST_SENTENCE = 400
_OF_ONESELF = words.pattern(r"\b(?:I|me|my)\b")


class Remarks:
    """Is told of a conversation turn by turn."""

    def __init__(self) -> None:
        self.asked_for: frozenset[int] = frozenset()  # the subject of all that was no correction

    def typed(self, turn: str, just_done: list[str], reply: Reply) -> Iterator[Finding]:
        """`turn` must be past the secret gate. `just_done` is the last that the agent said or ran before it."""
        sentences = [sentence for sentence in typed.sentences(turn) if len(sentence) <= _LONGEST_SENTENCE]
        stated = list(_statements(turn, sentences))
        corrected = []
        if just_done:
            corrected = list(corrections(sentences[:_REPLY], self.asked_for, subject(" ".join(just_done)), reply))
        quoted = " ".join(finding.quote for finding in (*stated, *corrected))
        self.asked_for |= subject(" ".join(sentence for sentence in sentences if sentence not in quoted))
        yield from (_with_its_focus(statement, corrected) for statement in stated)
        yield from (each for each in corrected if not any(statement.quote in each.quote for statement in stated))


def _with_its_focus(statement: Finding, corrected: list[Finding]) -> Finding:
    """A correction that was worded as a rule is one finding, with the rule's words."""
    trace = statement.trace
    if not (same := [each.trace for each in corrected if statement.quote in each.quote]):
        return statement
    kind = CORRECTION if len(trace.subject) <= _FEW_WORDS and trace.worth < _PLAINLY_MEANT else STATEMENT
    focus = trace.subject & same[0].focus or trace.focus
    return replace(statement, trace=replace(trace, kind=kind, focus=focus, conceded=same[0].conceded))


def _statements(turn: str, sentences: list[str]) -> Iterator[Finding]:
    worded = list(statements(turn))
    for statement in worded:
        personal = not statement.about_the_project and bool(_OF_ONESELF.search(statement.text))
        quote = next((s for s in sentences if fold(statement.text[:30].rstrip(".")) in fold(s)), statement.text)
        worth = _PLAINLY_MEANT if standing.IS_PLAINLY_MEANT.search(quote) else _SAID_IN_PASSING
        yield _statement(statement.text, quote, worth, statement.type, personal)
    for at, sentence in enumerate(sentences):
        said = without_filler(sentence)
        if any(fold(statement.text[:30].rstrip(".")) in fold(said) for statement in worded):
            continue
        if standing.is_standing(typed.masked(said)):
            yield _statement(as_a_sentence(said), sentence, _SAID_IN_PASSING, guess_type(said))
        elif standing.may_be_standing(typed.masked(said), typed.masked(sentence)) or _is_set_apart(at, sentences):
            yield _statement(as_a_sentence(said), sentence, WORTH_PROPOSING, guess_type(said))


def _is_set_apart(at: int, sentences: list[str]) -> bool:
    """Whether a sentence would be a rule by itself, and is not about the thing that its turn asks for.

    What a request says of that thing is its specification, however much it sounds like a rule.
    """
    if at == 0 or not any(statements(sentences[at])) or subject(sentences[at]) & subject(sentences[0]):
        return False
    return not any(map(vetoes.FOR_THIS_WORK.match, map(without_filler, sentences)))


def _statement(text: str, quote: str, worth: float, type: str, personal: bool = False) -> Finding:
    about = subject(text) | checksums(re.findall(r"\b\d+\b", text))  # in a rule, the figure is the point
    focus = about if len(about) <= _FEW_WORDS else frozenset()
    trace = Trace(
        kind=STATEMENT, key=digest(fold(text))[:12], worth=worth, clarity=_CLARITY, subject=about, focus=focus
    )
    return Finding(trace=trace, text=text, quote=quote, type=type, personal=personal and type == "preference")
