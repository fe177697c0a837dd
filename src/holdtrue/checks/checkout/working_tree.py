"""The working tree as it is now, uncommitted changes included. Whatever is looked at gets watched."""

import os
import posixpath
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from holdtrue.checks.cache import WHOLE_TREE, CheckoutCache
from holdtrue.checks.checkout.git import Git
from holdtrue.checks.paths import is_code
from holdtrue.core.store.files import read_bounded
from holdtrue.model.errors import UnreadableError
from holdtrue.model.home import PROJECT_FOLDER

_SURVEYED = 500  # paths; `stat` on this many takes about 1.5 ms, which every cached answer of absence pays
_ALARM_SECONDS = 120  # in a larger tree an edit can go unseen, so a finding is looked at again after this long
_LITTER = (".pyc", ".DS_Store")  # keeps a folder on disk after git has emptied it
_FILE_BYTES = 4_000_000
_KEPT_BYTES = 64_000_000


class OldCacheError(Exception):
    """What was cached of the tree is too old to raise an alarm on, and has been dropped."""


class WorkingTree:
    def __init__(self, cache: CheckoutCache, git: Git) -> None:
        self._cache = cache
        self._git = git
        self._root = cache.root
        self._contents: dict[str, bytes] = {}
        self._sorts: dict[Callable[[str], bool], list[str]] = {}
        self._kept = 0
        self._opened_at = time.time()

    def has(self, path: str) -> bool:
        """Whether a file, or a folder with a file in it, is on disk and inside the checkout."""
        place = f"{self._root}/{path}"
        if not os.path.lexists(place) or not self._inside(posixpath.dirname(path)):
            return False
        self._cache.watch(path)
        if os.path.islink(place) or not os.path.isdir(place):
            return True
        for folder, _, names in os.walk(place):
            if any(not name.endswith(_LITTER) for name in names):
                self._cache.watch(os.path.relpath(folder, self._root))
                return True
        return False

    def read(self, path: str) -> bytes:
        """A file's bytes. It is empty if missing, huge, or reached through a link that leaves the checkout."""
        self._cache.watch(path)
        target = os.path.realpath(f"{self._root}/{path}")
        if not target.startswith(self._root + os.sep):
            return b""
        return self._bytes(os.path.relpath(target, self._root).replace(os.sep, "/"))

    def files(self) -> list[str]:
        """Every file that is not ignored. One that was deleted but not staged is still listed."""
        return list(self._listing["files"])

    def ending_with(self, tail: str) -> list[str]:
        """The files and folders on disk whose path ends with these whole names."""
        self.rely_on_absence()
        ending = f"/{tail}"
        return [path for path in self._paths if path.endswith(ending) and self.has(path)]

    def mentioning(self, word: str) -> Iterator[str]:
        """The source and configuration files that hold a word."""
        needle = word.encode()
        return self.search(word, is_code, lambda _, data: needle in data)

    def search(self, name: str, among: Callable[[str], bool], test: Callable[[str, bytes], bool]) -> Iterator[str]:
        """The files that pass a test, among those with a certain sort of path. A search cut short goes on next time."""
        if among not in self._sorts:
            self._sorts[among] = list(filter(among, self._listing["files"]))
        key = f"{self._root}:search:{name}"
        listed_at = self._listing["at"]
        saved = self._cache.get(key)
        done, found = (saved["done"], saved["found"]) if saved and saved["listed_at"] == listed_at else (0, [])
        begun = done
        yield from found
        try:
            for path in self._sorts[among][done:]:
                self._git.check_clock()
                done += 1
                if test(path, self._bytes(path)):
                    found = [*found, path]
                    yield path
        finally:
            if done > begun:
                self._cache.put(key, {"listed_at": listed_at, "done": done, "found": found})
        self.rely_on_absence()

    def rely_on_absence(self) -> None:
        _ = self._listing
        self._cache.watch(WHOLE_TREE)

    def confirm_loss(self, path: str) -> None:
        """To be called before an alarm about something that was in `path`.

        A tree too large to watch may have been listed and searched before the change, when what is missed here
        had not yet turned up elsewhere. Then that is forgotten, and the check has to start again.
        """
        self._cache.watch(path)
        if self.is_watched_whole():
            return
        listed_at = self._listing["at"]
        if listed_at < min(max(self._changed_at(path), time.time() - _ALARM_SECONDS), self._opened_at):
            self._cache.forget("listing")
            for derived in ("_listing", "_paths"):
                vars(self).pop(derived, None)
            self._sorts.clear()
            raise OldCacheError
        self._cache.expire(listed_at + _ALARM_SECONDS)

    def is_watched_whole(self) -> bool:
        return len(self._paths) <= _SURVEYED

    def hides(self, path: str) -> bool:
        """Whether a submodule or a sparse checkout keeps this path out of sight."""
        self.rely_on_absence()
        hidden = self._listing["hidden"]
        return any(f"/{path}/" in f"/{other}/" or path.startswith(f"{other}/") for other in hidden)

    def is_sparse(self) -> bool:
        return bool(self._listing["sparse"])

    def ignores(self, path: str) -> bool:
        feed = os.fsencode(f"./{path}\0")
        arguments = ("--no-literal-pathspecs", "check-ignore", "--stdin", "-z")
        return bool(self._git.run(*arguments, feed=feed, fine=(0, 1, 128)))

    @cached_property
    def _listing(self) -> dict[str, Any]:
        return self._cache.answer("listing", self._list)

    @cached_property
    def _paths(self) -> list[str]:
        return _with_folders(self._listing["files"])

    def _list(self) -> dict[str, Any]:
        ours = (f"{PROJECT_FOLDER}/", f"{self._cache.home}/".removeprefix(f"{self._root}/"))
        files: dict[str, None] = {}  # a file in conflict is listed once for each side
        hidden, sparse = [], False
        for entry in self._git.fields("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard"):
            path = entry[2:] if entry[0] == "?" else entry.partition("\t")[2]
            left_out = entry[0] == "S" and not os.path.lexists(f"{self._root}/{path}")
            sparse |= left_out
            if left_out or entry.startswith("160000", 2) or path.endswith("/"):
                hidden.append(path.rstrip("/"))
            elif not path.startswith(ours):
                files[path] = None
        self._cache.survey(["", *_with_folders(list(files))[:_SURVEYED]])
        self._cache.watch(WHOLE_TREE)
        return {"files": list(files), "hidden": hidden, "sparse": sparse, "at": time.time()}

    def _bytes(self, path: str) -> bytes:
        if path in self._contents:
            return self._contents[path]
        try:
            data = read_bounded(f"{self._root}/{path}", _FILE_BYTES)
        except (OSError, ValueError, UnreadableError):
            data = b""
        if self._kept < _KEPT_BYTES:
            self._contents[path] = data
            self._kept += len(data)
        return data

    def _changed_at(self, path: str) -> float:
        """For a file that is gone, when the nearest folder that is left changed."""
        try:
            return os.lstat(f"{self._root}/{path}").st_ctime
        except OSError:
            return self._changed_at(posixpath.dirname(path)) if path else 0

    def _inside(self, folder: str) -> bool:
        return not folder or os.path.realpath(f"{self._root}/{folder}").startswith(self._root + os.sep)


def _with_folders(files: list[str]) -> list[str]:
    """The folders of these files, shallowest first, and then the files."""
    folders: set[str] = set()
    for path in files:
        while (path := path.rpartition("/")[0]) and path not in folders:
            folders.add(path)
    return [*sorted(folders, key=lambda folder: (folder.count("/"), folder)), *files]
