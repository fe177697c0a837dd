"""Frozen dataclasses that are quick to define.

`dataclass` compiles six methods for each class, which was a quarter of a cold recall. Three of them
need no compiling, so all our classes share those.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

T = TypeVar("T")


@overload
def frozen(cls: type[T], /) -> type[T]: ...
@overload
def frozen(*, kw_only: bool) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[Any] | None = None, /, *, kw_only: bool = False) -> Any:
    """The same as `@dataclass(frozen=True, slots=True)`."""

    def define(plain: type[Any]) -> Any:
        plain.__doc__ = plain.__doc__ or plain.__name__  # or `dataclass` works out a signature to put there
        made: Any = dataclass(plain, frozen=True, slots=True, kw_only=kw_only, eq=False, repr=False)
        values = attrgetter("__class__", *(each.name for each in fields(made) if each.compare))
        made.__eq__ = lambda self, other: type(self) is type(other) and values(self) == values(other)
        made.__hash__ = lambda self: hash(values(self))
        made.__repr__ = _repr
        return made

    return define(cls) if cls else define


def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__name__}({', '.join(shown)})"
