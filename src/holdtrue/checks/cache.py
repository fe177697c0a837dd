"""The checks' one cache: answers about a checkout, kept with what they rest on, so that `stat` tells if they hold."""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any

from holdtrue.model.checkout import Checkout
from holdtrue.model.text import digest

_KEEP_SECONDS = 30 * 86_400
_SWEEP_SECONDS = 86_400
_KEPT_BYTES = 16_000  # a running server keeps entries up to this size in memory, while their files stay the same

_VERSION = 6  # raise it when a check would answer differently
_WHOLE_TREE = "/"  # stands among the watched paths for "nothing in the tree has changed"
_BRANCHES = "//"  # and for "no branch has moved"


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


class CheckoutCache:
    def __init__(self, checkout: Checkout, home: str = "") -> None:
        self.root = checkout.root
        self.common = checkout.common
        self.home = home
        self.git_folder = _git_folder(checkout.root)
        self.head = _head(self.git_folder, checkout.common)
        self.shallow = _stamp(os.path.join(checkout.common, "shallow"))
        name = digest(f"{_VERSION}:{checkout.common}:{self.shallow}")[:16]
        self.cache = AnswerCache(home and os.path.join(home, "cache", "checks", name))
        self._stamps: dict[str, str] = {}
        self._open: list[dict[str, Any]] = []  # the answers being worked out, outermost first

    def known(self, question: str) -> Any:
        """The answer, if it was worked out at this commit and nothing that it rests on has changed."""
        entry = self.cache.get(f"{self.root}:{question}")
        if not (entry and self.holds(entry)):
            return None
        self.watch(*entry["watched"])
        self.expire(entry["until"])
        return entry["answer"]

    def answer(self, question: str, work_out: Callable[[], Any]) -> Any:
        """The known answer, or else a new one, which is kept along with whatever was watched meanwhile."""
        if (answer := self.known(question)) is not None:
            return answer
        with self.noting() as entry:
            entry["answer"] = work_out()
        self.cache.put(f"{self.root}:{question}", entry)
        return entry["answer"]

    @contextmanager
    def noting(self) -> Iterator[dict[str, Any]]:
        """Collects the basis of what is worked out meanwhile: the commit, the paths watched, and when it expires."""
        basis: dict[str, Any] = {"head": self.head, "watched": {}, "until": 0}
        self._open.append(basis)
        try:
            yield basis
        finally:
            self._open.pop()

    def holds(self, basis: dict[str, Any]) -> bool:
        if basis["head"] != self.head or 0 < basis["until"] < time.time():
            return False
        return all(self.stamp(path) == stamp for path, stamp in basis["watched"].items())

    def forget(self, question: str) -> None:
        self.cache.put(f"{self.root}:{question}", None)

    def watch(self, *paths: str) -> None:
        for entry in self._open:
            entry["watched"].update((path, self.stamp(path)) for path in paths)

    def watch_tree(self) -> None:
        """For an answer that rests on something being nowhere."""
        self.watch(_WHOLE_TREE)

    def watch_branches(self) -> None:
        self.watch(_BRANCHES)

    @contextmanager
    def aside(self) -> Iterator[None]:
        """What is looked at meanwhile is not watched for the answers being worked out, which keeps them cheap."""
        outer, self._open = self._open, []
        try:
            yield
        finally:
            self._open = outer

    def expire(self, moment: float) -> None:
        for entry in self._open:
            entry["until"] = min(entry["until"] or moment, moment or entry["until"])

    def survey(self, paths: Iterable[str]) -> None:
        """Name the files and folders that stand for the whole tree."""
        self.cache.put(f"{self.root}:survey", list(paths))
        self._stamps.pop(_WHOLE_TREE, None)
        self.stamp(_WHOLE_TREE)

    def stamp(self, path: str) -> str:
        if path not in self._stamps:
            several = {_WHOLE_TREE: self._tree_stamp, _BRANCHES: self._branches_stamp}.get(path)
            self._stamps[path] = several() if several else _stamp(f"{self.root}/{path}")
        return self._stamps[path]

    def _branches_stamp(self) -> str:
        """Git moves a branch by renaming a file into its folder, so the folders' times are enough."""
        folders = [folder for folder, _, _ in os.walk(f"{self.common}/refs/heads")]
        others = [f"{self.common}/{name}" for name in ("refs", "packed-refs", "reftable")]
        return "".join(map(_stamp, (*folders, *others, f"{self.git_folder}/FETCH_HEAD")))

    def _tree_stamp(self) -> str:
        paths = self.cache.get(f"{self.root}:survey")
        if paths is None:
            return "unknown"
        stamps = [_status(f"{self.root}/{path}") for path in paths]
        return str(hash((_status(os.path.join(self.git_folder, "index")), *stamps)))  # of numbers, so never salted


def _stamp(path: str) -> str:
    return ":".join(map(str, _status(path)))


def _status(path: str) -> tuple[int, ...]:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _cached_answers_read(*path: str) -> str:
    try:
        with open(os.path.join(*path), "rb") as file:
            return os.fsdecode(file.read()).strip()
    except (OSError, ValueError):
        return ""


def _git_folder(root: str) -> str:
    pointer = _cached_answers_read(root, ".git")  # a file in a worktree or a submodule
    return os.path.join(root, pointer.removeprefix("gitdir:").strip() or ".git")


def _head(git_folder: str, common: str) -> str:
    """The commit that is checked out, or "" if there is none. Git runs only where refs are not files."""
    head = _cached_answers_read(git_folder, "HEAD")
    if os.path.isdir(os.path.join(common, "reftable")):
        from holdtrue.core.store import git

        head = (git.ask(git_folder, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
    elif head.startswith("ref:"):
        ref = head[4:].strip()
        head = _cached_answers_read(common, ref) or _packed(common, ref)
    return head if len(head) in (40, 64) and not head.strip("0123456789abcdef") else ""


def _packed(common: str, ref: str) -> str:
    before, found, _ = f"{_cached_answers_read(common, 'packed-refs')}\n".partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""
