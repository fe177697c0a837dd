"""Collecting the words of all a tree's keys, a little at a time. A file is read again only when it has changed."""

import os
import posixpath
import re
import time
from functools import lru_cache

from holdtrue.checks import key_words
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.key_words import KeyWords
from holdtrue.checks.values import matching
from holdtrue.checks.values.repository_settings import SettingFiles, may_have_settings
from holdtrue.checks.values.setting import KeyValue
from holdtrue.english import key_words as words

_WATCHED = 10  # of the files and folders that were changed last; every recall of plain prose looks at their times
_STAT_SECONDS = 0.000_02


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
        return key_words.parse(*repo.memo.answer(key_words.QUESTION, work_out))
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
    return root, *(word[:length].upper() for word in words.spellings([root]) for length in range(3, len(word) - 1))


def _likely_to_change(repo: Repository, paths: list[str]) -> list[str]:
    memo = repo.memo
    stamps = {path: memo.stamp(path) for path in (*paths, *map(posixpath.dirname, paths)) if path}
    latest = sorted(stamps, key=lambda path: int(stamps[path].partition(":")[0] or 0), reverse=True)
    return ["", os.path.relpath(os.path.join(memo.git_folder, "index"), memo.root), *latest[:_WATCHED]]
