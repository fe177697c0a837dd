"""What the word rules find in conversations, and how often each thing was seen."""

import math
from collections.abc import Iterable
from itertools import starmap

from holdtrue.clients.common.events import Event, Ran, Touched, Typed
from holdtrue.core.index.kept_turns import turn_key
from holdtrue.core.store.secrets import Redactor
from holdtrue.english.lasting import word_classes
from holdtrue.learning import typed
from holdtrue.learning.mining.fixes import Fixes
from holdtrue.learning.mining.statements import statements
from holdtrue.learning.transcripts import Transcript
from holdtrue.model.result import Frozen, Result
from holdtrue.model.text import digest, fold

_WORTH_OF_A_STATEMENT = 0.65
_WORTH_PROPOSING = 0.4  # so that a fix which proves little is proposed once it is seen twice
_MOST_COUNTED = 3  # of a lesson's repeats: what happens every day is as likely a chore as a rule


class Trace(Result, kw_only=True):
    """Enough of a lesson to tell its repeats, and none of its words. Only this is kept between runs."""

    kind: str  # statement or fix
    key: str  # the same for the same text, or for a fix with the same remedy
    worth: float  # how likely it is to be worth keeping, if it is never seen again
    at: str = ""
    record: str = ""
    turn: str = ""  # a digest of the turn that it was typed in, so that a purge can follow it there


class Lesson(Frozen):
    trace: Trace
    text: str  # as it would be proposed
    quote: str
    type: str
    personal: bool = False  # about the person, so it holds in any project
    error: str = ""  # of a fix


Sighting = tuple[Trace, Transcript]


class Repeated(Frozen):
    """Sightings of one thing, the best first."""

    key: str
    sightings: list[Sighting]
    seen: int  # in how many conversations
    worth: float


def mine(events: Iterable[Event], redactor: Redactor) -> list[Lesson]:
    """The statements and fixes of one conversation, past the secret gate."""
    fixes, found = Fixes(redactor), []
    for event in events:
        match event:
            case Typed():
                turn = redactor(typed.words_of(event.text))
                for said in statements(turn):
                    key = fold(said.text).rstrip(".!") + "."
                    trace = _trace(event, "statement", key, _WORTH_OF_A_STATEMENT, turn_key(turn))
                    is_general = said.type == "preference" and not said.about_the_project
                    personal = is_general and bool(word_classes.OF_ONESELF.search(said.text))
                    found.append(Lesson(trace, said.text, said.quote, said.type, personal))
            case Ran():
                for fix in fixes.ran(event):
                    trace = _trace(event, "fix", fix.effect, fix.worth)
                    found.append(Lesson(trace, fix.text, fix.quote, "procedure", error=fix.error))
            case Touched(changed=True):
                fixes.edited()
    return found


def _trace(event: Typed | Ran, kind: str, key: str, worth: float, turn: str = "") -> Trace:
    record = event.record and digest(event.record)[:12]
    return Trace(kind=kind, key=digest(key)[:12], worth=worth, at=event.at[:40], record=record, turn=turn)


def merged(sightings: Iterable[Sighting]) -> list[Repeated]:
    """What is worth proposing, best first."""
    by_key: dict[str, list[Sighting]] = {}
    for trace, transcript in sorted(sightings, key=lambda each: (each[0].worth, each[0].at), reverse=True):
        by_key.setdefault(trace.key, []).append((trace, transcript))
    worthy = [each for each in starmap(_repeated, by_key.items()) if each.worth >= _WORTH_PROPOSING]
    return sorted(worthy, key=lambda each: (each.worth, each.seen), reverse=True)


def _repeated(key: str, sightings: list[Sighting]) -> Repeated:
    # A conversation that was forked has its first part in two transcripts, with the same ids and times.
    once = {(trace.record or of.path, trace.at): (of.conversation, trace.worth) for trace, of in sightings}
    best = dict(reversed(once.values()))
    doubt = math.prod(1 - worth for worth in sorted(best.values(), reverse=True)[:_MOST_COUNTED])
    return Repeated(key, sightings, len(best), round(1 - doubt, 3))
