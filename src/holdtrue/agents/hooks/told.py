"""What one conversation has been told: an empty file for each id, which only one process can make."""

import os
import time

from holdtrue.model.home import state_path

_FOLDER = "reminded"
HAD_A_PROMPT = "had a prompt"  # a mark, which is claimed as an id is
# Two lists of ids. No id's own file starts with a dot.
BRIEFED = ".brief"  # the memories that the brief gave whole
LOADED = ".loaded"  # the parts of instruction files that the client loads by itself
_KEPT_SECONDS = 14 * 86_400


class Told:
    def __init__(self, home: str, name: str) -> None:
        self.name = name
        self._folder = os.path.join(state_path(home, _FOLDER), _file_name(name))

    def __contains__(self, id: object) -> bool:
        return os.path.exists(os.path.join(self._folder, _file_name(str(id)))) or id in self.listed(LOADED)

    def claim(self, id: str) -> bool:
        """Note an id, and say whether it is new. Where nothing can be written, it always is."""
        try:
            os.makedirs(self._folder, exist_ok=True)
            os.close(os.open(os.path.join(self._folder, _file_name(id)), os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except OSError:
            return id not in self
        return True

    def knows_what_is_loaded(self) -> bool:
        return os.path.exists(os.path.join(self._folder, LOADED))

    def note_compactions(self, count: int) -> None:
        """Start afresh if there was one since the last call."""
        if count and (mark := f"compaction {count}") not in self:
            self.clear()
            self.claim(mark)

    def clear(self) -> None:
        _remove(self._folder)

    def listed(self, name: str) -> list[str]:
        try:
            with open(os.path.join(self._folder, name), encoding="utf-8") as file:
                return file.read().splitlines()
        except (OSError, ValueError):
            return []

    def note(self, name: str, ids: list[str]) -> None:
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
