"""Finding a repository's settings, now and in earlier versions. Each content is read once, and cached."""

import os
import posixpath
import re
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Self
from weakref import WeakKeyDictionary

from holdtrue.checks import first_look, paths
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.history import Former
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.first_look import KeyWords
from holdtrue.checks.values import matching, settings
from holdtrue.checks.values.formats import KeyValue
from holdtrue.checks.values.matching import File
from holdtrue.english import key_words
from holdtrue.model.text import digest

_BATCHES = (1, 4, 16)  # of earlier versions, asked of git together; most changes are recent
# How a data file gives these without the word.
_UNSPELT = {"port": re.compile(rb"(?::|-p )\d\d"), "java": re.compile(rb"maven\.compiler")}
_OF_TESTS = re.compile(r"(?:^|/)(?:test_|conftest)[^/]*$|[._](?:test|spec)\.\w+$")
_SETTING_FILES: "WeakKeyDictionary[Repository, dict[str, File | None]]" = WeakKeyDictionary()

_WATCHED = 10  # of the files and folders that were changed last; every recall of plain prose looks at their times
_STAT_SECONDS = 0.000_02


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
    return not (paths.is_incidental(path) or _OF_TESTS.search(path)) and settings.is_readable(path)


def survey(repo: Repository, seconds: float) -> KeyWords | None:
    """The words, if they can be completed in this time. Otherwise the next survey goes on from here."""
    deadline = time.monotonic() + seconds

    def work_out() -> list[str]:
        with repo.memo.aside():
            paths = list(filter(may_have_settings, repo.tree.files()))
            if len(paths) * _STAT_SECONDS > seconds:
                raise UndecidedError
            by_file = _words_by_file(repo, paths, deadline)
        repo.memo.watch(*_likely_to_change(repo, paths))
        return [" ".join(set(" ".join(entry[sort] for entry in by_file).split())) for sort in (1, 2)]

    try:
        return first_look.parse(*repo.memo.answer(first_look.QUESTION, work_out))
    except UndecidedError:
        return None


def _words_by_file(repo: Repository, paths: list[str], deadline: float) -> list[list[str]]:
    """For each file, its stamp and its two sorts of words."""
    memo, key = repo.memo, f"{repo.memo.root}:key words by file"
    earlier = memo.cache.get(key) or {}
    current = {path: earlier[path] for path in paths if path in earlier and earlier[path][0] == memo.stamp(path)}
    unread = [path for path in paths if path not in current]
    try:
        for path in unread:
            if time.monotonic() > deadline:
                raise UndecidedError
            stamp, file = memo.stamp(path), SettingFiles.of(repo).present(path)
            current[path] = [stamp, *_sorted_out(file.settings if file else [])]
    finally:
        if unread:
            memo.cache.put(key, current)
    return list(current.values())


def _sorted_out(settings: list[KeyValue]) -> tuple[str, str]:
    of_figures, of_words = set[str](), set[str]()
    for setting in settings:
        is_a_figure = bool(setting.package or re.match(r"v?\d", setting.value))
        said = {form for word in matching.telling_words(setting) for form in _with_beginnings(word)}
        if is_a_figure:
            of_figures |= said
        if not is_a_figure or setting.value in ("0", "1"):
            of_words |= said
    return " ".join(of_figures), " ".join(of_words)


@lru_cache(maxsize=20_000)
def _with_beginnings(root: str) -> tuple[str, ...]:
    return root, *(word[:length].upper() for word in key_words.spellings([root]) for length in range(3, len(word) - 1))


def _likely_to_change(repo: Repository, paths: list[str]) -> list[str]:
    memo = repo.memo
    stamps = {path: memo.stamp(path) for path in (*paths, *map(posixpath.dirname, paths)) if path}
    latest = sorted(stamps, key=lambda path: int(stamps[path].partition(":")[0] or 0), reverse=True)
    return ["", os.path.relpath(os.path.join(memo.git_folder, "index"), memo.root), *latest[:_WATCHED]]
