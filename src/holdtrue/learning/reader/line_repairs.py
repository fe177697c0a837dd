"""The reader's word on a document's lines, as offers that the user may save."""

import re
from collections.abc import Sequence
from dataclasses import replace

from holdtrue.checks import doubts
from holdtrue.checks.report import Finding, StaleReport
from holdtrue.core.session import Session
from holdtrue.core.store.line_repairs import BUCKET

_OPENING = re.compile(r"[\s>]*(?:(?:[-*+]|\d+[.)]|#+) +)?")  # a line's indentation and marker
_REDACTED = "[REDACTED"


def without_marker(line: str) -> str:
    return _OPENING.sub("", line, count=1)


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
        opening = doubt.text.removesuffix(without_marker(doubt.text))
        rewrite = opening + without_marker(repair.text)
        return replace(finding, text=doubt.text, rewrite=rewrite, reader=repair.verdict)

    flagged = {(finding.file, finding.line) for finding in report.findings}
    others = (Finding(file=path, line=at) for path in lines for at in lines[path] if (path, at) not in flagged)
    false = (finding for finding in map(with_answer, others) if finding.reader in ("rewritten", "outdated"))
    return replace(report, findings=(*map(with_answer, report.findings), *false))
