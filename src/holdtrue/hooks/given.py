"""The ids that one conversation was already reminded of: an empty file for each, which only one process can make."""

from __future__ import annotations

import os
import time

from holdtrue.model.home import state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from holdtrue.hooks.event import Event

_FOLDER = "reminded"
_KEPT_SECONDS = 14 * 86_400


class Given:
    def __init__(self, event: Event) -> None:
        """A sub-agent has a context of its own, and so a list of its own."""
        conversation = f"{event.agent}-{event.session_id}-{event.text('agent_id')}"
        self._folder = os.path.join(state_path(event.home, _FOLDER), _file_name(conversation))

    def __contains__(self, id: object) -> bool:
        return os.path.exists(os.path.join(self._folder, _file_name(str(id))))

    def claim(self, id: str) -> bool:
        """Note an id, and say whether it is new. Where nothing can be written, it always is."""
        try:
            os.makedirs(self._folder, exist_ok=True)
            os.close(os.open(os.path.join(self._folder, _file_name(id)), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except OSError as error:
            return not isinstance(error, FileExistsError)
        return True

    def clear(self) -> None:
        _remove(self._folder)


def drop_old(home: str) -> None:
    try:
        with os.scandir(state_path(home, _FOLDER)) as entries:
            old = [entry.path for entry in entries if entry.stat().st_mtime < time.time() - _KEPT_SECONDS]
    except OSError:
        return
    for folder in old:
        _remove(folder)


def _remove(folder: str) -> None:
    from shutil import rmtree

    rmtree(folder, ignore_errors=True)


def _file_name(text: str) -> str:
    return "".join(c if c.isascii() and (c.isalnum() or c == "-") else f"_{ord(c):x}" for c in text)[:200]
