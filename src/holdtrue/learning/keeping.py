"""What this machine keeps of past conversations: turns to search, and steps to try cues on."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from holdtrue.clients.common.events import Event, Ran, Replied, Touched, Typed
from holdtrue.core.index import past_work
from holdtrue.core.index.kept_turns import Turn, opened, path_in, turn_key
from holdtrue.core.index.past_work import PastStep
from holdtrue.core.session import Progress, Session
from holdtrue.core.store import proposals
from holdtrue.core.store.journal import Purging
from holdtrue.core.store.plan import Plan
from holdtrue.core.store.secrets import Redactor
from holdtrue.guard import output, routine
from holdtrue.guard.globs import within
from holdtrue.guard.verdict import Action
from holdtrue.learning import proposing, transcripts, typed
from holdtrue.learning.purged import PURGED, repeats
from holdtrue.learning.transcripts import Transcript
from holdtrue.model import cues
from holdtrue.model.errors import StoreError
from holdtrue.model.text import digest, shorten

_LONGEST = 20_000  # characters of one turn; more is a paste

_LONGEST_COMMAND = 4_000  # characters; a longer one is a program or a document
_MOST_WORDS, _LONGEST_WORD = 16, 80  # of a call; a longer word is a message or code, which no cue names
_OUTPUT_CHARS = 1_000  # at each end, besides the lines that tell what went wrong


def keep(session: Session, found: Sequence[Transcript], progress: Progress | None) -> None:
    """Index the typed turns and final answers of the transcripts that are new or have changed."""
    purged = PURGED.items(session.journal)
    with opened(session.home) as kept:
        stamps = kept.stamps()
        changed = [each for each in found if not each.delegated and stamps.get(str(each.path)) != each.stamp]
        for of, events in transcripts.read_each(changed, progress):
            turns = [turn for turn in _turns(of, events) if turn.key not in purged and of.conversation not in purged]
            kept.replace(of.path, of.stamp, of.client, of.conversation, of.project_id, turns)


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


def is_kept(session: Session, conversation: str) -> bool:
    return any(turn.conversation == conversation for turn in kept_turns(session))


def plan_purge(session: Session, plan: Plan, purging: Purging) -> None:
    """Note the turns that have the purged text, or that it was learned from, and take them out of any evidence."""
    waiting = proposals.waiting(session.journal)
    purging = replace(purging, texts=purging.texts | {each.text for each in waiting if each.id == purging.id})
    holding = [turn for turn in kept_turns(session) if repeats(purging, turn.text) or turn.conversation == purging.id]
    offer = proposing.BUCKET.get(session.journal, purging.id)
    whole = [purging.id] if any(turn.conversation == purging.id for turn in holding) else []
    for name in whole or (*(turn.key for turn in holding), *(offer.turns if offer else ())):
        PURGED.put(plan, name, plan.now)
    for proposal in waiting:
        clean = tuple(e for e in proposal.evidence if not repeats(purging, e.text) and e.conversation != purging.id)
        if clean != proposal.evidence and proposals.BUCKET.get(session.journal, proposal.id, plan):
            proposals.BUCKET.put(plan, proposal.id, replace(proposal, evidence=clean))


def erase_purged(session: Session) -> None:
    if path_in(session.home).exists():
        with opened(session.home) as kept:
            kept.erase(PURGED.items(session.journal))


def kept_turns(session: Session) -> Iterator[Turn]:
    if path_in(session.home).exists():
        with opened(session.home) as kept:
            yield from kept.everything()


def note_new(session: Session, found: Sequence[Transcript]) -> None:
    """Of each project's most recent transcripts, those that are new or have changed."""
    noted, taken = past_work.noted(session.home), Counter[str]()
    for transcript in found:
        taken[project := transcript.project_id] += not transcript.delegated
        if (
            taken[project] <= past_work.RECENT
            and noted.get(digest(os.fsencode(transcript.path))) != transcript.modified
        ):
            note(session, transcript, transcript.events())


def note(session: Session, transcript: Transcript, events: Iterable[Event]) -> None:
    """Keep the commands, edits and failures among all of a transcript's events."""
    if not transcript.project or transcript.conversation in PURGED.items(session.journal):
        return
    root, redact = transcript.checkout(session) or transcript.folder, Redactor()
    steps: list[PastStep] = []
    for event in events:
        if isinstance(event, Ran) and len(event.command) <= _LONGEST_COMMAND:
            steps += _of_a_command(event, redact)
        elif isinstance(event, Touched) and event.changed and not event.refused:
            path = os.path.join(transcript.folder, event.path)
            steps += [PastStep(cues.PATH, redact(path[len(root) + 1 :]))] if within(path, root) else []
    key, project = digest(os.fsencode(transcript.path)), transcript.project_id
    past_work.save(session.home, key, project, transcript.conversation, transcript.modified, dict.fromkeys(steps))


def _of_a_command(ran: Ran, redact: Redactor) -> Iterator[PastStep]:
    calls = Action("/", redact(ran.command)).calls  # redacted whole, since a secret is often known by its flag
    reports_errors = not all(map(routine.only_reads_text, calls))
    failed = bool(ran.status) or (reports_errors and output.looks_failed(ran.output))  # a pipe hides the status
    worded = (
        call.words[: 1 if call.program != "git" and routine.only_reads_text(call) else _MOST_WORDS] for call in calls
    )
    short = [[word for word in words if len(word) <= _LONGEST_WORD] for words in worded]  # not what was looked for
    yield PastStep(cues.COMMAND, json.dumps(short, ensure_ascii=False).encode(errors="replace").decode(), failed)
    if failed:
        printed = redact(ran.output).encode(errors="replace").decode()
        kept = "\n".join([*output.telling_lines(printed), output.ends(printed, _OUTPUT_CHARS)])
        yield PastStep(cues.ERROR, past_work.checksums(output.plain_words(kept)), failed=True)
