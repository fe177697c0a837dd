"""Notices a request to a workspace that runs a program, or opens a file of its machine that is not the workspace's."""

import os
import sys
from contextvars import ContextVar
from pathlib import Path

PATH_EVENTS = {
    "open",
    "os.listdir",
    "os.scandir",
    "os.mkdir",
    "os.remove",
    "os.rename",
    "shutil.rmtree",
    "sqlite3.connect",
}
PROGRAM_EVENTS = {"subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"}
ITS_OWN = ("workspace", "revoked", "cache", "models", "config.toml")  # in the server's home

_watch = ContextVar("watch", default=None)


class Watch:
    def __init__(self, home):
        """The test's machine is the folder above the home: it has HOME, the working directory and the laptops."""
        self.machine, self.allowed, self.trespasses = home.parent, [home / name for name in ITS_OWN], []

    def around(self, app):
        async def watched(scope, receive, send):
            _watch.set(self)
            await app(scope, receive, send)

        return watched

    def is_trespass(self, name):
        path = Path(os.path.abspath(os.fsdecode(name).removeprefix("file://")))
        is_a_model = any((folder / "tokenizer.json").exists() for folder in path.parents[:2])
        return path.is_relative_to(self.machine) and not any(map(path.is_relative_to, self.allowed)) and not is_a_model


def _note(event, arguments):
    if (event in PATH_EVENTS or event in PROGRAM_EVENTS) and (watch := _watch.get()):
        is_named = isinstance(arguments[0], str | bytes | os.PathLike) and arguments[0] != ":memory:"
        is_in_a_tree_being_deleted = sys._getframe(1).f_globals.get("__name__") == "shutil"  # whose names are relative
        if event in PROGRAM_EVENTS or (is_named and not is_in_a_tree_being_deleted and watch.is_trespass(arguments[0])):
            watch.trespasses.append((event, *arguments[:2]))


sys.addaudithook(_note)
