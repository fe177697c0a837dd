"""Files and folders."""

import re
from collections.abc import Iterator

from holdtrue.checks import places, renames
from holdtrue.checks.claims import Claim
from holdtrue.checks.findings import HELD, HIDDEN, SILENT, Finding, Reference, gone
from holdtrue.checks.history import Former
from holdtrue.checks.marks import StalePath
from holdtrue.checks.repository import Repository

_WORD = re.compile(r"(?<![\w./\\~$%*{}<>@+-])@?((?:[\w.+/\\-]|(?<=/)\[[\w.]+\]|(?<=/)\(\w+\)(?=/))++)(?![*{<$@])")
_SPACED = re.compile(r"`([\w.-]+/[\w./-]*\w(?: \w[\w-]*){1,4}(?:/[\w/-]+)?\.\w{1,5})`")  # `docs/user guide.md`
# A name with no folder is a file only with one of these endings; otherwise it may be `object.attribute`.
_ENDINGS = frozenset(
    """py pyi js jsx mjs cjs ts tsx mts go rs java kt scala rb php c h cc cpp hpp cs swift ex exs lua pl sh bash ps1
    bat sql proto graphql vue svelte html css scss md mdx rst txt json jsonc yaml yml toml ini cfg conf xml csv lock
    mod sum gradle properties tf mk ipynb example env""".split()  # noqa: SIM905
)
_BARE_NAMES = frozenset(("Makefile", "Dockerfile", "justfile", "Justfile", "Gemfile", "Procfile", "Jenkinsfile"))
# Any project has these, so one that was deleted deep in the tree is unlikely to be the one meant.
_COMMONPLACE = re.compile(
    r"(?:index|main|app|mod|lib|setup|__init__|package|[jt]sconfig|pyproject|requirements|Cargo|go|README)\.\w+"
    r"|\..*|\w+file"
)
_EXACT = "./"  # starts the `detail` of a link or a path like ./build.sh, which mean one place only
# Prose with a slash or a dot in it: and/or, 24/7, CI/CD, Node.js.
_PROSE = re.compile(r"and/or|either/or|read/write|s?he/s?he|w/o?|n/a|[\d./-]+|(?:[A-Z]\w*/)+[A-Z]\w*|[A-Z][a-z]+\.js")


def find(claim: Claim) -> Iterator[Reference]:
    for match in _SPACED.finditer(claim.text):
        yield Reference("file", match[1], claim.folder, match.start(1))
    for match in _WORD.finditer(_SPACED.sub(lambda span: " " * len(span[0]), claim.text)):
        word = match[1].rstrip(".")
        is_call = claim.text.startswith("(", match.end())
        is_link = claim.text.endswith("](", 0, match.start()) and not word.startswith("/")
        if is_link or (is_path(word) and not is_call and (not _PROSE.fullmatch(word) or claim.quoted(match.start()))):
            exact = _EXACT if is_link or word.startswith(("./", "../")) else ""
            yield Reference("file", word, exact + claim.folder, match.start(1))


def is_path(word: str) -> bool:
    if word.startswith(("/", "\\", "-")) or len(word) > 400 or not word.strip("./\\"):
        return False
    stem, _, ending = word.rpartition(".")
    is_dotfile = word.startswith(".") and word[1].isalpha() and (len(word) > 5 or word == ".env")
    return "/" in word or is_dotfile or bool(stem and ending in _ENDINGS) or word in _BARE_NAMES


def locate(repo: Repository, reference: Reference) -> list[str]:
    """The paths on disk that a reference can mean: as written, or else any that ends that way."""
    spellings = _spellings(reference)
    if exact := [path for path in spellings if repo.tree.has(path)]:
        return exact
    longer = [path for tail in spellings[-1:] for path in repo.tree.ending_with(tail)]
    return [] if reference.detail.startswith(_EXACT) else longer


def check(repo: Repository, reference: Reference) -> Finding:
    """`detail` is the folder of the document that makes the reference."""
    spellings, found = _spellings(reference), locate(repo, reference)
    is_bare = "/" not in reference.name.rstrip("/")
    if any(path in spellings or (is_bare and not places.is_incidental(path)) for path in found):
        return HELD
    if any(map(repo.tree.hides, spellings)):
        return HIDDEN
    for spelling in spellings:
        for former in repo.history.deleted(spelling):
            if lost := _meant(spelling, former.path, exactly=bool(found) or reference.detail.startswith(_EXACT)):
                return _loss(repo, reference, lost, former)
    if found:  # nothing was ever at that very path, so it is short for a longer one
        return HELD
    return repo.never_had if spellings else SILENT


def _spellings(reference: Reference) -> list[str]:
    paths = (places.within(reference.name, reference.detail), places.within(reference.name))
    return list(dict.fromkeys(filter(None, paths)))


def _meant(spelling: str, path: str, *, exactly: bool) -> str:
    """The file or folder within a deleted path that was meant, if any."""
    if f"{path}/".startswith(f"{spelling}/"):
        return spelling
    is_tail = path.endswith(f"/{spelling}") and not exactly and not _COMMONPLACE.fullmatch(spelling)
    distinctive = not places.is_incidental(path) or "/" in spelling or "test" in spelling.lower()
    return path if is_tail and distinctive else ""


def _loss(repo: Repository, reference: Reference, lost: str, former: Former) -> Finding:
    if repo.tree.ignores(former.path):  # it is made by a build, or kept by each person
        return SILENT
    repo.tree.confirm_loss(lost)
    successor, rest = renames.successor(repo, former), former.path[len(lost) :]
    if rest:  # a folder went where this file of it went
        successor = successor.removesuffix(rest) if successor.endswith(rest) else ""
        successor += "/" if successor and reference.name.endswith("/") else ""
    reason = "renamed" if successor else "removed"
    return gone(StalePath(reference.name, "file", reason, successor=successor), f"{lost} was {reason}", former.commit)
