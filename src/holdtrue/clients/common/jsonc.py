"""Reading JSON with comments and trailing commas, keeping the place of every value in the text.

No library serves: json-five can't edit and is 25 times slower, jsonc-edit runs Node, jsonc-document needs Python 3.12.
"""

import json
import re
from dataclasses import dataclass, field
from typing import Any

from holdtrue.model.errors import UnreadableError

_GAP = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\r\n]*|/\*.*?\*/)*+", re.S)
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\w.+-]+')
_CLOSERS = {"{": "}", "[": "]"}
_MAX_DEPTH = 100


@dataclass(slots=True)
class Node:
    value: Any
    start: int
    end: int
    lead: int = 0  # where its key starts; in an array, where it does
    key: str | int = ""
    comma: int | None = None  # where the comma after it is
    children: list["Node"] = field(default_factory=list)

    def child(self, key: str | int) -> "Node | None":
        """Of repeated keys, the last one counts, as in the clients."""
        return next((child for child in reversed(self.children) if child.key == key), None)


def parse(text: str) -> Node | None:
    """The top value, or None if there are only comments and white space. Raises UnreadableError."""
    start = _skip(text, 0)
    if start == len(text):
        return None
    node = _value(text, start, 0)
    if (rest := _skip(text, node.end)) != len(text):
        raise _broken(text, rest)
    return node


def _value(text: str, start: int, depth: int) -> Node:
    if text[start : start + 1] in _CLOSERS and depth < _MAX_DEPTH:
        return _container(text, start, depth)
    match = _SCALAR.match(text, start)
    try:
        value = json.loads(match[0] if match else "")
    except ValueError:
        raise _broken(text, start) from None
    assert match
    return Node(value, start, match.end())


def _container(text: str, start: int, depth: int) -> Node:
    is_object, closer = text[start] == "{", _CLOSERS[text[start]]
    children: list[Node] = []
    at = _skip(text, start + 1)
    while not text.startswith(closer, at):
        if children and children[-1].comma is None:
            raise _broken(text, at)
        key, after = _key(text, at) if is_object else (len(children), at)
        child = _value(text, after, depth + 1)
        child.key, child.lead = key, at
        children.append(child)
        at = _skip(text, child.end)
        if text.startswith(",", at):
            child.comma, at = at, _skip(text, at + 1)
    value = {child.key: child.value for child in children} if is_object else [child.value for child in children]
    return Node(value, start, at + 1, children=children)


def _key(text: str, start: int) -> tuple[str, int]:
    key = _value(text, start, _MAX_DEPTH)
    colon = _skip(text, key.end)
    if not isinstance(key.value, str) or not text.startswith(":", colon):
        raise _broken(text, start)
    return key.value, _skip(text, colon + 1)


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _broken(text: str, at: int) -> UnreadableError:
    line = text.count("\n", 0, at) + 1
    return UnreadableError(f"It is not valid JSON at line {line}.", "Correct it and run this again.", line)
