"""The jobs that are due in one project."""

from collections.abc import Callable, Sequence

from holdtrue.core.session import Progress, Session
from holdtrue.learning import keeping
from holdtrue.learning.past import Transcript
from holdtrue.learning.reader import survey
from holdtrue.learning.reader.books import Due
from holdtrue.learning.reader.job import Planned
from holdtrue.learning.reader.jobs import cue, read, repair, settle

Planner = Callable[[Session, survey.Survey, Due], list[Planned]]
UPKEEP: tuple[Planner, ...] = (repair.plan, settle.plan, cue.plan)


def to_read(
    session: Session,
    found: Sequence[Transcript],
    due: Due,
    since: str,
    commits_since: str | None,
    *,
    room: int = read.FOR_MATERIAL,
    progress: Progress | None = None,
) -> list[Planned]:
    """Newest first. `commits_since` is None for no commits, and "" for the latest thousand."""
    purged = keeping.purged(session)
    found = [each for each in found if not each.delegated and each.conversation not in purged]
    with survey.opened(session) as outlines:
        outlines.catch_up(found, progress)
        planner = read.Planner(session, outlines.habits(session), due, room)
        planned = planner.of_conversations([(each, outlines.of(each)) for each in found], since)
    planned += planner.of_commits(commits_since) if commits_since is not None else ()
    return sorted(planned, key=lambda each: each.at, reverse=True)


def of_memories(session: Session, due: Due, planners: Sequence[Planner] = UPKEEP) -> list[Planned]:
    """The jobs that look after what is on record."""
    with survey.opened(session) as outlines:
        return [job for plan in planners for job in plan(session, outlines, due)]
