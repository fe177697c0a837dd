"""A Markdown file with YAML front matter, edited by splicing so that all else in it survives."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import field
from typing import Any

from holdtrue.core.store.files import unix_lines
from holdtrue.model import limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.patterns import pattern
from holdtrue.model.result import Frozen

Value = str | int | bool | tuple[str, ...]

_OPENING = pattern(r"\s*?^---[ \t]*(\r\n|\n|\r)", re.M)
_CLOSING = pattern(r"(?:^|(?<=\r))(?:---|\.\.\.)[ \t]*(?:\r\n|\n|\r|\Z)", re.M)
_LOOKS_LIKE_A_KEY = pattern(r"\s*[\w-]+[ \t]*:")
_CONFLICT_MARKER = pattern(r"^(?:<{7}|>{7})(?: |\r?$)", re.M)
# Text that every YAML reader takes for the string that it is. The rest is quoted.
_PLAIN = pattern(r"[^\W\d_](?:[\w./@+()'-]| (?=[\w(]))*|\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\dZ)?")
_NOT_A_STRING = {"true", "false", "yes", "no", "on", "off", "null", "y", "n"}
_UNPRINTABLE = pattern("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_PLAIN_LINE = pattern(r"([a-z_]+): (\[(.+)\]|\"([ !#-\[\]-~]*)\"|\d+|(.+))\n")


class _Span(Frozen):
    """Where a key and its value stand in the header."""

    start: int
    end: int


class Document(Frozen):
    fields: dict[str, Any] = field(default_factory=dict)  # strings, lists and maps; keys in snake case
    body: str = ""
    _header: str = ""
    _spans: dict[str, _Span] = field(default_factory=dict)
    _newline: str = "\n"

    @classmethod
    def parse(cls, content: str) -> "Document":
        """Raises UnreadableError for broken YAML and for git conflict markers."""
        opening = _OPENING.match(content)
        closing = opening and _CLOSING.search(content, opening.end())
        if not opening or not closing:
            if opening and _LOOKS_LIKE_A_KEY.match(content, opening.end()):
                raise UnreadableError("The front matter never ends.", "Close it with a line of `---`.")
            refuse_conflicts(content)
            return cls(body=_trim(content), _newline="\r\n" if "\r\n" in content else "\n")
        header, body = unix_lines(content[opening.end() : closing.start()]), content[closing.end() :]
        refuse_conflicts(content[: closing.start()])
        fields, spans = _read_plain(header) or _read_yaml(header)
        if fields.get("verbatim") == "true":
            body = (body if opening[1] == "\n" else unix_lines(body)).removesuffix("\n")
        else:
            refuse_conflicts(content)
            body = _trim(body)
        return cls(fields, body, header, spans, opening[1])

    def line_of(self, key: str) -> int:
        return self._header.count("\n", 0, self._spans[key].start) + 2 if key in self._spans else 1

    def render(self, changes: Mapping[str, Value], body: str) -> str:
        """The file with these fields set, those with an empty value removed, and this body."""
        exact = body != _trim(body) or bool(_CONFLICT_MARKER.search(body))
        changes = {**changes, "verbatim": exact}
        header = _edited(self._header, self._spans, changes)
        if self._header and not self._reads_back(header, changes):
            # YAML that has no lines to splice, such as one flow mapping, is written out afresh.
            kept = {key: value for key, value in self.fields.items() if key not in changes}
            header = _edited("".join(f"{_flow(key)}: {_flow(value)}\n" for key, value in kept.items()), {}, changes)
        content = f"---\n{header}---\n{body}\n"
        return content if "\r" in body else content.replace("\n", self._newline)

    def _reads_back(self, header: str, changes: Mapping[str, Value]) -> bool:
        try:
            fields, _ = _read_plain(header) or _read_yaml(header)
        except UnreadableError:
            return False
        untouched = all(fields.get(key) == value for key, value in self.fields.items() if key not in changes)
        return untouched and all(bool(fields.get(key)) == bool(value) for key, value in changes.items())


def _edited(header: str, spans: dict[str, _Span], changes: Mapping[str, Value]) -> str:
    first = min((span.start for span in spans.values()), default=0)
    indent = header[header.rfind("\n", 0, first) + 1 : first]
    for key in sorted(changes.keys() & spans.keys(), key=lambda key: -spans[key].start):
        header = _splice(header, spans[key], _entry(key, changes[key]))
    added = (_entry(key, value) for key, value in changes.items() if value and key not in spans)
    return header + "".join(f"{indent}{entry}\n" for entry in added)


def _trim(body: str) -> str:
    """The body without the blank lines around it."""
    body = unix_lines(body).rstrip()
    return body[body.rfind("\n", 0, len(body) - len(body.lstrip())) + 1 :]


def refuse_conflicts(content: str) -> None:
    if marker := _CONFLICT_MARKER.search(content):
        line = content.count("\n", 0, marker.start()) + 1
        raise UnreadableError("It has git conflict markers.", "Keep one side and delete the markers.", line)


def _splice(header: str, span: _Span, entry: str) -> str:
    before, after = header[: span.start], header[span.end :]
    if not entry and not after.partition("\n")[0].strip():
        return before.rstrip(" ") + after.partition("\n")[2]
    return before + entry + (after if entry else after.lstrip(" "))


def _entry(key: str, value: Value) -> str:
    return f"{key}: {_flow(value)}" if value else ""


def _flow(value: object) -> str:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{_flow(key)}: {_flow(item)}' for key, item in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_flow, value))}]"
    return _scalar(value) if isinstance(value, str) else json.dumps(value)


def _scalar(text: str) -> str:
    if _PLAIN.fullmatch(text) and text.lower() not in _NOT_A_STRING:
        return text
    return _UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(text, ensure_ascii=False))


def _read_plain(header: str) -> tuple[dict[str, Any], dict[str, _Span]] | None:
    """Read the `key: value` lines that we write ourselves, at a tenth of the YAML parser's cost."""
    fields, spans, position = {}, {}, 0
    while match := _PLAIN_LINE.match(header, position):
        key, value, listed, quoted, bare = match.groups()
        words = listed.split(", ") if listed else [bare] if bare else []
        if key in fields or not all(_PLAIN.fullmatch(word) and word.lower() != "null" for word in words):
            return None
        fields[key] = words if listed else value if quoted is None else quoted
        spans[key] = _Span(position, match.end(2))
        position = match.end()
    return (fields, spans) if position == len(header) else None


