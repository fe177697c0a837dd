"""Noting what was done in a conversation, so that cues can be tried on it."""

import json
import os
from collections.abc import Iterable, Iterator

from holdtrue.guard import output, routine
from holdtrue.guard.globs import within
from holdtrue.guard.verdict import Action
from holdtrue.index import past_work
from holdtrue.index.past_work import Step
from holdtrue.learning import keeping
from holdtrue.learning.past import Transcript
from holdtrue.learning.transcripts.events import Event, Ran, Touched
from holdtrue.model import cues
from holdtrue.model.checkout import locate
from holdtrue.model.text import digest
from holdtrue.session import Session
from holdtrue.store.secrets import Redactor

_LONGEST_COMMAND = 4_000  # characters; a longer one is a program or a document
_MOST_WORDS, _LONGEST_WORD = 16, 80  # of a call; a longer word is a message or code, which no cue names
_OUTPUT_CHARS = 1_000  # at each end, besides the lines that tell what went wrong


def note(session: Session, transcript: Transcript, events: Iterable[Event]) -> None:
    """Keep the commands, edits and failures among all of a transcript's events."""
    if not transcript.project or transcript.conversation in keeping.purged(session):
        return
    checkout = locate(transcript.folder, str(session.home)) if os.path.isdir(transcript.folder) else None
    root, redact = checkout.root if checkout else transcript.folder, Redactor()
    steps: list[Step] = []
    for event in events:
        if isinstance(event, Ran) and len(event.command) <= _LONGEST_COMMAND:
            steps += _of_a_command(event, redact)
        elif isinstance(event, Touched) and event.changed and not event.refused:
            path = os.path.join(transcript.folder, event.path)
            steps += [Step(cues.PATH, redact(path[len(root) + 1 :]))] if within(path, root) else []
    key = digest(os.fsencode(transcript.path))
    past_work.save(
        session.home, key, transcript.project.id, transcript.conversation, transcript.modified, dict.fromkeys(steps)
    )


def _of_a_command(ran: Ran, redact: Redactor) -> Iterator[Step]:
    calls = Action("/", redact(ran.command)).calls  # redacted whole, since a secret is often known by its flag
    reports_errors = not all(map(routine.only_reads_text, calls))
    failed = bool(ran.status) or (reports_errors and output.looks_failed(ran.output))  # a pipe hides the status
    short = [[word for word in call.words[:_MOST_WORDS] if len(word) <= _LONGEST_WORD] for call in calls]
    yield Step(cues.COMMAND, json.dumps(short, ensure_ascii=False).encode(errors="replace").decode(), failed)
    if failed:
        printed = redact(ran.output).encode(errors="replace").decode()
        kept = "\n".join([*output.telling_lines(printed), output.ends(printed, _OUTPUT_CHARS)])
        yield Step(cues.ERROR, output.plain_words(kept), failed=True)
