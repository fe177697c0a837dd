"""The code that a finding rests on: the lines that it cites, and the tree as it was when its source was written."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from holdtrue.checks import anchoring, evidence
from holdtrue.checks.checkout import path_roles
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.memory_checks import open_memo
from holdtrue.core.session import Session
from holdtrue.core.store.baselines import Baseline
from holdtrue.core.store.provenance import Provenance
from holdtrue.learning.reader import material
from holdtrue.learning.reader.material import COMMIT, Passage
from holdtrue.model import citations, dates
from holdtrue.model.citations import Citation
from holdtrue.model.errors import HoldtrueError

_MOST_CITATIONS, _FEW_LINES = 3, 20
_UNTIL_COMMITTED = timedelta(days=1)  # the code that a conversation wrote is taken to be committed by then
_HUNK = re.compile(r"^\+\+\+ b/([^\t\n]+)|^@@ \S+ \+(\d+)(?:,(\d+))? @@", re.M)


def shown(given: tuple[str, ...], passages: Sequence[Passage]) -> tuple[str, ...]:
    """The citations that the material bears out: it has their lines, or names the file with the first of them."""
    text, places = material.rendered(passages), citations.cited(tuple(passage.place for passage in passages))

    def is_shown(cited: Citation) -> bool:
        ends = (any(p.path == cited.path and p.first <= line <= p.last for p in places) for line in cited[1:3])
        return all(ends) or bool(re.search(rf"{re.escape(cited.path)}(?::|#L){cited.first}(?!\d)", text))

    return tuple(cited.place for cited in citations.cited(given) if is_shown(cited))[:_MOST_CITATIONS]


def baseline_of(session: Session, origin: Provenance) -> Baseline | None:
    if origin.speaker == COMMIT:
        return Baseline(commit=origin.source, predates_anchors=True)
    until = dates.stamp(datetime.fromisoformat(origin.at) + _UNTIL_COMMITTED)
    return Baseline(at=until, predates_anchors=True) if until < dates.now() else anchoring.baseline_now(session)


def pinned(session: Session, given: tuple[str, ...], origin: Provenance, baseline: Baseline | None) -> tuple[str, ...]:
    """Citations of the code as it was then. A small commit that is cited by none has its own lines, if they stand."""
    memo = open_memo(session, session.project)
    if not (memo and session.project and baseline):
        return ()
    repo, repository = Repository(memo), session.project.keys[0]
    with suppress(UndecidedError, HoldtrueError):
        if not baseline.predates_anchors:
            return tuple(str(each) for each in citations.cited(anchoring.pinned(session, given)) if each.pin)
        own = list(_written_by(repo, origin.source)) if origin.speaker == COMMIT and not given else []
        if len(own) > _MOST_CITATIONS or sum(each.last - each.first + 1 for each in own) > _FEW_LINES:
            return ()
        cited = (evidence.resolved(repo, each, baseline.since, repository) for each in citations.cited(given) or own)
        found = list(filter(None, cited))
        return tuple(map(str, found)) if not own or all(evidence.trace(repo, each).now for each in found) else ()
    return ()


def _written_by(repo: Repository, commit: str) -> Iterator[Citation]:
    options = ("-r", "--patch", "--unified=0", "-M", "--no-ext-diff", "--no-textconv", "--dst-prefix=b/")
    path = ""
    for name, first, count in _HUNK.findall(repo.git.run("diff-tree", *options, commit, "--").decode(errors="replace")):
        path = name or path
        if first and count != "0" and path_roles.is_code(path) and not path_roles.is_incidental(path):
            yield Citation(path, int(first), int(first) + int(count or 1) - 1)
