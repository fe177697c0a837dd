"""Files with one setting to a line: .env, INI, properties, Makefiles, Dockerfiles, requirements, go.mod, Gemfile."""

import re
from collections.abc import Iterator

from holdtrue.checks.values.setting import KeyValue

_ASSIGNMENT = re.compile(r"\s*(?:export |ENV |ARG |readonly )?\s*([A-Za-z_][\w.-]*)\s*(?:[:?]?=|:\s|\s)\s*(.*?);?$")
_SECTION = re.compile(r"\s*\[([^\[\]]+)\]$")
_COMMENT = re.compile(r"(?:^\s*[#;]|\s#).*")
_NEXT_VARIABLE = re.compile(r" +(?=[A-Z][A-Z\d_]+=)")
_DOCKER_KEYS = {"FROM": "image", "EXPOSE": "port"}


def from_assignments(text: str) -> Iterator[KeyValue]:
    section: tuple[str, ...] = ()
    for number, line in _lines(text):
        if match := _SECTION.match(line):
            section = (match[1],)
        elif match := _ASSIGNMENT.match(line):
            yield KeyValue((*section, match[1]), match[2].strip("\"'"), number)


def from_dockerfile(text: str) -> Iterator[KeyValue]:
    for setting in from_assignments(text):
        if name := _DOCKER_KEYS.get(setting.name):
            values = [word for word in setting.value.split() if not word.startswith("--")]
            for value in values[:1] if name == "image" else values:
                yield KeyValue((name,), value.removesuffix("/tcp"), setting.line)
        elif _NEXT_VARIABLE.search(setting.value):  # ENV A=1 B=2
            pairs = (pair.partition("=") for pair in _NEXT_VARIABLE.split(f"{setting.name}={setting.value}"))
            yield from (KeyValue((name,), value.strip("\"'"), setting.line) for name, _, value in pairs)
        else:
            yield setting._replace(value=re.sub(r'",\s*"', " ", setting.value))  # CMD ["a", "--port", "80"]


def from_requirements(text: str) -> Iterator[KeyValue]:
    return (KeyValue(("requirements",), line.strip(), number) for number, line in _lines(text))


def from_go_mod(text: str) -> Iterator[KeyValue]:
    for number, line in _lines(text):
        if match := re.match(r"(?:require)?\s+([\w./~-]+) (v\d\S*)", line):
            yield KeyValue((match[1],), match[2], number, re.sub(r"[/.]v\d+$", "", match[1]).rpartition("/")[2])


def from_gemfile(text: str) -> Iterator[KeyValue]:
    for number, line in _lines(text):
        if match := re.match(r"""\s*gem ["']([\w-]+)["'], *["']([^"']+)""", line):
            yield KeyValue((match[1],), match[2].replace("~>", "~="), number, match[1])


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Without comments, or the backslash that continues a line."""
    return ((number, _COMMENT.sub("", line[:400]).rstrip(" \t\\")) for number, line in enumerate(text.split("\n"), 1))
