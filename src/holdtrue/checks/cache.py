"""Small JSON files that spare git a second run. Losing or damaging any of them costs only time."""

import json
import os
import time
from contextlib import suppress
from functools import lru_cache
from typing import Any

from holdtrue.model.text import digest

_KEEP_SECONDS = 30 * 86_400
_SWEEP_SECONDS = 86_400
_KEPT_BYTES = 16_000  # a running server keeps entries up to this size in memory, while their files stay the same


class AnswerCache:
    """With no folder, or one that can't be written, entries last as long as this object."""

    def __init__(self, folder: str = "") -> None:
        self._folder = folder
        self._loaded: dict[str, Any] = {}
        self._swept = False

    def get(self, key: str) -> Any:
        if key not in self._loaded and self._folder:
            with suppress(OSError, ValueError):
                path = self._path(key)
                status = os.stat(path)
                read = _read_once if status.st_size <= _KEPT_BYTES else _read
                self._loaded[key] = read(path, (status.st_ino, status.st_mtime_ns, status.st_size))
        return self._loaded.get(key)

    def put(self, key: str, value: Any) -> None:
        self._loaded[key] = value
        if not self._folder:
            return
        data = json.dumps(value, separators=(",", ":")).encode()
        path = self._path(key)
        temporary = f"{path}.{os.urandom(4).hex()}"
        with suppress(OSError):
            self._prepare()
            with open(temporary, "wb") as file:
                file.write(digest(data).encode() + b"\n" + data)
            os.replace(temporary, path)

    def _path(self, key: str) -> str:
        """A digest, so that no word of a memory is kept here."""
        return f"{self._folder}{os.sep}{digest(key)}"

    def _prepare(self) -> None:
        """Make the folder, and once a day drop what has long gone unused."""
        if self._swept:
            return
        self._swept = True
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        now = time.time()
        if now - (self.get("swept") or 0) > _SWEEP_SECONDS:
            self.put("swept", now)
            with os.scandir(self._folder) as entries:
                for entry in entries:
                    if now - max(entry.stat().st_mtime, entry.stat().st_atime) > _KEEP_SECONDS:
                        os.unlink(entry.path)


def _read(path: str, _version: tuple[int, ...]) -> Any:
    with open(path, "rb") as file:
        seal, _, data = file.read().partition(b"\n")
    return json.loads(data) if seal.decode() == digest(data) else None


_read_once = lru_cache(maxsize=1_000)(_read)
