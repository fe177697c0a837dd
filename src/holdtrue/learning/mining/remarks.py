"""What the person said in one conversation that may last: standing statements, and corrections."""

import re
from collections.abc import Iterator
from dataclasses import replace

from holdtrue.learning import typed
from holdtrue.learning.mining.corrections import corrections
from holdtrue.learning.mining.findings import CORRECTION, STATEMENT, Finding, Trace, checksums
from holdtrue.learning.mining.subjects import subject
from holdtrue.learning.statements import as_a_sentence, statements, without_filler
from holdtrue.learning.wording import standing, words
from holdtrue.model.text import digest, fold
from holdtrue.model.wording import guess_type

_PLAINLY_MEANT, _SAID_IN_PASSING = 0.65, 0.53  # the worth of a statement
_CLARITY = 3  # as a good correction, since a statement was worded as a rule
_FEW_WORDS = 3  # of a subject, which is then all in focus
_REPLY = 12  # the first sentences of a turn. Later ones no longer answer what the agent did
_LONGEST_SENTENCE = 400
_HEARD_OF_THE_AGENT = 400  # characters of each thing that it said or ran
_OF_ONESELF = words.pattern(r"\b(?:I|me|my)\b")


class Remarks:
    """Is told of a conversation turn by turn."""

    def __init__(self) -> None:
        self.asked_for: frozenset[int] = frozenset()  # the subject of all that was no correction
        self._just_done: list[str] = []

    def agent_did(self, what: str) -> None:
        self._just_done = [*self._just_done[-3:], what[:_HEARD_OF_THE_AGENT]]

    def typed(self, turn: str) -> Iterator[Finding]:
        """`turn` must be past the secret gate."""
        sentences = [sentence for sentence in typed.sentences(turn) if len(sentence) <= _LONGEST_SENTENCE]
        stated = list(_statements(turn, sentences))
        corrected = []
        if self._just_done:
            corrected = list(corrections(sentences[:_REPLY], self.asked_for, subject(" ".join(self._just_done))))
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
    return replace(statement, trace=replace(trace, kind=kind, focus=trace.subject & same[0].focus or trace.focus))


def _statements(turn: str, sentences: list[str]) -> Iterator[Finding]:
    worded = list(statements(turn))
    for statement in worded:
        personal = not statement.about_the_project and bool(_OF_ONESELF.search(statement.text))
        quote = next((s for s in sentences if fold(statement.text[:30].rstrip(".")) in fold(s)), statement.text)
        yield _statement(statement.text, quote, statement.type, personal)
    for sentence in sentences:
        said = without_filler(sentence)
        is_new = not any(fold(statement.text[:30].rstrip(".")) in fold(said) for statement in worded)
        if is_new and standing.is_standing(typed.masked(said)):
            yield _statement(as_a_sentence(said), sentence, guess_type(said), False)


def _statement(text: str, quote: str, type: str, personal: bool) -> Finding:
    about = subject(text) | checksums(re.findall(r"\b\d+\b", text))  # in a rule, the figure is the point
    worth = _PLAINLY_MEANT if standing.IS_PLAINLY_MEANT.search(quote) else _SAID_IN_PASSING
    focus = about if len(about) <= _FEW_WORDS else frozenset()
    trace = Trace(
        kind=STATEMENT, key=digest(fold(text))[:12], worth=worth, clarity=_CLARITY, subject=about, focus=focus
    )
    return Finding(trace=trace, text=text, quote=quote, type=type, personal=personal and type == "preference")
