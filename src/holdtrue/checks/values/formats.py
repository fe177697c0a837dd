"""The keys and values of each format of settings file. A new one is a function, listed in file_settings.py."""

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

_DEPTH = 12
_NODES = 20_000  # YAML's aliases can make a small file endless
_JSON_STRING = r'("(?:\\.|[^"\\\n])*")'
_JSON_EXTRAS = (r"//.*|/\*[\s\S]*?\*/", r",(?=\s*[}\]])")  # comments and last commas, as tsconfig.json has

# Files with one setting to a line.
_ASSIGNMENT = re.compile(r"\s*(?:export |ENV |ARG |readonly )?\s*([A-Za-z_][\w.-]*)\s*(?:[:?]?=|:\s|\s)\s*(.*?);?$")
_SECTION = re.compile(r"\s*\[([^\[\]]+)\]$")
_COMMENT = re.compile(r"(?:^\s*[#;]|\s#).*")
_NEXT_VARIABLE = re.compile(r" +(?=[A-Z][A-Z\d_]+=)")
_DOCKER_KEYS = {"FROM": "image", "EXPOSE": "port"}

# XML: pom.xml, .csproj, logback.xml, web.config.
_NAMING = ("artifactId", "Include", "Update", "name", "key", "param-name")  # an element goes by the first that it has
_JAVA = re.compile(r"maven\.compiler\.(?:source|target|release)")
_DOTNET = re.compile(r"net(?:coreapp)?(\d+\.\d+)")
_PROPERTY = re.compile(r"\$[{(]([\w.-]+)[})]")
# People call spring-boot-starter-parent "Spring Boot".
_UMBRELLA = re.compile(r"(?:-starter)?-(?:parent|bom|dependencies)$")


class KeyValue(NamedTuple):
    key: tuple[str, ...]  # from the outermost table, class or function inwards
    value: str
    line: int = 0  # 0 where the format's parser doesn't tell
    package: str = ""  # the dependency or image whose version this is

    @property
    def name(self) -> str:
        return self.key[-1]


def from_json(text: str) -> Iterator[KeyValue]:
    for extra in _JSON_EXTRAS:
        text = re.sub(f"{_JSON_STRING}|{extra}", lambda match: match[1] or "", text)
    return _flattened(json.loads(text, parse_float=str))


def from_toml(text: str) -> Iterator[KeyValue]:
    import tomllib

    return _flattened(tomllib.loads(text, parse_float=str))


def from_yaml(text: str) -> Iterator[KeyValue]:
    """Every value is read as text. Each of a file's documents is filed under its name."""
    import yaml

    # The C loader recurses without a limit, so a file that may be deeply nested gets the slower one.
    may_be_deep = text.count("[") + text.count("{") > 500 or re.search(r"(?:[-?] +){50}", text)
    loader = yaml.BaseLoader if may_be_deep else getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        documents = list(yaml.load_all(text, loader))
    except yaml.YAMLError as error:
        raise ValueError(error) from error
    for document in documents:
        metadata = document.get("metadata") if isinstance(document, dict) else None
        name = metadata.get("name") if isinstance(metadata, dict) else None
        yield from _flattened(document, (name,) if isinstance(name, str) else ())


def _flattened(data: Any, key: tuple[str, ...] = ()) -> Iterator[KeyValue]:
    pending = [(key, data)]
    for _ in range(_NODES):
        if not pending:
            return
        key, node = pending.pop()
        if isinstance(node, dict | list):
            pending += reversed(list(_children(key, node))) if len(key) < _DEPTH else ()
        elif key and node is not None:
            yield KeyValue(key, str(node).lower() if isinstance(node, bool) else str(node))


def _children(key: tuple[str, ...], node: dict[str, Any] | list[Any]) -> Iterator[tuple[tuple[str, ...], Any]]:
    """An item of a list goes by its `name`, so `{name: PORT, value: 80}` is the key PORT."""
    if isinstance(node, dict):
        yield from (((*key, str(name)), value) for name, value in node.items())
        return
    for item in node:
        name = item.get("name") if isinstance(item, dict) else None
        if isinstance(name, str):
            yield (*key, name), item.get("value", item)
        else:
            yield key, item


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


def from_xml(text: str) -> Iterator[KeyValue]:
    """A version that is given by a property of the same file has that property's value."""
    from xml.etree import ElementTree

    found = list(_xml_settings(ElementTree.fromstring(text.lstrip()), ()))
    properties = {setting.name: setting.value for setting in found}
    for setting in found:
        if setting.package and (used := _PROPERTY.fullmatch(setting.value)):
            yield setting._replace(value=properties.get(used[1], setting.value))
        else:
            yield setting._replace(package="java") if _JAVA.fullmatch(setting.name) else setting
        if setting.name == "TargetFramework" and (framework := _DOTNET.match(setting.value)):
            yield setting._replace(value=framework[1], package=".NET")


def _xml_settings(element: Any, key: tuple[str, ...]) -> Iterator[KeyValue]:
    """`<add key="Port" value="80"/>` is the key Port, and a dependency's version is its package's."""
    fields = [(_local(name), value) for name, value in element.attrib.items()]
    fields += [(_local(child.tag), text) for child in element if (text := (child.text or "").strip())]
    given = dict(fields)
    naming = next((name for name in _NAMING if name in given), "")
    key = (*key, given[naming]) if naming else key
    for name, value in fields:
        if naming and name.lower() == "version":
            yield KeyValue((*key, name), value, package=_UMBRELLA.sub("", given[naming]))
        elif name != naming:
            yield KeyValue(key if key and name in ("value", "param-value") else (*key, name), value)
    for child in element if len(key) < _DEPTH else ():
        yield from _xml_settings(child, (*key, _local(child.tag)))


def _local(name: str) -> str:
    """Without its namespace."""
    return name.rpartition("}")[2]
