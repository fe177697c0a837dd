"""The secret gate: credentials become typed placeholders before anything touches the disk."""

import re
from dataclasses import fields, replace
from functools import cache
from typing import Any

from holdtrue.core.store.secret_shapes import CREDENTIALS, EMAIL, Shape
from holdtrue.model import limits
from holdtrue.model.records import Record
from holdtrue.model.text import shorten

# Fields whose values we make or check ourselves. Some are shaped a little like addresses.
_NOT_FREE_TEXT = {"id", "kind", "project", "anchors", "visibility", "status", "date_captured", "updated_at"}
_FREE_TEXT = tuple(field.name for field in fields(Record) if field.name not in _NOT_FREE_TEXT)


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern)


class Redactor:
    """Redacts any number of texts, and remembers the `kinds` that it removed."""

    def __init__(self, *, shared: bool = False, keeps_author: bool = False) -> None:
        """`keeps_author` is for a workspace, where the author is a member, whose name may be an email address."""
        self._keeps_author = keeps_author
        self._shapes = (*CREDENTIALS, EMAIL) if shared else CREDENTIALS
        self._found: dict[str, None] = {}

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(self._found)

    def __call__(self, text: str) -> str:
        lowered = text.lower()
        for shape in self._shapes:
            for hint in shape.hints:
                if hint in lowered:
                    text = self._replace(shape, text)
                    break
        return text

    def value(self, value: Any) -> Any:
        """Redact every string in a value made of strings, lists and maps."""
        if isinstance(value, dict):
            return {key: self.value(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(self.value(item) for item in value)
        return self(value) if value and isinstance(value, str) else value

    def record(self, record: Record, *, already_stored: Record | None = None) -> Record:
        """Redact a record's fields, except those that are as they were: archiving doesn't rewrite a teammate's text."""
        clean = {}
        for name in _FREE_TEXT:
            value = getattr(record, name)
            is_new = not already_stored or value != getattr(already_stored, name)
            is_spared = self._keeps_author and name == "author"
            if value and is_new and not is_spared and (redacted := self.value(value)) != value:
                clean[name] = redacted
        if len(clean.get("title", "")) > limits.TITLE_CHARS:  # a placeholder can be longer than its secret
            clean["title"] = shorten(clean["title"], limits.TITLE_CHARS)
        return replace(record, **clean) if clean else record

    def _replace(self, shape: Shape, text: str) -> str:
        def placeholder(match: re.Match[str]) -> str:
            is_author = shape is EMAIL and match.string.endswith("\nauthor: ", 0, match.start())
            if not shape.confirm(match) or (is_author and self._keeps_author):
                return match[0]
            self._found[shape.kind] = None
            start, end = match.span(match.lastindex or 0)
            return f"{match.string[match.start() : start]}[REDACTED:{shape.kind}]{match.string[end : match.end()]}"

        pattern = _compiled(shape.pattern)
        if shape.inside:
            return _compiled(shape.inside).sub(lambda stretch: pattern.sub(placeholder, stretch[0]), text)
        return pattern.sub(placeholder, text)
