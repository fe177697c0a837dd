"""Functions, classes, constants and the like, wherever in the tree they are defined."""

import re
from collections.abc import Iterator

from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.marks import HELD, HIDDEN, SILENT, CheckResult, Reference, StalePath
from holdtrue.checks.paths import is_incidental, is_path
from holdtrue.checks.source_files import SourceFile

NAME = re.compile(r"(?<![\w/\\$-])(?<!\w\.)[A-Za-z_]\w*+(?:(?:\.|::|#)[A-Za-z_]\w*+)*+(?![/\\]|-\w)")
_NOUNS = "function|method|class|struct|interface|trait|enum|constant|helper|decorator|component|hook"
_SEPARATOR = re.compile(r"\.|::|#")
_CODE_SHAPE = re.compile(r"[a-zA-Z\d]_+[a-zA-Z\d]|^_+[a-z]|^[a-z]{2,}[A-Z][a-z]")  # not iPhone, macOS or GitHub
_NOUN_BEFORE = re.compile(rf"(?:\b(?:{_NOUNS}) `*|:(?:func|meth|class|attr|data|exc):`[~.]*)$")
_NOUN_AFTER = re.compile(rf"`* (?:{_NOUNS})\b")
_SHORTEST = 3
# A lone word in a code span may be a function, or as well a branch, a label or a command. It never verifies, and
# is lost only if a function or type had that name and no code has the word any more. Short words are too common.
_LONE_WORD = "?"
_SHORTEST_LONE_WORD = 5


def find(claim: CodeClaim) -> Iterator[Reference]:
    for match in NAME.finditer(claim.text):
        *owners, name = _SEPARATOR.split(match[0])
        is_call = claim.text.startswith("(", match.end()) and not claim.text.startswith("(s)", match.end())
        if len(name) < _SHORTEST or (name.isupper() and not is_call) or name.startswith("__"):
            continue  # a name in capitals is the environment's to check; a dunder is the language's
        if is_call or (not is_path(match[0].partition(":")[0]) and _is_symbol(claim, match, name)):
            yield Reference("symbol", name, owners[-1] if owners else "", match.end() - len(name))
        elif len(name) >= _SHORTEST_LONE_WORD and not owners and _is_span(claim, match) and not is_path(name):
            yield Reference("symbol", name, _LONE_WORD, match.start())


def is_introduced(text: str, start: int, end: int) -> bool:
    """Whether the words around a name say what it is, as in "the retry function"."""
    return bool(_NOUN_BEFORE.search(text, max(start - 16, 0), start) or _NOUN_AFTER.match(text, end))


def _is_symbol(claim: CodeClaim, match: re.Match[str], name: str) -> bool:
    if _CODE_SHAPE.search(name):
        return True
    if _is_span(claim, match):
        return name != match[0] or name != name.lower() or is_introduced(claim.text, *match.span())
    return name[1:] != name[1:].lower() and is_introduced(claim.text, *match.span())


def _is_span(claim: CodeClaim, match: re.Match[str]) -> bool:
    before = claim.text[max(match.start() - 2, 0) : match.start()]
    return before.rstrip("~.").endswith("`") and claim.text.startswith("`", match.end())


def check(repo: Repository, reference: Reference) -> CheckResult:
    """`detail` is the class, module or object that the text puts before the name."""
    name, owner = reference.name, reference.detail
    if owner == _LONE_WORD:
        is_around = any(repo.source(path).spells(name) for path in repo.tree.mentioning(name))
        return SILENT if is_around or repo.tree.ending_with(name) or repo.tree.has(name) else _loss(repo, name, owner)
    if locate(repo, reference):
        return HELD
    in_use = any(repo.source(path).uses(name) for path in repo.tree.mentioning(name))
    return SILENT if in_use else _loss(repo, name, owner)  # in use, it may come from a library


def locate(repo: Repository, reference: Reference) -> str:
    """The first file that defines it, or ""."""
    paths = repo.tree.mentioning(reference.name)
    return next((path for path in paths if _defined(reference.name, reference.detail, path, repo.source(path))), "")


def _loss(repo: Repository, name: str, owner: str) -> CheckResult:
    if repo.tree.is_sparse():
        return HIDDEN
    for former, source in repo.versions_with(name):
        telling = not is_incidental(former.path) or name.lower().startswith("test")
        if telling and _defined(name, owner, former.path, source):
            successor = new_name(name, source, repo.source(former.path))
            stale = StalePath(name, "symbol", "renamed" if successor else "removed", successor=successor)
            finding = repo.loss(stale, "its definition", former)
            return finding._replace(new_name=successor) if finding.stale else finding
    return repo.never_had


def new_name(name: str, before: SourceFile, after: SourceFile) -> str:
    """The one new name in a file whose definition is just what this name's was."""
    digests = {definition.digest for definition in before.definitions(name)}
    twins = [
        other
        for other in after.names() - before.names()
        if any(definition.digest in digests for definition in after.definitions(other))
    ]
    return twins[0] if len(twins) == 1 else ""


def _defined(name: str, owner: str, path: str, source: SourceFile) -> bool:
    """Whether a file defines the name in a way that fits its owner, so that `json.loads` is not a local `loads`."""
    found = source.definitions(name)
    if owner == _LONE_WORD or not found:
        return any(not definition.is_value for definition in found)
    return not owner or owner.lower() in path.lower() or source.spells(owner) or source.spells(owner.title())
