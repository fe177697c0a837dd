"""A note of each conversation that a hook has seen, kept until it has been captured or read.

So one whose end hook never ran is caught up with later. Hooks load this, so it imports little.
"""

from __future__ import annotations

import json
import os
import sys
import time
import zlib
from contextlib import suppress

from holdtrue import clients
from holdtrue.model.home import state_path

_FOLDER = "unread"
_KEPT_SECONDS = 30 * 86_400  # after which its client has deleted the transcript


class UnreadNote:
    def __init__(
        self, transcript: str, folder: str, agent: str, session: str, ended: bool = False, seen: str = ""
    ) -> None:
        self.transcript = transcript
        self.folder = folder
        self.agent = agent
        self.session = session
        self.ended = ended
        self.seen = seen  # the transcript's stamp when it was last dealt with

    def stamp(self) -> str:
        """It changes when the transcript does, and is "" while there is none."""
        with suppress(OSError, ValueError):
            if self.agent in clients.having("database") and os.path.isfile(os.path.dirname(self.transcript)):
                from pathlib import Path

                return "{}:{}".format(*clients.load(self.agent, "database").status(Path(self.transcript)))
            status = os.stat(self.transcript)
            return f"{status.st_size}:{status.st_mtime}"
        return ""

    @property
    def is_due(self) -> bool:
        return self.stamp() not in ("", self.seen)

    def save(self, home: str) -> None:
        os.makedirs(state_path(home, _FOLDER), 0o700, exist_ok=True)
        with open(temporary := f"{self._file(home)}.{os.getpid()}", "w", encoding="utf-8") as file:
            json.dump(vars(self), file)
        os.replace(temporary, self._file(home))

    def settle(self, home: str, stamp: str) -> None:
        """It has been dealt with as it was at `stamp`."""
        if self.ended and stamp == self.stamp():
            with suppress(FileNotFoundError):
                os.unlink(self._file(home))
        else:
            self.seen = stamp
            self.save(home)

    def _file(self, home: str) -> str:
        path = os.fsencode(self.transcript)
        return os.path.join(state_path(home, _FOLDER), f"{zlib.crc32(path):08x}{zlib.adler32(path):08x}.json")


def notes(home: str) -> list[UnreadNote]:
    found = []
    with suppress(FileNotFoundError), os.scandir(state_path(home, _FOLDER)) as entries:
        for entry in entries:
            with suppress(OSError, ValueError, TypeError):
                if entry.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    os.unlink(entry.path)
                elif entry.name.endswith(".json"):
                    with open(entry.path, encoding="utf-8") as file:
                        found.append(UnreadNote(**json.load(file)))
    return found


def start_catching_up(home: str) -> None:
    """In a detached process, which ends with its work. Clients give a hook only a second or so."""
    import subprocess

    subprocess.Popen(
        # With -P, nothing is imported from the working directory, which is the agent's to write to.
        [sys.executable, "-P", "-X", "utf8", "-m", "holdtrue.learning.background", home],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
        creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
    )
