"""The values that a package states, found with parsers and patterns that share nothing with the product."""

import ast
import json
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# Samples and tests state values that nobody would remember as the project's.
NOT_ITS_OWN = re.compile(r"(?:^|/)(?:t|tests?|docs?|examples?|benchmarks?|templates|types|[\w.-]+\.egg-info)/")
NUMBER = r"(\d[\d_]*(?:\.\d+)?)"


@dataclass(frozen=True)
class Value:
    sort: str  # constant, key, port, dependency or image
    path: str
    name: str
    value: str
    line: int


def values_of(root: Path) -> dict[tuple[str, str], Value]:
    """By file and name. A name that its file gives several values is left out."""
    found = []
    for file in sorted(root.rglob("*")):
        path = file.relative_to(root).as_posix()
        if file.is_file() and not path.startswith(".git/") and not NOT_ITS_OWN.search(path):
            found += _in_file(path, file.read_text(errors="replace"))
    counts = Counter((value.path, value.name) for value in found)
    return {
        (value.path, value.name): value
        for value in found
        if counts[value.path, value.name] == 1 and len(value.name) > 2 and value.value not in ("0", "1")
    }


def _in_file(path: str, text: str) -> Iterator[Value]:
    name = path.rpartition("/")[2]
    if name.endswith(".py"):
        yield from _python_constants(path, text)
    if name == "package.json":
        manifest = json.loads(text)
        declared = {*manifest.get("dependencies", ()), *manifest.get("devDependencies", ())}
        yield from (v for v in _lines("dependency", path, text, r'"(\S+)": "[\^~]?(\d[\d.]*)"') if v.name in declared)
    elif name == "pyproject.toml":
        needs = " ".join(tomllib.loads(text).get("project", {}).get("dependencies", ()))
        pins = _lines("dependency", path, text, r'"([\w.-]+) ?[=~>]= ?(\d[\d.]*)[^"]*",')
        yield from (pin for pin in pins if pin.name in needs)
    elif name.endswith(".txt") and "requirements" in path:
        yield from _lines("dependency", path, text, r"([\w.-]+)(?:\[\w+\])?[=~>]=(\d[\d.]*\d)\b.*")
    if name.endswith(".js"):
        yield from _lines("constant", path, text, rf"(?:const )?(\w+) ?[=:] {NUMBER}[,;]?(?: *//.*)?")
    elif name.endswith((".yml", ".yaml", ".toml", ".cfg", ".ini", ".env.example")):
        yield from _lines("key", path, text, rf"([A-Za-z][\w-]*)(?:: | ?= ?){NUMBER}")
    if name.endswith((".yml", ".yaml")) or "Dockerfile" in name:
        yield from _lines("image", path, text, r"(?:image:|FROM) (?:\S+/)?([\w-]+):(\d[\d.]*)\S*")


def _lines(sort: str, path: str, text: str, pattern: str) -> Iterator[Value]:
    for number, line in enumerate(text.split("\n"), 1):
        if match := re.fullmatch(rf"{pattern},?", line.strip()):
            yield _value(sort, path, match[1], match[2].replace("_", ""), number)


def _python_constants(path: str, text: str) -> Iterator[Value]:
    """Numbers that a module or a class assigns."""
    try:
        module = ast.parse(text)
    except SyntaxError:
        return
    for owner in (module, *(node for node in module.body if isinstance(node, ast.ClassDef))):
        for node in owner.body:
            if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Constant):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                written = ast.get_source_segment(text, node.value) or ""
                if isinstance(target, ast.Name) and re.fullmatch(NUMBER, written):
                    yield _value("constant", path, target.id, written.replace("_", ""), node.lineno)


def _value(sort: str, path: str, name: str, value: str, line: int) -> Value:
    is_port = sort in ("constant", "key") and re.search(r"(?i)(?:^|_)port$", name)
    return Value("port" if is_port else sort, path, name, value, line)
