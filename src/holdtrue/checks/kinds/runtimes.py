"""Runtime versions: "Python 3.12", "Node 20", "Go 1.22"."""

import re
from collections.abc import Iterable, Iterator

from holdtrue.checks.checkout.manifests import Manifests, Reader, from_json, from_toml
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim
from holdtrue.checks.marks import HELD, SILENT, CheckResult, Reference, StalePath
from holdtrue.checks.values import versions
from holdtrue.english.assertions import OF_A_RANGE, names_a_feature

_ALIASES = {"nodejs": "node", "node.js": "node", "golang": "go", "jdk": "java"}
_MENTION = re.compile(
    r"(?<![\w./-])((?i:python|node(?:\.?js)?|golang|rust|java|jdk|ruby)|Go|go(?= ?1\.))"
    r"`? ?(?:version )?(?:>= ?)?`?v?(\d{1,3}(?:\.\d{1,3}){0,2})(?![\d%]|\.?\d| (?:times|of|is down))"
)


def _pins(runtime: str, values: Iterable[object]) -> Iterator[str]:
    """A declaration is `runtime pin 3.12` or `runtime range >=3.9`. A pin like `lts/iron` has no number."""
    for value in values:
        number = re.search(r"\d+(?:\.\d+)*", str(value))
        yield f"{_ALIASES.get(runtime, runtime)} pin {number[0] if number else ''}"


def _ranges(runtime: str, values: Iterable[object], sign: str = "") -> Iterator[str]:
    return (f"{runtime} range {sign}{value}" for value in values if isinstance(value, str))


def _version_file(runtime: str) -> Reader:
    return lambda text: _pins(runtime, re.sub(r"#.*", "", text).split())


def _tool_versions(text: str) -> Iterator[str]:
    for tool, *numbers in filter(None, map(str.split, re.sub(r"#.*", "", text).split("\n"))):
        yield from _pins(tool, numbers)


def _mise(text: str) -> Iterator[str]:
    for tool in from_toml(text, "tools"):
        yield from _pins(tool, from_toml(text, f"tools.{tool}"))


def _package(text: str) -> list[str]:
    return [*_ranges("node", from_json(text, "engines.node")), *_pins("node", from_json(text, "volta.node"))]


def _go(text: str) -> list[str]:
    floors, toolchains = re.findall(r"(?m)^go +(\S+)", text), re.findall(r"(?m)^toolchain +(\S+)", text)
    return [*_ranges("go", floors, ">="), *_pins("go", toolchains)]


_PYTHON_RANGES = ("project.requires-python", "tool.poetry.dependencies.python")
_RUST_FLOORS = ("package.rust-version", "workspace.package.rust-version")
_RUNTIMES = Manifests(
    "runtimes",
    {
        **{f".{runtime}-version": _version_file(runtime) for runtime in ("python", "node", "ruby", "java", "go")},
        ".nvmrc": _version_file("node"),
        ".tool-versions": _tool_versions,
        "*mise.toml": _mise,
        "rust-toolchain": lambda text: _pins("rust", [text]),
        "rust-toolchain.toml": lambda text: _pins("rust", from_toml(text, "toolchain.channel")),
        "pyproject.toml": lambda text: _ranges("python", from_toml(text, *_PYTHON_RANGES)),
        "Cargo.toml": lambda text: _ranges("rust", from_toml(text, *_RUST_FLOORS), ">="),
        "package.json": _package,
        "go.mod": _go,
    },
)


def find(claim: CodeClaim) -> Iterator[Reference]:
    of_a_range = OF_A_RANGE.search(claim.text)
    for match in _MENTION.finditer(claim.text):
        runtime = _ALIASES.get(match[1].lower(), match[1].lower())
        among = of_a_range or claim.text.startswith(("+", " or later", " or newer", " or above"), match.end())
        if among or not names_a_feature(claim.text, *match.span()):
            yield Reference("runtime", f"{runtime} {match[2]}", "among others" if among else "", match.start())


def is_pinned(repo: Repository, runtime: str) -> bool:
    return any(name.startswith(f"{runtime} pin ") for name in _RUNTIMES.names(repo))


def check(repo: Repository, reference: Reference) -> CheckResult:
    """With `detail`, the text says that the version is supported, not that it is the one in use."""
    runtime, number = reference.name.split()
    version = versions.parse(number)

    def declared(names: Iterable[str], sort: str) -> list[str]:
        return [name.split(" ", 2)[2] for name in names if name.startswith(f"{runtime} {sort} ")]

    def has_the_pin(names: Iterable[str]) -> bool:
        return any(pin and versions.agree(version, versions.parse(pin)) for pin in declared(names, "pin"))

    def is_admitted(names: Iterable[str]) -> bool:
        return any(versions.admits(spec, version) for spec in declared(names, "range"))

    nearest_first = sorted(_RUNTIMES.now(repo).items(), key=lambda manifest: (manifest[0].count("/"), manifest[0]))
    now = [name for _, names in nearest_first for name in names or ()]
    pins, ranges = declared(now, "pin"), declared(now, "range")
    if has_the_pin(now) or (is_admitted(now) and (reference.detail or not pins)):
        return HELD
    if "" in pins or not (pins or ranges) or (reference.detail and not ranges):
        return SILENT
    stale = StalePath(reference.name, "runtime", "replaced", successor=f"{runtime} {[*pins, *ranges][0]}")
    if is_admitted(now):  # it is still allowed, so only the loss of a pin contradicts the text
        return _RUNTIMES.loss(repo, stale, has_the_pin)
    return _RUNTIMES.loss(repo, stale, lambda names: has_the_pin(names) or (bool(ranges) and is_admitted(names)))
