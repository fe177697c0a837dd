"""Looking a name up in manifests: those in the tree now, and then every earlier version of them."""

import json
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from holdtrue.checks import paths
from holdtrue.checks.checkout.history import Former, is_manifest
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.marks import HIDDEN, CheckResult, StalePath, gone

Reader = Callable[[str], Iterable[str]]
"""The names that a manifest's text declares."""

_BATCH = 32  # earlier versions that are read, and cached, together
_MALFORMED = (ValueError, TypeError, AttributeError, RecursionError)


class Manifests(NamedTuple):
    """One sort of declaration. Each reader is filed under a glob for the end of a path."""

    name: str
    readers: Mapping[str, Reader]

    def now(self, repo: Repository) -> dict[str, list[str] | None]:
        """What each manifest in the tree declares, or None for one that can't be understood."""

        def work_out() -> dict[str, list[str] | None]:
            repo.tree.rely_on_absence()
            paths = [path for path in repo.tree.files() if is_manifest(path) and self._reader(path)]
            return {path: self._declared_now(repo, path) for path in paths if repo.tree.has(path)}

        declared: dict[str, list[str] | None] = repo.memo.answer(f"manifests:{self.name}", work_out)
        return declared

    def names(self, repo: Repository) -> set[str]:
        return {name for names in self.now(repo).values() for name in names or ()}

    def before(self, repo: Repository) -> Iterator[tuple[Former, list[str]]]:
        """What each earlier version declared, newest first. Those of samples and fixtures are left out."""
        for stretch in repo.history.manifests():
            formers = [former for former in stretch if self._reader(former.path) and _is_own(former.path)]
            for at in range(0, len(formers), _BATCH):
                batch = formers[at : at + _BATCH]
                key = f"declared:{self.name}:{[former[:2] for former in batch]}"
                if repo.memo.cache.get(key) is None:
                    versions = zip(batch, repo.git.blobs([former.blob for former in batch]), strict=True)
                    repo.memo.cache.put(key, [self._declared(former.path, data) or [] for former, data in versions])
                yield from zip(batch, repo.memo.cache.get(key), strict=True)

    def loss(self, repo: Repository, stale: StalePath, had: Callable[[list[str]], bool]) -> CheckResult:
        """The finding for something that no manifest declares now."""
        if any(names is None and _is_own(path) for path, names in self.now(repo).items()):
            return HIDDEN
        for former, names in self.before(repo):
            if had(names):
                if repo.tree.is_sparse() or repo.tree.hides(former.path) or repo.tree.ignores(former.path):
                    return HIDDEN
                repo.tree.confirm_loss(former.path)
                return gone(stale, f"it left {former.path}", former.commit)
        return repo.never_had

    def _reader(self, path: str) -> Reader | None:
        return next((read for glob, read in self.readers.items() if fnmatchcase(f"/{path}", f"*/{glob}")), None)

    def _declared_now(self, repo: Repository, path: str) -> list[str] | None:
        def work_out() -> list[list[str] | None]:
            repo.git.check_clock()
            return [self._declared(path, repo.tree.read(path))]

        names: list[str] | None = repo.memo.answer(f"manifest:{self.name}:{path}", work_out)[0]
        return names

    def _declared(self, path: str, data: bytes) -> list[str] | None:
        read = self._reader(path)
        assert read
        try:
            return sorted(map(str, set(read(data.decode("utf-8-sig").replace("\r\n", "\n")))))
        except _MALFORMED:
            return None


def _is_own(path: str) -> bool:
    return not paths.is_incidental(f"{posixpath.dirname(path)}/")


def from_json(text: str, *paths: str) -> list[Any]:
    return _dig(json.loads(text), *paths)


def from_toml(text: str, *paths: str) -> list[Any]:
    import tomllib

    return _dig(tomllib.loads(text), *paths)


def _dig(data: Any, *paths: str) -> list[Any]:
    """What lies at these dotted paths, where `*` is any key: a table's keys, a list's items, or a value."""
    found: list[Any] = []
    for path in paths:
        nodes = [data]
        for step in path.split("."):
            tables = [node for node in nodes if isinstance(node, dict)]
            nodes = [value for table in tables for key, value in table.items() if step in ("*", key)]
        for node in nodes:
            found += node if isinstance(node, dict | list) else [node]
    return found
