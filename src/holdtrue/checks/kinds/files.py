"""Files and folders, and also the paths that are only mentioned: in a prohibition, a cue, a rule or an edge.

A mentioned path may well be absent. But when its file was renamed, the words no longer cover what they were meant to.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.history import Former
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import claims
from holdtrue.checks.marks import HELD, HIDDEN, SILENT, CheckResult, Reference, StalePath, gone
from holdtrue.checks.paths import EXACT, is_incidental, is_path, paths_in, within

find = paths_in
IN_PROSE, IN_FORCE = "mention", "pattern"  # the two kinds of mention
# A path, or the folders of a glob that come before its first wildcard.
_PATH = re.compile(r"(?<![\w./\\~$%*{}<>@+-])(?:[\w.+/-]+/(?=[\w.-]*[*{?])|[\w.+/-]++(?![*{?<$@]))")
# All that follows is a path, even one word like `generated`.
_OF_A_PATH = re.compile(r"(?:^|\n) *(?:\w+ )?(?:write|read|path) *: *[\"']?$")
# Any project has these, so one that was deleted deep in the tree is unlikely to be the one meant.
_COMMONPLACE = re.compile(
    r"(?:index|main|app|mod|lib|setup|__init__|package|[jt]sconfig|pyproject|requirements|Cargo|go|README)\.\w+"
    r"|\..*|\w+file"
)


def locate(repo: Repository, reference: Reference) -> list[str]:
    """The paths on disk that a reference can mean: as written, or else any that ends that way."""
    spellings = _spellings(reference)
    if exact := [path for path in spellings if repo.tree.has(path)]:
        return exact
    longer = [path for tail in spellings[-1:] for path in repo.tree.ending_with(tail)]
    return [] if reference.detail.startswith(EXACT) else longer


def check(repo: Repository, reference: Reference) -> CheckResult:
    """`detail` is the folder of the document that makes the reference."""
    spellings, found = _spellings(reference), locate(repo, reference)
    is_bare = "/" not in reference.name.rstrip("/")
    if any(path in spellings or (is_bare and not is_incidental(path)) for path in found):
        return HELD
    if any(map(repo.tree.hides, spellings)):
        return HIDDEN
    for spelling in spellings:
        for former in repo.history.deleted(spelling):
            if lost := _meant(spelling, former.path, exactly=bool(found) or reference.detail.startswith(EXACT)):
                return _loss(repo, reference, lost, former)
    if found:  # nothing was ever at that very path, so it is short for a longer one
        return HELD
    return repo.never_had if spellings else SILENT


def mentions(kind: str, text: str, folder: str = "") -> Iterator[Reference]:
    for match in _PATH.finditer(text):
        path = match[0].rstrip(".")
        is_pattern = kind == IN_FORCE and _OF_A_PATH.search(text, max(match.start() - 30, 0), match.start())
        if is_path(path) or (path and is_pattern):
            yield Reference(kind, path, folder, match.start())


def check_mention(repo: Repository, reference: Reference) -> CheckResult:
    """A rule or a cue that has lost its file is stale. A prohibition only keeps its text from being verified."""
    finding = check(repo, reference)
    if not (finding.stale and finding.stale.successor):
        return finding if finding == HIDDEN else SILENT
    return finding if reference.kind == IN_FORCE else finding._replace(state="moved")


def missing(repo: Repository, text: str) -> Iterator[str]:
    """The paths of a text that are surely not in the working tree, for the reply to a save."""
    with suppress(UndecidedError):
        for reference in (reference for claim in claims(text) for reference in paths_in(claim)):
            name, path = reference.name, within(reference.name)
            is_a_path = path and (name.endswith("/") or is_path(name.rpartition("/")[2]))  # unlike `origin/main`
            if is_a_path and not (locate(repo, reference) or repo.tree.hides(path) or repo.tree.ignores(name)):
                yield name


def _spellings(reference: Reference) -> list[str]:
    paths = (within(reference.name, reference.detail), within(reference.name))
    return list(dict.fromkeys(filter(None, paths)))


def _meant(spelling: str, path: str, *, exactly: bool) -> str:
    """The file or folder within a deleted path that was meant, if any."""
    if f"{path}/".startswith(f"{spelling}/"):
        return spelling
    is_tail = path.endswith(f"/{spelling}") and not exactly and not _COMMONPLACE.fullmatch(spelling)
    distinctive = not is_incidental(path) or "/" in spelling or "test" in spelling.lower()
    return path if is_tail and distinctive else ""


def _loss(repo: Repository, reference: Reference, lost: str, former: Former) -> CheckResult:
    if repo.tree.ignores(former.path):  # it is made by a build, or kept by each person
        return SILENT
    repo.tree.confirm_loss(lost)
    successor, rest = repo.successor(former), former.path[len(lost) :]
    if rest:  # a folder went where this file of it went
        successor = successor.removesuffix(rest) if successor.endswith(rest) else ""
        successor += "/" if successor and reference.name.endswith("/") else ""
    reason = "renamed" if successor else "removed"
    return gone(StalePath(reference.name, "file", reason, successor=successor), f"{lost} was {reason}", former.commit)
