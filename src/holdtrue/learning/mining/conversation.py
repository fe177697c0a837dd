"""Reading one conversation from end to end."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from holdtrue.index.conversations import turn_key
from holdtrue.learning import typed
from holdtrue.learning.mining.findings import Finding
from holdtrue.learning.mining.fixes import Fixes
from holdtrue.learning.mining.remarks import Remarks
from holdtrue.learning.transcripts.events import Answer, Event, Ran, Touched, Typed
from holdtrue.model.text import digest
from holdtrue.store.secrets import Redactor


@dataclass
class Mined:
    findings: list[Finding] = field(default_factory=list)  # past the secret gate
    asked_for: frozenset[int] = frozenset()


def mine(events: Iterable[Event], redactor: Redactor) -> Mined:
    remarks, fixes, found = Remarks(), Fixes(redactor), []
    for event in events:
        match event:
            case Typed():
                said = redactor(typed.words_of(event.text))
                found += _placed(remarks.typed(said), event, turn_key(said))
            case Answer():
                remarks.agent_did(event.text)
            case Ran():
                remarks.agent_did(event.command)
                found += _placed(fixes.ran(event), event, "")
            case Touched(changed=True):
                remarks.agent_did("")
                fixes.edited()
    return Mined(found, remarks.asked_for)


def _placed(findings: Iterable[Finding], event: Typed | Ran, turn: str) -> list[Finding]:
    at, record = event.at[:40], event.record and digest(event.record)[:12]
    return [replace(finding, trace=replace(finding.trace, at=at, record=record, turn=turn)) for finding in findings]