def _read_yaml(header: str) -> tuple[dict[str, Any], dict[str, _Span]]:
    import yaml

    try:
        return _Events(yaml.parse(header, getattr(yaml, "CBaseLoader", yaml.BaseLoader))).top(header)
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise UnreadableError(
            f"The front matter is not valid YAML: {getattr(error, 'problem', None) or 'a control character'}.",
            "Correct it; a value with `: `, `#` or a bracket in it needs quotes.",
            mark.line + 2 if mark else 2,
        ) from None


class _Events:
    """Builds values from the parser's events, where nesting and aliases can be bounded as they come."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._nodes = 0
        self._end = 0  # where the last scalar or bracket ended

    def top(self, header: str) -> tuple[dict[str, Any], dict[str, _Span]]:
        fields: dict[str, Any] = {}
        spans: dict[str, _Span] = {}
        first = next(e for e in self._events if _name(e) not in ("StreamStart", "DocumentStart"))
        if _name(first) not in ("MappingStart", "StreamEnd"):
            raise UnreadableError(
                "The front matter is not a list of keys.", "Write `key: value` lines, with an ordinary space.", 2
            )
        for event in self._until("MappingEnd"):
            key = re.sub(r"[\s-]+|(?<=[a-z])(?=[A-Z])", "_", str(self._value(event, 1)).strip()).lower()
            if key in fields:
                raise UnreadableError(f"`{key}` is given twice.", "Keep one.", event.start_mark.line + 2)
            fields[key] = self._value(next(self._events), 1)
            start = event.start_mark.index
            spans[key] = _Span(start, start + len(header[start : self._end].rstrip()))
        for _ in self._events:  # what follows the mapping may still be an error
            pass
        return fields, spans

    def _until(self, end: str) -> Iterator[Any]:
        for event in self._events:
            if _name(event) == end:
                if event.end_mark.index > event.start_mark.index:
                    self._end = event.end_mark.index
                return
            yield event

    def _value(self, event: Any, depth: int) -> Any:
        before = self._nodes
        value, size = self._anchors.get(event.anchor, ("", 1)) if _name(event) == "Alias" else ("", 1)
        self._nodes += size
        if depth > limits.YAML_DEPTH or self._nodes > limits.YAML_NODES:
            raise UnreadableError(
                f"The front matter is over {limits.YAML_DEPTH} levels deep or {limits.YAML_NODES:,} values large.",
                "Simplify it.",
                event.start_mark.line + 2,
            )
        self._end = event.end_mark.index
        match _name(event):
            case "Alias":
                return value
            case "Scalar":
                value = "" if not event.style and event.value in ("~", "null", "Null", "NULL") else event.value
            case "SequenceStart":
                value = [self._value(item, depth + 1) for item in self._until("SequenceEnd")]
            case "MappingStart":
                value = {
                    str(self._value(key, depth + 1)): self._value(next(self._events), depth + 1)
                    for key in self._until("MappingEnd")
                }
        if event.anchor:
            self._anchors[event.anchor] = (value, self._nodes - before)
        return value


def _name(event: object) -> str:
    return type(event).__name__.removesuffix("Event")
