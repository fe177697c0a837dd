"""Reading one conversation from end to end."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from holdtrue.index.conversations import turn_key
from holdtrue.learning import typed
from holdtrue.learning.mining.findings import Finding
from holdtrue.learning.mining.fixes import Fixes
from holdtrue.learning.mining.remarks import Remarks
from holdtrue.learning.mining.replies import reply_of
from holdtrue.learning.transcripts.events import Answer, Event, Ran, Touched, Typed
from holdtrue.model.text import digest, shorten
from holdtrue.store.secrets import Redactor

_HEARD_OF_THE_AGENT = 400  # characters of each thing that it said or ran
_LATEST_DEEDS = 4


@dataclass
class Mined:
    findings: list[Finding] = field(default_factory=list)  # past the secret gate
    asked_for: frozenset[int] = frozenset()


@dataclass
class _Exchange:
    """A typed turn, with what the agent did just before it and said after it."""

    turn: Typed
    just_done: list[str]
    answers: list[str] = field(default_factory=list)  # the first and the latest


def mine(events: Iterable[Event], redactor: Redactor) -> Mined:
    remarks, fixes, found = Remarks(), Fixes(redactor), []
    exchange, done = _Exchange(Typed(""), []), list[str]()

    def remarks_of(ended: _Exchange) -> list[Finding]:
        said = redactor(typed.words_of(ended.turn.text))
        reply = reply_of([redactor(answer) for answer in ended.answers])
        return _placed(remarks.typed(said, ended.just_done, reply), ended.turn, turn_key(said))

    for event in events:
        match event:
            case Typed():
                found += remarks_of(exchange)
                exchange, done = _Exchange(event, done[-_LATEST_DEEDS:]), done[-_LATEST_DEEDS:]
            case Answer():
                done.append(shorten(event.text, _HEARD_OF_THE_AGENT))
                exchange.answers[1:] = [done[-1]]
            case Ran():
                done.append(event.command[:_HEARD_OF_THE_AGENT])
                found += _placed(fixes.ran(event), event, "")
            case Touched(changed=True):
                done.append("")
                fixes.edited()
    return Mined([*found, *remarks_of(exchange)], remarks.asked_for)


def _placed(findings: Iterable[Finding], event: Typed | Ran, turn: str) -> list[Finding]:
    at, record = event.at[:40], event.record and digest(event.record)[:12]
    return [replace(finding, trace=replace(finding.trace, at=at, record=record, turn=turn)) for finding in findings]
