"""What `learn` does without a reader: it proposes fixes, and what is plainly worded to last."""

from collections.abc import Sequence
from pathlib import Path

from holdtrue.core.session import Progress, Session
from holdtrue.core.store.secrets import Redactor
from holdtrue.learning import keeping, offering, past
from holdtrue.learning.ledger import ReadSoFar
from holdtrue.learning.mining.conversation import mine
from holdtrue.learning.mining.findings import Finding
from holdtrue.learning.mining.repeats import Sighting, merged
from holdtrue.learning.offering import Learning, Offering
from holdtrue.learning.past import Transcript
from holdtrue.model.result import compact
from holdtrue.model.text import digest


class Proposing:
    """One run. Each transcript is noted as it ends, so an interruption costs only the one in hand."""

    def __init__(self, read_before: ReadSoFar, *, dry_run: bool) -> None:
        self.redactor = Redactor()
        self.left_out = False  # whether a run after these are decided would propose more
        self._ledger = read_before
        self._dry_run = dry_run
        self._findings: dict[Path, list[Finding]] = {}

    def catch_up(self, found: Sequence[Transcript], progress: Progress | None) -> list[Transcript]:
        """Read the transcripts that are new or have changed, and say which those were."""
        stamps = self._ledger.stamps()
        unread = [each for each in found if stamps.get(str(each.path)) != each.stamp]
        for transcript, events in past.read_each(unread, progress):
            self._findings[transcript.path] = mine(events, self.redactor)
            self._ledger.note(transcript, self._findings[transcript.path])
        return unread

    def propose(self, session: Session, found: Sequence[Transcript], since: str) -> list[tuple[float, Learning]]:
        """The proposals from one project's transcripts, each with its worth."""
        project = found[0].project.id if found[0].project else ""

        def state() -> str:
            read = [(str(each.path), each.stamp) for each in found]
            return digest(compact([project, since, read, offering.best_waiting(session, [project])]))

        if self._ledger.is_finished(state()):
            self.left_out |= len(offering.best_waiting(session, [project])) >= offering.MOST_WAITING
            return []
        purged = keeping.purged(session)
        sightings = (
            Sighting(trace, transcript)
            for transcript in found
            for trace in self._ledger.traces(transcript)
            if transcript.conversation not in purged and trace.turn not in purged
            if not since or transcript.date_of(trace.at) >= since
        )
        session.refresh()
        offer = Offering(session, project, self._finding)
        chosen = offer.choose(merged(sightings))
        with session.writing(dry_run=self._dry_run) as plan:
            made = [(each.repeated.worth, learning) for each in chosen if (learning := offer.make(plan, each))]
        self._ledger.finish(state())
        self.left_out |= offer.left_out
        return made

    def _finding(self, sighting: Sighting) -> Finding | None:
        """The ledger has no words, so those that an earlier run saw are read again."""
        transcript = sighting.transcript
        if transcript.path not in self._findings:
            self._findings[transcript.path] = mine(transcript.events(), self.redactor)
        return next((each for each in self._findings[transcript.path] if each.trace == sighting.trace), None)
