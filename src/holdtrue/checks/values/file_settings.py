"""Every value that a file states, whatever its format, with those that lie inside other values."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial

from holdtrue.checks.values import constants, formats
from holdtrue.checks.values.formats import KeyValue

_FILE_BYTES = 200_000  # a larger file is data
_LONGEST_VALUE = 80


# Each reader, under a pattern for the paths that it reads.
_READERS: dict[str, Callable[[str], Iterable[KeyValue]]] = {
    r"\.ya?ml(?:\.(?:example|sample|dist))?$": formats.from_yaml,
    r"\.json[c5]?$|/\.(?:eslint|prettier|babel|swc|nyc)rc$": formats.from_json,
    r"\.toml$|/Pipfile$": formats.from_toml,
    r"\.(?:xml|(?:cs|fs|vb)proj|props)$|/(?i:web|app)\.config$": formats.from_xml,
    r"(?:Docker|Container)file[^/]*$|\.dockerfile$": formats.from_dockerfile,
    r"(?:requirements|constraints)(?:[^/]*|/.+)\.(?:txt|in)$": formats.from_requirements,
    r"/go\.mod$": formats.from_go_mod,
    r"/Gemfile$": formats.from_gemfile,
    r"/\.?env(?:rc|\.(?![jt]s$|py$|rb$|go$|rs$)[\w.]+)?$|\.(?:env|ini|cfg|conf|cnf|properties|mk|sh|tfvars|service)$"
    r"|/(?:Makefile|Procfile|[Jj]ustfile|\.editorconfig|\.flake8|\.coveragerc|\.npmrc)$": formats.from_assignments,
}
_SOURCE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kts?|scala|rb|php|cs|swift|dart|exs?|lua|[ch](?:pp)?|cc|tf|gradle)$"
)

_SECRET = re.compile(r"(?i)(?:passw(?:or)?d|secret|token|credentials?|dsn|salt|(?:api|private|access|secret)_?key)$")
_HOLDS_A_SECRET = re.compile(r"(?i)://|(?:password|pwd|key)=")  # an address or a connection string
_OF_DEPENDENCIES = re.compile(r"(?i)dependenc|^(?:dev-)?packages$|require|^(?:resolutions|overrides|catalog)$")
_REQUIREMENT = re.compile(r"([A-Za-z][\w.-]*)(?:\[[^\]]*\])? *([=<>~!]=?[^;#]*)")
_IMAGE = re.compile(r"(?:\S*/)?([a-z][\w.-]*)[:@]([\w.-]+)(?:@sha256:\w+)?$")
_OF_A_VERSION = re.compile(r"(?i)([a-z][\w-]*?)[_.-]?(?:image[_-]?)?(?:version|tag)$")
_PORT_IN_ADDRESS = re.compile(r"(?:\w+://(?:\S*@)?[\w.-]+|^localhost|^[\d.]{7,15}|^):(\d{2,5})(?:[/?]|$)")
_PORT_MAPPING = re.compile(r"(?:[\d.]{7,15}:)?(\d+):(\d+)(?:/\w+)?$")
_FLAG = re.compile(r"(?:^|\s)(?:--([a-z][\w-]+)[= ]|-(p) (?=\d{4})|([A-Z][A-Z\d_]+)=)([\w.:/-]*\w)(?!\S)")


@lru_cache(maxsize=50_000)
def is_readable(path: str) -> bool:
    return _reader(path) is not None


@lru_cache(maxsize=50_000)
def is_source(path: str) -> bool:
    return bool(_SOURCE.search(path))


def read(path: str, data: bytes) -> list[KeyValue] | None:
    """None for a file that can't be understood. No secret is among the settings."""
    reader = _reader(path)
    if not reader or len(data) > _FILE_BYTES:
        return None
    try:
        plain = list(reader(data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")))
    except (ValueError, TypeError, SyntaxError, RecursionError):  # XML's error is a SyntaxError
        return None
    names = {s.key[:-1]: s.value for s in plain if s.name in ("repository", "name", "repo")}
    found = (one for setting in plain for one in _unpacked(path, _with_its_default(setting), names))
    return [setting for setting in found if _is_fit_to_show(setting)]


def _reader(path: str) -> Callable[[str], Iterable[KeyValue]] | None:
    if is_source(path):
        return partial(constants.from_source, path)
    return next((reader for pattern, reader in _READERS.items() if re.search(pattern, f"/{path}")), None)


def _with_its_default(setting: KeyValue) -> KeyValue:
    """`${PORT:-80}` is 80, and `PORT=80` in a list is the key PORT."""
    value = re.sub(r"\$\{\w+:-?([^{}]*)\}", r"\1", setting.value[:400])
    if match := re.fullmatch(r"([A-Z][A-Z\d_]+)=([^=\s]\S*)", value):
        return setting._replace(key=(*setting.key, match[1]), value=match[2])
    return setting._replace(value=value)


def _unpacked(path: str, setting: KeyValue, names: dict[tuple[str, ...], str]) -> Iterator[KeyValue]:
    """`names` has what each table calls itself."""
    key, value, line, _ = setting
    if version := _as_a_version(path, setting, names):
        yield version
    elif "port" in setting.name.lower() and (mapping := _PORT_MAPPING.match(value)):
        yield from (KeyValue((*key[:-1], "host port"), mapping[1], line), KeyValue(key, mapping[2], line))
    elif address := _PORT_IN_ADDRESS.search(value):
        owner = re.sub(r"(?i)[_.-]?(?:url|uri|host|addr(?:ess)?|bind|listen|endpoint|dsn)$", "", setting.name)
        yield KeyValue((*key[:-1], f"{owner} port".strip()), address[1], line)
    else:
        yield setting
        for long, short, variable, given in _FLAG.findall(value) if " " in value or value.startswith("--") else ():
            yield from _unpacked(path, KeyValue((*key, long or variable or (short and "port")), given, line), {})


def _as_a_version(path: str, setting: KeyValue, names: dict[tuple[str, ...], str]) -> KeyValue | None:
    key, value, line, package = setting
    if package:
        return setting
    if any(map(_OF_DEPENDENCIES.search, key)):
        if requirement := _REQUIREMENT.match(value):
            return KeyValue((*key, requirement[1]), requirement[2].strip(), line, requirement[1])
        key = key[:-1] if key[-1] == "version" and len(key) > 2 else key
        if re.match(r"[\^~<>=v ]*\d", value) and len(key) > 1 and _OF_DEPENDENCIES.search(key[-2]):
            caret = "^" * (posixpath.basename(path) == "Cargo.toml" and value[0].isdigit())
            return KeyValue(key, caret + value, line, key[-1])
    if re.search(r"(?i)image$|^(?:uses|container|packageManager)$", setting.name) and (image := _IMAGE.match(value)):
        return KeyValue(key, image[2], line, image[1])
    if not re.match(r"[\^~>=v ]*\d", value):
        return None
    if setting.name in ("tag", "version", "rev") and len(key) > 1:
        return setting._replace(package=names.get(key[:-1], key[-2]).rpartition("/")[2])
    owner = _OF_A_VERSION.fullmatch(setting.name)
    return setting._replace(package=owner[1]) if owner else None


def _is_fit_to_show(setting: KeyValue) -> bool:
    value = setting.value
    is_plain = 0 < len(value) <= _LONGEST_VALUE and value.isprintable()
    return is_plain and not _SECRET.search(setting.name) and not _HOLDS_A_SECRET.search(value)


def line_of(setting: KeyValue, data: bytes) -> int:
    """Where the parser didn't tell: the first place at which its keys have all been seen, in their order."""
    if setting.line:
        return setting.line
    text, at = data.decode(errors="replace"), 0
    for name in setting.key:
        if found := re.compile(rf"(?m)^[^#\n]*?(?<![\w-])({re.escape(name)})(?![\w-])").search(text, at):
            at = text.rfind("\n", 0, found.start(1)) + 1
    return text.count("\n", 0, at) + 1
