"""What the reader said of the stale lines of a document. `stale --fix` offers it, and the user saves it."""

import re
from collections.abc import Sequence
from dataclasses import replace

from holdtrue.checks import doubts
from holdtrue.checks.report import Finding, StaleReport
from holdtrue.core.session import Session
from holdtrue.core.store.buckets import Bucket, Purging
from holdtrue.model.frozen import frozen
from holdtrue.model.result import Result
from holdtrue.model.text import fold

_OPENING = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)]|#+) +)?")  # a line's indentation and marker
_REDACTED = "[REDACTED"


@frozen
class LineRepair(Result):
    verdict: str  # rewritten, still_true or outdated
    text: str = ""


def _has_its_words(purging: Purging, state: str, repair: LineRepair) -> bool:
    return any(fold(text) in fold(repair.text) for text in purging.texts)


# By the state of the line and its code, so that an answer lapses when either changes.
BUCKET: Bucket[LineRepair] = Bucket(
    "line repairs", read=lambda data: LineRepair(**data), write=LineRepair.to_json, erase_if=_has_its_words
)


def key(state: str) -> str:
    return f"repair line {state}"


def offered(session: Session, paths: Sequence[str], report: StaleReport) -> StaleReport:
    """The findings of `stale_files`, with the reader's word on each that has no rewrite yet.

    A line whose names are all in place is added if the reader holds it to be false.
    """
    root = session.project.root if session.project else None
    lines = {path: doubts.of_lines(path, root) for path in paths}

    def with_answer(finding: Finding) -> Finding:
        doubt = lines[finding.file].get(finding.line or 0)
        if finding.rewrite or not doubt or not (repair := BUCKET.get(session.journal, doubt.state)):
            return finding
        if not repair.text or _REDACTED in repair.text:  # a placeholder must not take the place of the line's own words
            return replace(finding, reader=repair.verdict if not repair.text else "")
        opening = doubt.text.removesuffix(_OPENING.sub("", doubt.text, count=1))
        rewrite = opening + _OPENING.sub("", repair.text, count=1)
        return replace(finding, text=doubt.text, rewrite=rewrite, reader=repair.verdict)

    flagged = {(finding.file, finding.line) for finding in report.findings}
    others = (Finding(file=path, line=at) for path in lines for at in lines[path] if (path, at) not in flagged)
    false = (finding for finding in map(with_answer, others) if finding.reader in ("rewritten", "outdated"))
    return replace(report, findings=(*map(with_answer, report.findings), *false))
