"""The checks' one cache: small JSON files that spare git a second run. Losing or damaging any costs only time.

What follows from a commit or a blob is `kept` for good. An `answer` about the working tree is stored with the files
that it rests on, so that `stat` alone tells whether it still holds.
"""

import json
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from typing import Any, TypeVar, cast

from holdtrue.core.store import git
from holdtrue.model.checkout import Checkout, git_folder
from holdtrue.model.text import digest

T = TypeVar("T")
_VERSION = 7  # raise it when a check would answer differently
_KEEP_SECONDS = 30 * 86_400
_SWEEP_SECONDS = 86_400
_KEPT_BYTES = 16_000  # a running server keeps entries up to this size in memory, while their files stay the same
WHOLE_TREE = "/"  # stands among the watched paths for "nothing in the tree has changed"
BRANCHES = "//"  # and for "no branch has moved"


class CheckoutCache:
    """With no home, or one that can't be written, entries last as long as this object."""

    def __init__(self, checkout: Checkout, home: str = "") -> None:
        self.checkout, self.root, self.home = checkout, checkout.root, home
        self.git_folder = git_folder(checkout.root)
        self.head = _head(self.git_folder, checkout.common)
        self.shallow = _stamp(os.path.join(checkout.common, "shallow"))
        name = digest(f"{_VERSION}:{checkout.common}:{self.shallow}")[:16]
        self._folder = home and os.path.join(home, "cache", "checks", name)
        self._loaded: dict[str, Any] = {}
        self._is_swept = False
        self._stamps: dict[str, str] = {}
        self._open: list[dict[str, Any]] = []  # the bases of the answers being worked out, outermost first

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

    def kept(self, key: str, work_out: Callable[[], T]) -> T:
        """For what can't change, since its key names the commit or the content that it follows from."""
        if self.get(key) is None:
            self.put(key, work_out())
        return cast(T, self.get(key))

    def known(self, question: str) -> Any:
        """The answer, if it was worked out at this commit and nothing that it rests on has changed."""
        entry = self.get(f"{self.root}:{question}")
        if not (entry and self.holds(entry)):
            return None
        self.watch(*entry["watched"])
        self.expire(entry["until"])
        return entry["answer"]

    def answer(self, question: str, work_out: Callable[[], T]) -> T:
        """The known answer, or else a new one, which is stored along with whatever was watched meanwhile."""
        if (answer := self.known(question)) is None:
            with self.noting() as basis:
                answer = work_out()
            self.put(f"{self.root}:{question}", {**basis, "answer": answer})
        return cast(T, answer)

    def forget(self, question: str) -> None:
        self.put(f"{self.root}:{question}", None)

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

    def watch(self, *paths: str) -> None:
        for entry in self._open:
            entry["watched"].update((path, self.stamp(path)) for path in paths)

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
        self.put(f"{self.root}:survey", list(paths))
        self._stamps.pop(WHOLE_TREE, None)
        self.stamp(WHOLE_TREE)

    def stamp(self, path: str) -> str:
        if path not in self._stamps:
            several = {WHOLE_TREE: self._tree_stamp, BRANCHES: self._branches_stamp}.get(path)
            self._stamps[path] = several() if several else _stamp(f"{self.root}/{path}")
        return self._stamps[path]

    def _branches_stamp(self) -> str:
        """Git moves a branch by renaming a file into its folder, so the folders' times are enough."""
        folders = [folder for folder, _, _ in os.walk(f"{self.checkout.common}/refs/heads")]
        others = [f"{self.checkout.common}/{name}" for name in ("refs", "packed-refs", "reftable")]
        return "".join(map(_stamp, (*folders, *others, f"{self.git_folder}/FETCH_HEAD")))

    def _tree_stamp(self) -> str:
        paths = self.get(f"{self.root}:survey")
        if paths is None:
            return "unknown"
        stamps = [_status(f"{self.root}/{path}") for path in paths]
        return str(hash((_status(os.path.join(self.git_folder, "index")), *stamps)))  # of numbers, so never salted

    def _path(self, key: str) -> str:
        """A digest, so that no word of a memory is kept here."""
        return f"{self._folder}{os.sep}{digest(key)}"

    def _prepare(self) -> None:
        """Make the folder, and once a day drop what has long gone unused."""
        if self._is_swept:
            return
        self._is_swept = True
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


def _stamp(path: str) -> str:
    return ":".join(map(str, _status(path)))


def _status(path: str) -> tuple[int, ...]:
    try:
        status = os.lstat(path)
    except (OSError, ValueError):
        return ()
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def _text(*path: str) -> str:
    try:
        with open(os.path.join(*path), "rb") as file:
            return os.fsdecode(file.read()).strip()
    except (OSError, ValueError):
        return ""


def _head(git_folder: str, common: str) -> str:
    """The commit that is checked out, or "" if there is none. Git runs only where refs are not files."""
    head = _text(git_folder, "HEAD")
    if os.path.isdir(os.path.join(common, "reftable")):
        head = (git.ask(git_folder, "rev-parse", "--verify", "--quiet", "HEAD") or "").strip()
    elif head.startswith("ref:"):
        ref = head[4:].strip()
        head = _text(common, ref) or _packed(common, ref)
    return head if len(head) in (40, 64) and not head.strip("0123456789abcdef") else ""


def _packed(common: str, ref: str) -> str:
    before, found, _ = f"{_text(common, 'packed-refs')}\n".partition(f" {ref}\n")
    return before.rpartition("\n")[2] if found else ""
