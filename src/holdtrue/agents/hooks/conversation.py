"""What one conversation has been told: an empty file for each id, which only one process can make."""

from __future__ import annotations

import os
import time

from holdtrue.model.home import state_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Marks that are claimed as ids are. Any prompt sets the second, and only one that is more than a greeting the third.
GOT_THE_HANDOFF, HAD_A_PROMPT, HAD_A_REQUEST = "got the handoff", "had a prompt", "had a request"
_FOLDER = "reminded"
_BRIEFED, _LOADED = ".brief", ".loaded"  # no id's file starts with a dot
_KEPT_SECONDS = 14 * 86_400


class Conversation:
    def __init__(self, home: str, name: str) -> None:
        self.name = name
        self._folder = os.path.join(state_path(home, _FOLDER), _file_name(name))

    def __contains__(self, id: object) -> bool:
        return os.path.exists(os.path.join(self._folder, _file_name(str(id)))) or id in self.loaded()

    def claim(self, id: str) -> bool:
        """Note an id, and say whether it is new. Where nothing can be written, it always is."""
        try:
            os.makedirs(self._folder, exist_ok=True)
            os.close(os.open(os.path.join(self._folder, _file_name(id)), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except OSError:
            return id not in self
        return True

    def briefed(self) -> list[str]:
        """The ids of the memories that the brief gave whole."""
        return self._listed(_BRIEFED)

    def note_brief(self, ids: Iterable[str]) -> None:
        self._list(_BRIEFED, ids)

    def loaded(self) -> list[str]:
        """The ids of the parts of instruction files that the client loads by itself."""
        return self._listed(_LOADED)

    def knows_what_is_loaded(self) -> bool:
        return os.path.exists(os.path.join(self._folder, _LOADED))

    def note_loaded(self, ids: Iterable[str]) -> None:
        self._list(_LOADED, ids)

    def note_compactions(self, count: int) -> None:
        """Start afresh if there was one since the last call."""
        if count and (mark := f"compaction {count}") not in self:
            self.clear()
            self.claim(mark)

    def clear(self) -> None:
        _remove(self._folder)

    def _listed(self, name: str) -> list[str]:
        try:
            with open(os.path.join(self._folder, name), encoding="utf-8") as file:
                return file.read().splitlines()
        except (OSError, ValueError):
            return []

    def _list(self, name: str, ids: Iterable[str]) -> None:
        try:
            os.makedirs(self._folder, exist_ok=True)
            with open(os.path.join(self._folder, name), "w", encoding="utf-8") as file:
                file.write("\n".join(ids))
        except OSError:
            pass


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
