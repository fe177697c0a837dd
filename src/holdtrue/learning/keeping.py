"""Which turns of a conversation `learn --keep` keeps, and how a purge reaches them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from holdtrue.clients.common.events import Event, Ran, Replied, Touched, Typed
from holdtrue.core.index import conversations
from holdtrue.core.index.conversations import Turn, turn_key
from holdtrue.core.session import Progress, Session
from holdtrue.core.store import proposals
from holdtrue.core.store.buckets import Bucket, Purging, never
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import offering, past, typed
from holdtrue.learning.past import Transcript
from holdtrue.learning.purged import repeats
from holdtrue.model.errors import StoreError
from holdtrue.model.text import shorten

# When each turn, by its key, or each conversation, by its id, was purged. The transcript still has it.
_PURGED: Bucket[str] = Bucket("purged turns", erase_if=never)
_LONGEST = 20_000  # characters of one turn; more is a paste


def keep(session: Session, found: Sequence[Transcript], progress: Progress | None) -> None:
    """Index the typed turns and final answers of the transcripts that are new or have changed."""
    left_out = purged(session)
    with conversations.opened(session.home) as kept:
        stamps = kept.stamps()
        changed = [each for each in found if not each.delegated and stamps.get(str(each.path)) != each.stamp]
        for of, events in past.read_each(changed, progress):
            turns = [
                turn for turn in _turns(of, events) if turn.key not in left_out and of.conversation not in left_out
            ]
            kept.replace(of.path, of.stamp, of.client, of.conversation, of.project.id if of.project else "", turns)


def _turns(of: Transcript, events: Iterable[Event]) -> Iterator[Turn]:
    redactor = Redactor()
    for event in _typed_and_final(events):
        if (text := redactor(typed.words_of(event.text))).strip():
            role, shown = "user" if isinstance(event, Typed) else "agent", shorten(text.strip(), _LONGEST)
            yield Turn(turn_key(text), of.date_of(event.at), role, shown, of.client, of.conversation)


def _typed_and_final(events: Iterable[Event]) -> Iterator[Typed | Replied]:
    answers: list[Replied] = []  # the latest, which is final unless a tool is called after it
    for event in events:
        if isinstance(event, Typed):
            yield from answers
            yield event
        if isinstance(event, Typed | Replied | Ran | Touched):
            answers = [event] if isinstance(event, Replied) else []
    yield from answers


def count(session: Session) -> int:
    with suppress(StoreError):  # so that a damaged file can still be forgotten
        return len({turn.conversation for turn in kept_turns(session)})
    return 0


def purged(session: Session) -> Collection[str]:
    return _PURGED.items(session.journal).keys()


def is_kept(session: Session, conversation: str) -> bool:
    return any(turn.conversation == conversation for turn in kept_turns(session))


def plan_purge(session: Session, plan: Plan, purging: Purging) -> None:
    """Note the turns that have the purged text, or that it was learned from, and take them out of any evidence."""
    waiting = proposals.waiting(session.journal)
    purging = replace(purging, texts=purging.texts | {each.text for each in waiting if each.id == purging.id})
    holding = [turn for turn in kept_turns(session) if repeats(purging, turn.text) or turn.conversation == purging.id]
    offer = offering.BUCKET.get(session.journal, purging.id)
    whole = [purging.id] if any(turn.conversation == purging.id for turn in holding) else []
    for name in whole or (*(turn.key for turn in holding), *(offer.turns if offer else ())):
        _PURGED.put(plan, name, plan.now)
    for proposal in waiting:
        clean = tuple(e for e in proposal.evidence if not repeats(purging, e.text) and e.conversation != purging.id)
        if clean != proposal.evidence and proposals.BUCKET.get(session.journal, proposal.id, plan):
            proposals.BUCKET.put(plan, proposal.id, replace(proposal, evidence=clean))


def erase_purged(session: Session) -> None:
    if conversations.path_in(session.home).exists():
        with conversations.opened(session.home) as kept:
            kept.erase(purged(session))


def kept_turns(session: Session) -> Iterator[Turn]:
    if conversations.path_in(session.home).exists():
        with conversations.opened(session.home) as kept:
            yield from kept.everything()
