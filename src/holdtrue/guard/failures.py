"""Failures inside a hook. They must not reach the agent, so they wait here for `status` to show them."""

import os
import time

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.home import state_path

_FILE = "hook-failures.log"
_KEPT = 50
_SHOWN = 5
_SHOWN_FOR_SECONDS = 7 * 86_400
_STAMP = "%Y-%m-%dT%H:%M:%SZ"


def record(home: str, hook: str, error: BaseException) -> None:
    line = " ".join(f"{time.strftime(_STAMP, time.gmtime())} {hook}: {_described(error)}".split())
    lines = [*_lines(home)[1 - _KEPT :], line]
    try:
        for folder in (home, state_path(home, "")):
            os.makedirs(folder, 0o700, exist_ok=True)
        with open(state_path(home, _FILE), "w", encoding="utf-8", errors="replace") as file:
            file.write("\n".join(lines) + "\n")
    except OSError:
        pass


def recent(home: str | os.PathLike[str]) -> list[str]:
    """The last few distinct failures of the past week, newest first."""
    since = time.strftime(_STAMP, time.gmtime(time.time() - _SHOWN_FOR_SECONDS))
    latest = {line.partition(" ")[2]: line for line in _lines(os.fspath(home)) if line >= since}
    return sorted(latest.values(), reverse=True)[:_SHOWN]


def _described(error: BaseException) -> str:
    """The message of an unexpected error may quote the conversation, so it is given by its place instead."""
    if isinstance(error, HoldtrueError):
        return str(error)
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    where = f" at {os.path.basename(place.tb_frame.f_code.co_filename)}:{place.tb_lineno}" if place else ""
    return f"{type(error).__name__}{where}. Set HOLDTRUE_DEBUG=1 for the traceback."


def _lines(home: str) -> list[str]:
    try:
        with open(state_path(home, _FILE), encoding="utf-8", errors="replace") as file:
            return file.read().splitlines()
    except OSError:
        return []
