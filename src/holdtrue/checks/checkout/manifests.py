"""Looking a name up in manifests: those in the tree now, and then every earlier version of them."""

import json
import posixpath
from collections.abc import Callable, Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from functools import partial
from typing import Any, NamedTuple

from holdtrue.checks.checkout.history import Former, is_manifest
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.marks import HIDDEN, CheckResult, StalePath
from holdtrue.checks.paths import is_incidental

Reader = Callable[[str], Iterable[str]]  # from a manifest's text to the names that it declares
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

        return repo.cache.answer(f"manifests:{self.name}", work_out)

    def names(self, repo: Repository) -> set[str]:
        return {name for names in self.now(repo).values() for name in names or ()}

    def _before(self, repo: Repository) -> Iterator[tuple[Former, list[str]]]:
        """What each earlier version declared, newest first. Those of samples and fixtures are left out."""

        def declared(batch: list[Former]) -> list[list[str]]:
            versions = zip(batch, repo.git.blobs([former.blob for former in batch]), strict=True)
            return [self._declared(former.path, data) or [] for former, data in versions]

        for stretch in repo.history.manifests():
            formers = [former for former in stretch if self._reader(former.path) and _is_own(former.path)]
            for at in range(0, len(formers), _BATCH):
                batch = formers[at : at + _BATCH]
                key = f"declared:{self.name}:{[former[:2] for former in batch]}"
                yield from zip(batch, repo.cache.kept(key, partial(declared, batch)), strict=True)

    def loss(self, repo: Repository, stale: StalePath, had: Callable[[list[str]], bool]) -> CheckResult:
        """The finding for something that no manifest declares now."""
        if any(names is None and _is_own(path) for path, names in self.now(repo).items()):
            return HIDDEN
        former = next((former for former, names in self._before(repo) if had(names)), None)
        return repo.loss(stale, "it", former) if former else repo.never_had

    def _reader(self, path: str) -> Reader | None:
        return next((read for glob, read in self.readers.items() if fnmatchcase(f"/{path}", f"*/{glob}")), None)

    def _declared_now(self, repo: Repository, path: str) -> list[str] | None:
        def work_out() -> list[list[str] | None]:
            repo.git.check_clock()
            return [self._declared(path, repo.tree.read(path))]

        return repo.cache.answer(f"manifest:{self.name}:{path}", work_out)[0]

    def _declared(self, path: str, data: bytes) -> list[str] | None:
        read = self._reader(path)
        assert read
        try:
            return sorted(map(str, set(read(data.decode("utf-8-sig").replace("\r\n", "\n")))))
        except _MALFORMED:
            return None


def _is_own(path: str) -> bool:
    return not is_incidental(f"{posixpath.dirname(path)}/")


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
