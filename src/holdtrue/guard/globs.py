"""Path patterns, read much as `.gitignore` reads them.

A pattern with no slash matches a name at any depth; any other starts at the project's root, or at `/`
or `~`. `*` stays within a name, and `**` crosses folders. What matches a folder matches all that is in it.
"""

import os
import re
import sys
import time
from collections.abc import Iterable

_IGNORES_CASE = sys.platform in ("darwin", "win32")  # as their file systems do by default
_MOST_ALTERNATIVES = 256


class Glob:
    """A pattern, placed at a root. Each of its `forms` is the names of an absolute path."""

    def __init__(self, pattern: str, root: str) -> None:
        self.forms: list[list[str]] = []
        base = _literal(root)
        for alternative in alternatives(pattern.strip("\"'")):
            expanded = os.path.expanduser(alternative)
            if os.path.isabs(expanded):
                real = os.path.realpath(expanded.replace("\0", ""))  # `/tmp` may really be `/private/tmp`
                self.forms += [names(expanded), names(real), base + names(expanded)]
            elif "/" in expanded.rstrip("/") or expanded == ".":
                self.forms.append(base + names(expanded))
            else:
                self.forms.append([*base, "**", *names(expanded)])

    def covers(self, path: str) -> bool:
        return any(len(form) in _reached(form, names(path)) for form in self.forms)

    def starts_below(self, folder: str) -> bool:
        """Whether the pattern names a place inside this folder outright, as `db/migrations/**` does for `db`."""
        above = _literal(folder)
        return any(form[: len(above)] == above and form[len(above) :][:1] != ["**"] for form in self.forms)

    def may_match_below(self, folder: str) -> bool:
        return any(_reached(form, names(folder)) for form in self.forms)

    def first_below(self, folder: str, only: tuple[str, ...], skip: tuple[str, ...], deadline: float) -> str:
        """The nearest path in the folder that matches, among what the filters let through. Raises TimeoutError."""
        last_names = _any_of(next(name for name in reversed(["*", *form]) if name != "**") for form in self.forms)
        let_through, folders = _any_of(only or ["*"]), [folder]
        for current in filter(self.may_match_below, folders):
            if time.monotonic() > deadline:
                raise TimeoutError
            entries, is_covered = _entries(current), self.covers(current)
            likely = (each for each in entries if is_covered or last_names.match(each.name))  # a cheap first test
            for path in (each.path for each in likely if let_through.match(each.name)):
                if self.covers(path) and not _left_out(path, folder, skip):
                    return path
            inner = (each.path for each in entries if each.is_dir(follow_symlinks=False) and each.name != ".git")
            folders += (path for path in inner if not _left_out(path, folder, skip))
        return ""


def names(path: str) -> list[str]:
    path = path.lower() if _IGNORES_CASE else path
    return [name for name in path.replace(os.sep, "/").split("/") if name not in ("", ".")]


def within(path: str, folder: str) -> bool:
    above = names(folder)
    return names(path)[: len(above)] == above


def has_wildcard(word: str) -> bool:
    return "*" in word or "?" in word or "[" in word


def alternatives(word: str) -> list[str]:
    """`a/{b,c}` is `a/b` and `a/c`."""
    done: list[str] = []
    pending = [word]
    while pending and len(done) + len(pending) <= _MOST_ALTERNATIVES:
        word = pending.pop()
        end = word.find("}")
        start = word.rfind("{", 0, max(end, 0))
        if start < 0 or "," not in word[start:end]:
            done.append(word)
        else:
            pending += [word[:start] + choice + word[end + 1 :] for choice in word[start + 1 : end].split(",")]
    return list(dict.fromkeys(done + pending))


def _literal(path: str) -> list[str]:
    """A form that matches just this path."""
    return [name.replace("[", "[[]") for name in names(path)]


def _reached(form: list[str], path: list[str]) -> set[int]:
    """How many names of the form the path can use up. Once all are, the rest of the path lies inside a match."""
    reached = _past_stars(form, {0})
    for name in path:
        if not reached or len(form) in reached:
            break
        reached = _past_stars(form, {at + (form[at] != "**") for at in reached if _fits(name, form[at])})
    return reached


def _past_stars(form: list[str], reached: set[int]) -> set[int]:
    for at, wanted in enumerate(form):
        if wanted == "**" and at in reached:
            reached.add(at + 1)
    return reached


def _any_of(patterns: Iterable[str]) -> re.Pattern[str]:
    """For names that fit any of the patterns, as `_fits` has it."""
    from fnmatch import translate

    return re.compile("|".join(rf"{re.escape(each)}\Z|{translate(each)}" for each in patterns), re.I * _IGNORES_CASE)


def _fits(name: str, wanted: str) -> bool:
    if name == wanted or wanted in ("*", "**"):  # a folder may really be called `[id]`
        return True
    if not has_wildcard(wanted):
        return False
    if wanted[0] == "*" and not has_wildcard(wanted[1:]):
        return name.endswith(wanted[1:])
    from fnmatch import fnmatchcase

    return fnmatchcase(name, wanted)


def _left_out(path: str, folder: str, patterns: tuple[str, ...]) -> bool:
    """Whether an `--exclude` pattern names a path. One that starts with `/` or `./` starts at the folder."""
    for pattern in patterns:
        below = names(path)[len(names(folder)) :]
        if pattern.endswith("/") and not os.path.isdir(path):
            below.pop()
        form = names(pattern) if pattern.startswith(("/", "./")) else ["**", *names(pattern)]
        if len(form) in _reached(form, below):
            return True
    return False


def _entries(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []
