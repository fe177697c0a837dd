"""Keeping a member's request off the server's disk.

Features are written for a laptop, where an argument may name a file. So while one runs for a member, Python's audit
hook refuses every program, and every file outside that member's part of the cache. A feature that nobody thought of
fails closed. This guards against our own oversights; it is not a sandbox for foreign code.
"""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from types import FrameType
from urllib.parse import urlsplit
from urllib.request import url2pathname

REFUSAL = "a workspace opens no file or program of its server for a member"
# Audit events, with how many of their first arguments are paths.
_PATH_EVENTS = {
    **dict.fromkeys(("open", "os.listdir", "os.scandir", "os.mkdir", "os.remove", "os.rmdir", "os.truncate"), 1),
    **dict.fromkeys(("os.chmod", "os.utime", "shutil.rmtree", "sqlite3.connect"), 1),
    **dict.fromkeys(("os.rename", "os.link", "os.symlink"), 2),
}
_PROGRAM_EVENTS = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn")
_EVENTS = {**_PATH_EVENTS, **dict.fromkeys(_PROGRAM_EVENTS, 0)}
_PACKAGE = Path(__file__).parent.parent  # it has the templates

_allowed: ContextVar[tuple[str, ...] | None] = ContextVar("allowed", default=None)


def around(places: Iterable[Path]) -> AbstractContextManager[None]:
    """Allow only these folders, in this task and the threads that it starts. A final `*` stands for any ending."""
    _install()
    return _allowing(tuple(os.path.join(place, "").removesuffix(f"*{os.sep}") for place in (*places, _PACKAGE)))


def lifted() -> AbstractContextManager[None]:
    """For the server's own work in the middle of a request."""
    return _allowing(None)


@contextmanager
def _allowing(folders: tuple[str, ...] | None) -> Iterator[None]:
    token = _allowed.set(folders)
    try:
        yield
    finally:
        _allowed.reset(token)


@cache
def _install() -> None:
    sys.addaudithook(_check)


def _check(event: str, arguments: tuple[object, ...]) -> None:
    if event not in _EVENTS or (folders := _allowed.get()) is None:
        return
    paths = arguments[: _EVENTS[event]]
    if not (paths and all(_is_inside(path, folders) for path in paths)) and not _is_importing():
        raise PermissionError(errno.EACCES, REFUSAL)


def _is_inside(path: object, folders: tuple[str, ...]) -> bool:
    if not isinstance(path, str | bytes | os.PathLike):
        return isinstance(path, int)  # a descriptor was checked when it was opened
    name = os.fsdecode(path)
    if name.startswith("file:"):  # as SQLite is given it
        name = url2pathname(urlsplit(name).path)
    return name == ":memory:" or os.path.join(os.path.abspath(name), "").startswith(folders)


def _is_importing() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and not frame.f_code.co_filename.startswith("<frozen importlib"):
        frame = frame.f_back
    return frame is not None
