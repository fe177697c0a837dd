"""Noting what was done in a conversation, so that cues can be tried on it."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from holdtrue.clients.common.events import Event, Ran, Touched
from holdtrue.core.index import past_work
from holdtrue.core.index.past_work import PastStep
from holdtrue.core.session import Session
from holdtrue.core.store.secrets import Redactor
from holdtrue.guard import output, routine
from holdtrue.guard.globs import within
from holdtrue.guard.verdict import Action
from holdtrue.learning import keeping
from holdtrue.learning.past import Transcript
from holdtrue.model import cues
from holdtrue.model.checkout import locate
from holdtrue.model.text import digest

_LONGEST_COMMAND = 4_000  # characters; a longer one is a program or a document
_MOST_WORDS, _LONGEST_WORD = 16, 80  # of a call; a longer word is a message or code, which no cue names
_OUTPUT_CHARS = 1_000  # at each end, besides the lines that tell what went wrong


def note_new(session: Session, found: Sequence[Transcript]) -> None:
    """Of each project's most recent transcripts, those that are new or have changed."""
    noted, taken = past_work.noted(session.home), Counter[str]()
    for transcript in found:
        taken[project := transcript.project.id if transcript.project else ""] += not transcript.delegated
        if taken[project] <= past_work.RECENT and noted.get(_key(transcript)) != transcript.modified:
            note(session, transcript, transcript.events())


def _key(transcript: Transcript) -> str:
    return digest(os.fsencode(transcript.path))


def note(session: Session, transcript: Transcript, events: Iterable[Event]) -> None:
    """Keep the commands, edits and failures among all of a transcript's events."""
    if not transcript.project or transcript.conversation in keeping.purged(session):
        return
    checkout = locate(transcript.folder, str(session.home)) if os.path.isdir(transcript.folder) else None
    root, redact = checkout.root if checkout else transcript.folder, Redactor()
    steps: list[PastStep] = []
    for event in events:
        if isinstance(event, Ran) and len(event.command) <= _LONGEST_COMMAND:
            steps += _of_a_command(event, redact)
        elif isinstance(event, Touched) and event.changed and not event.refused:
            path = os.path.join(transcript.folder, event.path)
            steps += [PastStep(cues.PATH, redact(path[len(root) + 1 :]))] if within(path, root) else []
    past_work.save(
        session.home,
        _key(transcript),
        transcript.project.id,
        transcript.conversation,
        transcript.modified,
        dict.fromkeys(steps),
    )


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
