"""Editing JSON settings, comments and all, by splicing text. Removing what was put gives the same bytes back.

No library serves: json-five can't edit and is 25 times slower, jsonc-edit runs Node, jsonc-document needs Python 3.12.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from holdtrue.clients.common.document import Keys, SettingsDocument, dotted, nested
from holdtrue.model.errors import UnreadableError

_SPACE = " \t\r\n"
_GAP = re.compile(r"(?:[ \t\r\n\ufeff]+|//[^\r\n]*|/\*.*?\*/)*+", re.S)
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\w.+-]+')
_CLOSERS = {"{": "}", "[": "]"}
_MAX_DEPTH = 100


@dataclass(slots=True)
class JsonValue:
    """A value, with its place in the text."""

    value: Any
    start: int
    end: int
    lead: int = 0  # where its key starts; in an array, where it does
    key: str | int = ""
    comma: int | None = None  # where the comma after it is
    children: list["JsonValue"] = field(default_factory=list)

    def child(self, key: str | int) -> "JsonValue | None":
        """Of repeated keys, the last one counts, as in the clients."""
        return next((child for child in reversed(self.children) if child.key == key), None)


class JsonDocument(SettingsDocument):
    _parsed: tuple[str, JsonValue | None] = ("", None)

    def data(self) -> Any:
        root = self._root()
        return root.value if root else {}

    def put(self, keys: Keys, value: Any) -> None:
        if not self._root():
            self.notes["blank"] = True
            self.text += f"{self.newline if self.text else ''}{{}}{self.newline}"
        trail = self._trail(keys)
        node, depth = trail[-1], len(trail) - 1
        if depth == len(keys):
            self._splice(node.start, node.end, self._render(value, self._indent(node.lead)))
            return
        if not node.children:  # it was there before us, so it stays after us, spaced as it is now
            inside = self.text[node.start + 1 : node.end - 1]
            self.notes.setdefault("empty", {})[dotted(keys[:depth])] = inside[len(inside.rstrip(_SPACE)) :]
        self._append(node, keys[depth], nested(keys[depth + 1 :], value))

    def remove(self, keys: Keys) -> None:
        *_, parent, node = self._trail(keys)
        self._cut(parent, node)
        above = keys[:-1]
        parent = self._trail(above)[-1]
        if parent.children:
            return
        comments = self.text[parent.start + 1 : parent.end - 1].rstrip(_SPACE)
        spacing = self.notes.get("empty", {}).get(dotted(above))
        if not comments and spacing is None and above:
            self.remove(above)
        elif not comments and not above and self.notes.get("blank"):
            before = self.text[: parent.start].removesuffix(self.newline)
            self.text = before + self.text[parent.end :].removeprefix(self.newline)
        elif not comments or (spacing is not None and "//" not in comments):
            self._splice(parent.start + 1 + len(comments), parent.end - 1, spacing or "")

    def _append(self, parent: JsonValue, key: str | int, value: Any) -> None:
        last = parent.children[-1] if parent.children else None
        label = f"{json.dumps(key)}: " if isinstance(key, str) else ""
        at = len(self.text[: parent.end - 1].rstrip(_SPACE))
        if last and "\n" not in self.text[parent.start : parent.end]:
            item = f" {label}{json.dumps(value, ensure_ascii=False)}"
        else:
            indent = self._indent(last.lead) if last else self._indent(parent.start) + self._unit()
            item = self.newline + indent + label + self._render(value, indent)
        if not last and "\n" not in self.text[at : parent.end]:
            self._splice(at, parent.end - 1, self.newline + self._indent(parent.start))
        self._splice(at, at, item + ("," if last and last.comma is not None else ""))
        if last and last.comma is None:
            self._splice(last.end, last.end, ",")

    def _cut(self, parent: JsonValue, node: JsonValue) -> None:
        if node.comma is not None:
            self._splice(node.comma, node.comma + 1, "")
        start = len(self.text[: node.lead].rstrip(_SPACE))
        previous = max((child.end for child in parent.children if child.end <= start), default=parent.start)
        after_a_comment = "//" in self.text[previous:start].rpartition("\n")[2]
        if after_a_comment and not self.text[node.end :].lstrip(" \t").startswith(("\r", "\n")):
            start = node.lead  # or what follows would join the comment
        self._splice(start, node.end, "")
        if node.comma is None and len(parent.children) > 1 and (comma := parent.children[-2].comma):
            self._splice(comma, comma + 1, "")

    def _root(self) -> JsonValue | None:
        if self._parsed[0] != self.text:
            self._parsed = (self.text, parse(self.text))
        return self._parsed[1]

    def _trail(self, keys: Keys) -> list[JsonValue]:
        """The nodes from the top down, as far as the keys lead."""
        root = self._root()
        assert root
        trail = [root]
        for key in keys:
            if not (child := trail[-1].child(key)):
                break
            trail.append(child)
        return trail

    def _splice(self, start: int, end: int, new: str) -> None:
        self.text = self.text[:start] + new + self.text[end:]

    def _indent(self, at: int) -> str:
        line = self.text[self.text.rfind("\n", 0, at) + 1 : at]
        return line[: len(line) - len(line.lstrip(" \t"))]

    def _unit(self) -> str:
        first = re.search(r'^([ \t]+)"', self.text, re.M)
        return first[1] if first else "  "

    def _render(self, value: Any, indent: str) -> str:
        return json.dumps(value, indent=self._unit(), ensure_ascii=False).replace("\n", self.newline + indent)


def parse(text: str) -> JsonValue | None:
    """The top value, or None if there are only comments and white space. Raises UnreadableError."""
    start = _skip(text, 0)
    if start == len(text):
        return None
    node = _value(text, start, 0)
    if (rest := _skip(text, node.end)) != len(text):
        raise _broken(text, rest)
    return node


def _value(text: str, start: int, depth: int) -> JsonValue:
    if text[start : start + 1] in _CLOSERS and depth < _MAX_DEPTH:
        return _container(text, start, depth)
    with suppress(ValueError):
        if match := _SCALAR.match(text, start):
            return JsonValue(json.loads(match[0]), start, match.end())
    raise _broken(text, start)


def _container(text: str, start: int, depth: int) -> JsonValue:
    is_object, closer = text[start] == "{", _CLOSERS[text[start]]
    children: list[JsonValue] = []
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
    return JsonValue(value, start, at + 1, children=children)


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
