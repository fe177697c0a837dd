"""Paths that are named but not claimed to exist: in a prohibition, a cue, a rule or an edge.

Such a path may well be absent. But when its file was renamed, the words no longer cover what they were meant to.
"""

import re
from collections.abc import Iterator

from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.kinds import files
from holdtrue.checks.marks import HIDDEN, SILENT, CheckResult, Reference

# A path, or the folders of a glob that come before its first wildcard.
_PATH = re.compile(r"(?<![\w./\\~$%*{}<>@+-])(?:[\w.+/-]+/(?=[\w.-]*[*{?])|[\w.+/-]++(?![*{?<$@]))")
# All that follows is a path, even one word like `generated`.
_OF_A_PATH = re.compile(r"(?:^|\n) *(?:\w+ )?(?:write|read|path) *: *[\"']?$")
IN_PROSE, IN_FORCE = "mention", "pattern"


def find(kind: str, text: str, folder: str = "") -> Iterator[Reference]:
    for match in _PATH.finditer(text):
        path = match[0].rstrip(".")
        is_pattern = kind == IN_FORCE and _OF_A_PATH.search(text, max(match.start() - 30, 0), match.start())
        if files.is_path(path) or (path and is_pattern):
            yield Reference(kind, path, folder, match.start())


def check(repo: Repository, reference: Reference) -> CheckResult:
    """A rule or a cue that has lost its file is stale. A prohibition only keeps its text from being verified."""
    finding = files.check(repo, reference)
    if not (finding.stale and finding.stale.successor):
        return finding if finding == HIDDEN else SILENT
    return finding if reference.kind == IN_FORCE else finding._replace(state="moved")
