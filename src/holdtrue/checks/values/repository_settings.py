"""Finding a repository's settings, now and in earlier versions. Each content is read once, and cached."""

import os
import posixpath
import re
import time
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import islice

from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.history import Former
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.paths import is_incidental
from holdtrue.checks.values import file_settings
from holdtrue.checks.values.formats import KeyValue
from holdtrue.checks.values.key_matching import SettingsFile, telling_words
from holdtrue.english import key_words as words
from holdtrue.model.text import digest

_BATCHES = (1, 4, 16)  # of earlier versions, asked of git together; most changes are recent
# How a data file gives these without the word.
_UNSPELT = {"port": re.compile(rb"(?::|-p )\d\d"), "java": re.compile(rb"maven\.compiler")}
_OF_TESTS = re.compile(r"(?:^|/)(?:test_|conftest)[^/]*$|[._](?:test|spec)\.\w+$")
_WATCHED = 10  # of the files and folders that were changed last; every recall of plain prose looks at their times
_STAT_SECONDS = 0.000_02


def with_keys(repo: Repository, spellings: Sequence[str]) -> list[str]:
    """The files that may have a key with one of these words in it. Samples and tests are left out."""
    with repo.cache.aside():
        return sorted({path for spelling in set(spellings) if len(spelling) > 1 for path in _with_key(repo, spelling)})


def with_values_like(repo: Repository, pattern: str) -> list[str]:
    like = re.compile(rf"""[=:] *["']?(?:{pattern})""".encode())
    with repo.cache.aside():
        return list(repo.tree.search(f"like:{pattern}", _may_have_settings, lambda _, data: bool(like.search(data))))


def present(repo: Repository, path: str) -> SettingsFile | None:
    """None if the file can't be understood. The caller watches the files that its answer rests on."""
    with repo.cache.aside():
        return repo.once(f"settings:{path}", lambda: _read(repo, path, path, repo.tree.read(path)))


def earlier(repo: Repository, path: str) -> Iterator[tuple[SettingsFile, str]]:
    """A file's earlier versions under its present path, newest first, each with the commit that ended it."""

    def read(batch: list[Former]) -> list[SettingsFile | None]:
        contents = repo.git.blobs([former.blob for former in batch])
        return [_read(repo, path, former.path, data) for former, data in zip(batch, contents, strict=True)]

    formers, sizes = repo.versions(path), iter(_BATCHES)
    while batch := list(islice(formers, next(sizes, _BATCHES[-1]))):
        files = repo.once(f"settings:{path}:{batch}", partial(read, batch))
        yield from ((file, former.commit) for file, former in zip(files, batch, strict=True) if file)


def collect_key_words(repo: Repository, seconds: float) -> list[str]:
    """The words of the keys that hold figures, and of those that hold words. Out of time, the next call goes on."""
    deadline = time.monotonic() + seconds
    with repo.cache.aside():
        paths = list(filter(_may_have_settings, repo.tree.files()))
        if len(paths) * _STAT_SECONDS > seconds:
            raise UndecidedError
        by_file = _words_by_file(repo, paths, deadline)
    repo.cache.watch(*_likely_to_change(repo, paths))
    return [" ".join(set(" ".join(entry[sort] for entry in by_file).split())) for sort in (1, 2)]


def _with_key(repo: Repository, spelling: str) -> Iterator[str]:
    needle = spelling.encode()
    # In source, the word must end a name that is given a value, or opens a block.
    in_source = re.escape(needle) + rb"""[\w"'\]]* ?(?:[:=,(]| \w[\w.]* =| \d)"""

    def has_it(path: str, data: bytes) -> bool:
        if needle not in (data := data.lower()):
            return spelling in _UNSPELT and not file_settings.is_source(path) and bool(_UNSPELT[spelling].search(data))
        return not file_settings.is_source(path) or bool(re.search(in_source, data))

    return repo.tree.search(f"keys:{spelling}", _may_have_settings, has_it)


def _read(repo: Repository, path: str, read_as: str, data: bytes) -> SettingsFile | None:
    def work_out() -> list[list[KeyValue] | None]:
        repo.git.check_clock()
        return [file_settings.read(read_as, data)]

    (found,) = repo.cache.kept(f"settings:{read_as}:{digest(data)}", work_out)
    return None if found is None else SettingsFile(path, data, [KeyValue(tuple(one[0]), *one[1:]) for one in found])


def _may_have_settings(path: str) -> bool:
    return not (is_incidental(path) or _OF_TESTS.search(path)) and file_settings.is_readable(path)


def _words_by_file(repo: Repository, paths: list[str], deadline: float) -> list[list[str]]:
    """For each file, its stamp and its two sorts of words. A file is read again only when it has changed."""
    cache, key = repo.cache, f"{repo.root}:key words by file"
    earlier = cache.get(key) or {}
    current = {path: earlier[path] for path in paths if path in earlier and earlier[path][0] == cache.stamp(path)}
    unread = [path for path in paths if path not in current]
    try:
        for path in unread:
            if time.monotonic() > deadline:
                raise UndecidedError
            stamp, file = cache.stamp(path), present(repo, path)
            current[path] = [stamp, *_sorted_out(file.settings if file else [])]
    finally:
        if unread:
            cache.put(key, current)
    return list(current.values())


def _sorted_out(settings: list[KeyValue]) -> tuple[str, str]:
    of_figures, of_words = set[str](), set[str]()
    for setting in settings:
        is_a_figure = bool(setting.package or re.match(r"v?\d", setting.value))
        said = {form for word in telling_words(setting) for form in _with_beginnings(word)}
        if is_a_figure:
            of_figures |= said
        if not is_a_figure or setting.value in ("0", "1"):
            of_words |= said
    return " ".join(of_figures), " ".join(of_words)


@lru_cache(maxsize=20_000)
def _with_beginnings(root: str) -> tuple[str, ...]:
    return root, *(word[:length].upper() for word in words.spellings([root]) for length in range(3, len(word) - 1))


def _likely_to_change(repo: Repository, paths: list[str]) -> list[str]:
    cache = repo.cache
    stamps = {path: cache.stamp(path) for path in (*paths, *map(posixpath.dirname, paths)) if path}
    latest = sorted(stamps, key=lambda path: int(stamps[path].partition(":")[0] or 0), reverse=True)
    return ["", os.path.relpath(os.path.join(cache.git_folder, "index"), cache.root), *latest[:_WATCHED]]
