"""The statements and fixes of one conversation."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from holdtrue.clients.common.events import Event, Ran, Touched, Typed
from holdtrue.core.index.conversations import turn_key
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import typed
from holdtrue.learning.mining.findings import STATEMENT, Finding, Trace
from holdtrue.learning.mining.fixes import Fixes
from holdtrue.learning.statements import statements
from holdtrue.model.text import digest, fold

_WORTH_OF_A_STATEMENT = 0.65
_OF_ONESELF = re.compile(r"\b(?:I|me|my)\b", re.I)


def mine(events: Iterable[Event], redactor: Redactor) -> list[Finding]:
    """They are past the secret gate."""
    fixes, found = Fixes(redactor), list[Finding]()
    for event in events:
        match event:
            case Typed():
                said = redactor(typed.words_of(event.text))
                found += _placed(_stated(said), event, turn_key(said))
            case Ran():
                found += _placed(fixes.ran(event), event, "")
            case Touched(changed=True):
                fixes.edited()
    return found


def _stated(turn: str) -> Iterator[Finding]:
    for said in statements(turn):
        trace = Trace(kind=STATEMENT, key=digest(fold(said.text).rstrip(".!") + ".")[:12], worth=_WORTH_OF_A_STATEMENT)
        personal = said.type == "preference" and not said.about_the_project and bool(_OF_ONESELF.search(said.text))
        yield Finding(trace=trace, text=said.text, quote=said.quote, type=said.type, personal=personal)


def _placed(findings: Iterable[Finding], event: Typed | Ran, turn: str) -> list[Finding]:
    at, record = event.at[:40], event.record and digest(event.record)[:12]
    return [replace(finding, trace=replace(finding.trace, at=at, record=record, turn=turn)) for finding in findings]
