"""The kinds of job. Each is a module that plans it and acts on its answer, with its instructions beside it."""

from typing import Protocol

from holdtrue.core.session import Session
from holdtrue.learning.reader.answer import Answer
from holdtrue.learning.reader.job import Job, Outcome
from holdtrue.learning.reader.jobs import cue, read, repair, settle


class JobKind(Protocol):
    def act_on(self, session: Session, job: Job, answer: Answer, outcome: Outcome) -> None: ...


KINDS: dict[str, JobKind] = {"read": read, "cue": cue, "repair": repair, "settle": settle}
