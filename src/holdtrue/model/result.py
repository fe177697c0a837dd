"""Plain data: frozen dataclasses, what operations return, and how that becomes JSON."""

import json
import os
from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, Self, dataclass_transform

ALWAYS = {"always": True}
"""Field metadata for a key that is kept even when it is empty."""


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
class Frozen:
    """A subclass is the same as one marked `@dataclass(frozen=True)`, but quicker to define and to make.

    `dataclass` compiles six methods for each class, which was a third of a cold recall, and its `__init__` sets every
    field with a call of its own. Here it only collects the fields. An instance holds the values that it was given, and
    finds the other fields' defaults on its class.
    """

    def __init_subclass__(cls: Any, *, kw_only: bool = False) -> None:
        super().__init_subclass__()
        cls.__doc__ = cls.__doc__ or cls.__name__  # or `dataclass` works out a signature to put there
        dataclass(cls, kw_only=kw_only, init=False, eq=False, repr=False)
        for each in fields(cls):
            if callable(each.default):  # or it would be found on the class as a method
                setattr(cls, each.name, staticmethod(each.default))
        cls._compared = attrgetter("__class__", *(each.name for each in fields(cls) if each.compare))
        cls.__init__ = _initialiser(cls)

    def __eq__(self: Any, other: Any) -> bool:
        return type(other) is type(self) and self._compared(other) == self._compared(self)

    def __hash__(self: Any) -> int:
        return hash(self._compared(self))

    def __repr__(self: Any) -> str:
        shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
        return f"{type(self).__name__}({', '.join(shown)})"

    def _refuse(self, name: str, value: object = None) -> None:
        raise FrozenInstanceError(f"cannot change {name!r}")

    __setattr__ = __delattr__ = _refuse


def _initialiser(cls: Any) -> Callable[..., None]:
    in_order, declared = cls.__match_args__, fields(cls)
    names = {each.name for each in declared}
    required = {each.name for each in declared if each.default is MISSING}
    factories = [(each.name, each.default_factory) for each in declared if each.default_factory is not MISSING]

    def initialise(self: object, /, *positional: object, **values: object) -> None:
        count = len(positional) + len(values)
        values.update(zip(in_order, positional, strict=False))
        is_each_given_once = len(values) == count
        for name, factory in factories:
            if name not in values:
                values[name] = factory()
        if not (is_each_given_once and required <= values.keys() <= names):
            raise TypeError(f"{cls.__name__} needs {sorted(required)}, and takes only {sorted(names)}, once each.")
        object.__setattr__(self, "__dict__", values)

    return initialise


class Result(Frozen):
    """The base of every result: a frozen dataclass whose fields are its JSON keys."""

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
        data = {}
        for each in fields(self):
            value = _plain(getattr(self, each.name))
            if value not in (None, "", [], {}) or each.metadata.get("always"):
                data[each.name] = value
        return data


class Problem(Result):
    """Something wrong with a file, and what to do about it."""

    path: str
    line: int
    cause: str
    remedy: str


class Several(Result):
    """What came of each of several ids."""

    results: tuple[object, ...]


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
