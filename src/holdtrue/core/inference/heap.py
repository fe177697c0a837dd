"""A server lives as long as its conversation, and glibc would keep for all that time what loading a model has freed."""

import ctypes
import sys
from contextlib import suppress

_MOST_HEAPS = -8  # M_ARENA_MAX


def use_one() -> None:
    """Call it before threads start. The end of a thread's own heap can't be given back."""
    _call("mallopt", _MOST_HEAPS, 1)


def give_back() -> None:
    _call("malloc_trim", 0)


def _call(name: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with suppress(AttributeError):  # musl has neither
            getattr(ctypes.CDLL(None), name)(*arguments)
