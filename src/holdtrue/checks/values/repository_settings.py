"""The settings of a repository's files, now and in earlier versions. Each content is read once, and cached."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Self
from weakref import WeakKeyDictionary

from holdtrue.checks.checkout import path_roles
from holdtrue.checks.checkout.history import Former
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.values import settings
from holdtrue.checks.values.matching import File
from holdtrue.checks.values.setting import KeyValue
from holdtrue.model.text import digest

_BATCHES = (1, 4, 16)  # of earlier versions, asked of git together; most changes are recent
# How a data file gives these without the word.
_UNSPELT = {"port": re.compile(rb"(?::|-p )\d\d"), "java": re.compile(rb"maven\.compiler")}
_OF_TESTS = re.compile(r"(?:^|/)(?:test_|conftest)[^/]*$|[._](?:test|spec)\.\w+$")
_SETTING_FILES: "WeakKeyDictionary[Repository, dict[str, File | None]]" = WeakKeyDictionary()


class SettingFiles:
    def __init__(self, repo: Repository, files: dict[str, File | None]) -> None:
        self._repo = repo
        self._files = files

    @classmethod
    def of(cls, repo: Repository) -> Self:
        return cls(repo, _SETTING_FILES.setdefault(repo, {}))

    def with_keys(self, spellings: Sequence[str]) -> list[str]:
        """The files that may have a key with one of these words in it. Samples and tests are left out."""
        with self._repo.memo.aside():
            return sorted({path for spelling in set(spellings) if len(spelling) > 1 for path in self._with(spelling)})

    def _with(self, spelling: str) -> Iterator[str]:
        needle = spelling.encode()
        # In source, the word must end a name that is given a value, or opens a block.
        in_source = re.escape(needle) + rb"""[\w"'\]]* ?(?:[:=,(]| \w[\w.]* =| \d)"""

        def has_it(path: str, data: bytes) -> bool:
            if needle not in (data := data.lower()):
                return spelling in _UNSPELT and not settings.is_source(path) and bool(_UNSPELT[spelling].search(data))
            return not settings.is_source(path) or bool(re.search(in_source, data))

        return self._repo.tree.search(f"keys:{spelling}", may_have_settings, has_it)

    def with_values_like(self, pattern: str) -> list[str]:
        with self._repo.memo.aside():
            like = re.compile(rf"""[=:] *["']?(?:{pattern})""".encode())
            return list(
                self._repo.tree.search(f"like:{pattern}", may_have_settings, lambda _, data: bool(like.search(data)))
            )

    def present(self, path: str) -> File | None:
        """None if the file can't be understood. The caller watches the files that its answer rests on."""
        if path not in self._files:
            with self._repo.memo.aside():
                self._files[path] = self._file(path, path, self._repo.tree.read(path))
        return self._files[path]

    def earlier(self, path: str) -> Iterator[tuple[File, str]]:
        """A file's earlier versions under its present path, newest first, each with the commit that ended it."""
        formers, sizes = self._repo.history.versions(path), iter(_BATCHES)
        while batch := list(islice(formers, next(sizes, _BATCHES[-1]))):
            self._load(path, [former for former in batch if f"{path}:{former.blob}" not in self._files])
            yield from ((file, one.commit) for one in batch if (file := self._files[f"{path}:{one.blob}"]))

    def _load(self, path: str, formers: list[Former]) -> None:
        contents = self._repo.git.blobs([former.blob for former in formers]) if formers else []
        for former, data in zip(formers, contents, strict=True):
            self._files[f"{path}:{former.blob}"] = self._file(path, former.path, data)

    def _file(self, path: str, read_as: str, data: bytes) -> File | None:
        cache, key = self._repo.memo.cache, f"settings:{read_as}:{digest(data)}"
        if cache.get(key) is None:
            self._repo.git.check_clock()
            cache.put(key, [settings.read(read_as, data)])
        (found,) = cache.get(key)
        return None if found is None else File(path, data, [KeyValue(tuple(one[0]), *one[1:]) for one in found])


def may_have_settings(path: str) -> bool:
    return not (path_roles.is_incidental(path) or _OF_TESTS.search(path)) and settings.is_readable(path)
