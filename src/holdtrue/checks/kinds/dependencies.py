"""Dependencies, in npm's, Python's, Cargo's and Go's manifests."""

import re
from collections.abc import Iterable, Iterator

from holdtrue.checks.checkout.history import is_manifest
from holdtrue.checks.checkout.manifests import Manifests, from_json, from_toml
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.marks import HELD, SILENT, CheckResult, Reference, StalePath
from holdtrue.english.assertions import NOT_A_PACKAGE

_PACKAGE = r"(?:@[\w.-]+/)?[A-Za-z](?:[\w./-]{0,100}\w)?"
_NOUNS = "package|library|crate|dependency"
# The text says that it is a dependency.
_DECLARED = re.compile(
    rf"\b(?i:depends? on|dependency(?: is| on|:))(?: the)? `*({_PACKAGE})"
    rf"|`({_PACKAGE})`+ (?:{_NOUNS})\b|\b(?:{_NOUNS}) `({_PACKAGE})`"
    rf"|(?<![\w@./-])({_PACKAGE})(?:`? is a (?:\w+ )?dependency|==\d|@[\^~]?\d)"
    rf"|\b(?i:uses?|using) `({_PACKAGE})`"
)
# It might be one: "we use lodash", or a lone word in a code span.
_POSSIBLE = re.compile(
    rf"\b(?i:the) (?!standard )({_PACKAGE}) (?:{_NOUNS})\b"
    rf"|\b(?i:uses?|using|chose|rel(?:y|ies) on) +(?!the )({_PACKAGE})"
    r"|`(@[\w.-]+/[\w.-]+|[a-z][a-z\d-]+)`"
)
# Where a project has none of these at its top, "we use X" is not about a dependency, and git is spared.
_TOP_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "Pipfile", "Cargo.toml", "go.mod")
_OTHER_MANIFESTS = ("setup.py", ".cfg", ".ini", ".yml", ".yaml")  # which may declare one, and are not read here

_NODE_TABLES = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_PYTHON_TABLES = (
    *("project.dependencies", "project.optional-dependencies.*", "dependency-groups.*", "build-system.requires"),
    *("tool.poetry.dependencies", "tool.poetry.dev-dependencies", "tool.poetry.group.*.dependencies"),
    *("tool.uv.dev-dependencies", "tool.pdm.dev-dependencies.*", "tool.hatch.envs.*.dependencies"),
)
_CARGO_TABLES = tuple(
    f"{place}{sort}dependencies" for place in ("", "workspace.", "target.*.") for sort in ("", "dev-", "build-")
)
_REQUIREMENT = re.compile(r"\s*([A-Za-z\d][\w.-]*)\s*(?:[\[<>=!~;@(#\\]|$)")
_GO_MODULE = re.compile(r"^(?:require)?[ \t]+([\w./~-]+) v\d", re.M)


def _normal(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.lower())


def _requirements(lines: Iterable[object]) -> Iterator[str]:
    matches = (_REQUIREMENT.match(line) for line in lines if isinstance(line, str))
    return (_normal(match[1]) for match in matches if match and match[1] != "python")


def _cargo(text: str) -> Iterator[str]:
    return map(_normal, from_toml(text, *_CARGO_TABLES, *(f"{table}.*.package" for table in _CARGO_TABLES)))


def _go(text: str) -> Iterator[str]:
    """People call github.com/go-chi/chi/v5 by its last name."""
    for module in _GO_MODULE.findall(text):
        parts = re.sub(r"[/.]v\d+$", "", module).split("/")
        yield from map(_normal, (module, parts[-1], "/".join(parts[-2:])))


DEPENDENCIES = Manifests(
    "dependencies",
    {
        "package.json": lambda text: map(_normal, from_json(text, *_NODE_TABLES)),
        "pyproject.toml": lambda text: _requirements(from_toml(text, *_PYTHON_TABLES)),
        "Pipfile": lambda text: _requirements(from_toml(text, "packages", "dev-packages")),
        "*requirements*": lambda text: _requirements(text.split("\n")),
        "Cargo.toml": _cargo,
        "go.mod": _go,
    },
)


def find(claim: CodeClaim) -> Iterator[Reference]:
    seen = set()
    for pattern, detail in ((_DECLARED, ""), (_POSSIBLE, "possibly")):
        for match in pattern.finditer(claim.text):
            group = match.lastindex or 0
            name, at = match[group], match.start(group)
            is_plain = "_" not in name and not re.search(r"^[^@].*/|\.(?!js$)\w+$", name)
            if at not in seen and name.lower() not in NOT_A_PACKAGE and (is_plain or "use" not in match[0][:4].lower()):
                seen.add(at)
                yield Reference("dependency", name, detail, at)


def check(repo: Repository, reference: Reference) -> CheckResult:
    """With `detail`, the words may mean something else, so a loss counts only if no code has the name either."""
    name = _normal(reference.name)
    if reference.detail and not any(map(repo.tree.has, _TOP_MANIFESTS)):
        repo.cache.watch(*_TOP_MANIFESTS)
        return SILENT
    declared = DEPENDENCIES.names(repo)
    if name in declared:
        return HELD
    if any(name in re.split(r"[-/@\d]+", other) or (reference.detail and name in other) for other in declared):
        return SILENT  # psycopg2 became psycopg2-binary, or redis became ioredis
    finding = DEPENDENCIES.loss(repo, StalePath(reference.name, "dependency", "removed"), lambda names: name in names)
    return SILENT if finding.stale and _lives_on(repo, reference) else finding


def _lives_on(repo: Repository, reference: Reference) -> bool:
    """Whether it is now the project's own code, is declared in a file not read here, or may never have been meant."""
    word = reference.name.lower()
    if any(f"/{word}/" in f"/{path}" for path in repo.tree.files()):
        return True
    paths = (path for path in repo.tree.mentioning(word) if not is_manifest(path))
    return any(repo.source(path).uses(word) for path in paths if reference.detail or path.endswith(_OTHER_MANIFESTS))
