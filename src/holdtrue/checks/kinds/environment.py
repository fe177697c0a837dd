"""Names in capitals: environment variables, and the constants that look just like them."""

import re
from collections.abc import Iterator

from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.marks import HELD, HIDDEN, CheckResult, Reference, StalePath
from holdtrue.checks.paths import is_incidental
from holdtrue.checks.source_files import SourceFile

_CAPITALS = re.compile(r"(?<![\w/-])[A-Z][A-Z\d_]{1,100}[A-Z\d](?![\w/*<{(]|[.-]\w)")
# A single word (PORT) needs one of these beside it, or every acronym would count.
_BEFORE = re.compile(r"(?:\$\{?|\benv\.|\b(?:variable|var|export) `?)$")
_AFTER = re.compile(r"=|`? (?:environment|env|variable)\b")
# Tools and shells read these, whether or not the project's code does.
_AMBIENT = re.compile(
    r"(?:PATH|HOME|USER|SHELL|PWD|EDITOR|TERM|LANG|TMPDIR|NODE_ENV|NODE_OPTIONS|NO_COLOR|JAVA_HOME|VIRTUAL_ENV"
    r"|GO[A-Z\d]+|PYTHON[A-Z]+|\w+_PROXY|(?:LC|LD|XDG|GIT|GITHUB|CGO|CARGO|RUST|NPM|PIP|UV|DOCKER|AWS)_\w+)"
)
_SETTINGS_READERS = ("BaseSettings", "env_prefix", "AutomaticEnv", "envconfig", "auto_envvar_prefix")


def find(claim: CodeClaim) -> Iterator[Reference]:
    for match in _CAPITALS.finditer(claim.text):
        start, end = match.span()
        if "_" in match[0] or _BEFORE.search(claim.text, max(start - 12, 0), start) or _AFTER.match(claim.text, end):
            yield Reference("env", match[0], at=start)


def check(repo: Repository, reference: Reference) -> CheckResult:
    name = reference.name
    if any(repo.source(path).spells(name) for path in repo.tree.mentioning(name)):
        return HELD
    if repo.tree.is_sparse():
        return HIDDEN
    for former, source in () if _AMBIENT.fullmatch(name) else repo.versions_with(name):
        if source.uses(name) and not is_incidental(former.path):
            stale = StalePath(name, _kind(name, former.path, source), "removed")
            return HIDDEN if _may_be_composed(repo, name) else repo.loss(stale, "it", former)
    return repo.never_had


def _kind(name: str, path: str, source: SourceFile) -> str:
    is_constant = not re.search(r"env|\.(?:ba)?sh$|file$", path) and source.definitions(name)
    return "symbol" if is_constant and not (source.spells("environ") or source.spells("env")) else "env"


def _may_be_composed(repo: Repository, name: str) -> bool:
    """Settings libraries read APP_PORT for a field `port`, so the whole name need not be written anywhere."""
    prefix, _, field = name.partition("_")
    for source in (repo.source(path) for word in _SETTINGS_READERS for path in repo.tree.mentioning(word)):
        has_prefix = any(map(source.spells, (prefix, f"{prefix}_", prefix.lower(), f"{prefix.lower()}_")))
        if source.spells(name.lower()) or (field and has_prefix and source.spells(field.lower())):
            return True
    return False
