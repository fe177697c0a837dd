"""What operations return, and how it becomes JSON."""

import json
import os
from dataclasses import fields, is_dataclass
from typing import Any, Self

from holdtrue.model.frozen import frozen

ALWAYS = {"always": True}
"""Field metadata for a key that is kept even when it is empty."""


class Result:
    """The base of every result: a frozen dataclass whose fields are its JSON keys."""

    __slots__ = ()

    @property
    def ok(self) -> bool:
        """False when nothing was saved or there are findings; the command line then exits 1."""
        return True

    @classmethod
    def from_json(cls, data: Any) -> Self:
        """The way back from `to_json`, for a class whose fields are plain values and tuples of them."""
        return cls(**{key: tuple(value) if type(value) is list else value for key, value in data.items()})

    def to_json(self) -> dict[str, Any]:
        """The fields as plain data, with empty ones left out."""
        assert is_dataclass(self)
        data = {}
        for field in fields(self):
            value = _plain(getattr(self, field.name))
            if value not in (None, "", [], {}) or field.metadata.get("always"):
                data[field.name] = value
        return data


@frozen
class Problem(Result):
    """Something wrong with a file, and what to do about it."""

    path: str
    line: int
    cause: str
    remedy: str


@frozen
class Several(Result):
    """What came of each of several ids."""

    results: tuple[object, ...]


@frozen
class Candidate(Result):
    """A stored memory that stands in the way of a new one, or close to it."""

    id: str
    title: str
    text: str
    reason: str = ""


def compact(data: object) -> str:
    """The JSON that MCP sends and `--json` prints."""
    return json.dumps(_plain(data), ensure_ascii=False, separators=(",", ":"))


def _plain(value: object) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Result):
        return value.to_json()
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return os.fspath(value) if isinstance(value, os.PathLike) else value
