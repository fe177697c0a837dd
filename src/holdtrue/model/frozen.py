"""Frozen dataclasses that are quick to define and to make.

`dataclass` compiles six methods for each class, which was a third of a cold recall, and its `__init__` sets every field
with a call of its own. Here it only collects the fields. An instance holds the values that it was given, and finds the
other fields' defaults on its class.
"""

from collections.abc import Callable
from dataclasses import MISSING, FrozenInstanceError, dataclass, field, fields
from operator import attrgetter
from typing import Any, TypeVar, dataclass_transform, overload

T = TypeVar("T")


@overload
def frozen(cls: type[T], /) -> type[T]: ...
@overload
def frozen(*, kw_only: bool) -> Callable[[type[T]], type[T]]: ...
@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[Any] | None = None, /, *, kw_only: bool = False) -> Any:
    """The same as `@dataclass(frozen=True)`."""

    def define(made: Any) -> Any:
        made.__doc__ = made.__doc__ or made.__name__  # or `dataclass` works out a signature to put there
        dataclass(made, kw_only=kw_only, init=False, eq=False, repr=False)
        values = attrgetter("__class__", *(each.name for each in fields(made) if each.compare))
        for each in fields(made):
            if callable(each.default):  # or it would be found on the class as a method
                setattr(made, each.name, staticmethod(each.default))
        made.__init__ = _initialiser(made)
        made.__eq__ = lambda self, other: type(self) is type(other) and values(self) == values(other)
        made.__hash__ = lambda self: hash(values(self))
        made.__setattr__ = made.__delattr__ = _refuse
        made.__repr__ = _repr
        return made

    return define(cls) if cls else define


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


def _refuse(self: object, name: str, value: object = None) -> None:
    raise FrozenInstanceError(f"cannot change {name!r}")


def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__name__}({', '.join(shown)})"
