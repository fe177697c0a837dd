"""The elements and attributes of XML files: pom.xml, .csproj, logback.xml, web.config."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

from holdtrue.checks.values.setting import KeyValue

_DEPTH = 12
_NAMING = ("artifactId", "Include", "Update", "name", "key", "param-name")  # an element goes by the first that it has
_JAVA = re.compile(r"maven\.compiler\.(?:source|target|release)")
_DOTNET = re.compile(r"net(?:coreapp)?(\d+\.\d+)")
_PROPERTY = re.compile(r"\$[{(]([\w.-]+)[})]")
# People call spring-boot-starter-parent "Spring Boot".
_UMBRELLA = re.compile(r"(?:-starter)?-(?:parent|bom|dependencies)$")


def from_xml(text: str) -> Iterator[KeyValue]:
    """A version that is given by a property of the same file has that property's value."""
    try:
        root = ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise ValueError(error) from error
    found = list(_settings(root, ()))
    properties = {setting.name: setting.value for setting in found}
    for setting in found:
        if setting.package and (used := _PROPERTY.fullmatch(setting.value)):
            yield setting._replace(value=properties.get(used[1], setting.value))
        else:
            yield setting._replace(package="java") if _JAVA.fullmatch(setting.name) else setting
        if setting.name == "TargetFramework" and (framework := _DOTNET.match(setting.value)):
            yield setting._replace(value=framework[1], package=".NET")


def _settings(element: ElementTree.Element, key: tuple[str, ...]) -> Iterator[KeyValue]:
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
        yield from _settings(child, (*key, _local(child.tag)))


def _local(name: str) -> str:
    """Without its namespace."""
    return name.rpartition("}")[2]
