"""A read or a write of a path, and whether it reaches what a rule protects."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Iterator, Sequence

from holdtrue.guard.globs import Glob, alternatives, has_wildcard
from holdtrue.guard.script import resolve
from holdtrue.model.checkout import ask_git

READ, WRITE = "read", "write"
MOST_MATCHES = 2_000  # of one wildcard
_MOST_BRACKETS = 255  # as many as a name has characters; `glob` reads the rest of the word for each that is open
_SECONDS = 5  # for looking into folders; a client waits ten for the whole hook
# The option with which a program leaves a file out.
_LEAVES_OUT = {"grep": "--exclude=", "rsync": "--exclude=", "tar": "--exclude=", "zip": "-x ", "find": "! -name "}


class Access:
    """A read or a write of an absolute path. A `deep` one reaches what is below it too, within the name filters.

    One with a `listing` reaches only the files below it that git lists, given those arguments.
    """

    def __init__(self, kind: str, path: str, deep: bool = False, only: Iterable[str] = (), skip: Iterable[str] = ()):
        self.kind = kind
        self.path = path
        self.deep = deep
        self.only = tuple(only)
        self.skip = tuple(skip)
        self.program = ""
        self.listing: Sequence[str] = ()
        self._met: dict[Glob, str] = {}
        self._deadline = time.monotonic() + _SECONDS

    def at(self, path: str, program: str) -> Access:
        moved = Access(self.kind, path, self.deep, self.only, self.skip)
        moved.program, moved.listing = program, self.listing
        return moved

    def resolved(self) -> list[Access]:
        """This access with the links among its folders followed, and again with a final link followed too."""
        folder, name = os.path.split(self.path)
        path = os.path.join(os.path.realpath(folder), name)
        paths = [path, os.path.realpath(path)] if os.path.islink(path) else [path]
        return [self.at(path, self.program) for path in paths]

    def reaches(self, glob: Glob) -> bool:
        """Raises TimeoutError if that takes too long to tell."""
        if self.listing:
            return bool(self._first_met(glob))
        if glob.covers(self.path):
            return True
        if self.deep and self.kind == WRITE and not self.only and glob.starts_below(self.path):
            return True
        return self.deep and bool(self._first_met(glob))

    def way_round(self, glob: Glob) -> str:
        """How a read of a whole folder can leave out the file that it would meet, or "" if it names the file."""
        if self.kind != READ or glob.covers(self.path):
            return ""
        from shlex import quote

        met = self._first_met(glob)
        name = os.path.basename(met)
        option = "--exclude-dir=" if self.program == "grep" and os.path.isdir(met) else _LEAVES_OUT.get(self.program)
        how = f"with `{option}{quote(name)}`" if option else "by naming narrower paths or a pattern of file names"
        how = f"with `-g {quote('!' + name)}`" if self.program == "rg" else how
        return f"This would also read {os.path.relpath(met, self.path)}. Leave that out {how}."

    def _first_met(self, glob: Glob) -> str:
        if glob not in self._met:
            self._met[glob] = self._look_for(glob)
        return self._met[glob]

    def _look_for(self, glob: Glob) -> str:
        if not self.listing:
            return glob.first_below(self.path, self.only, self.skip, self._deadline)
        command, *options = self.listing
        listed = ask_git(self.path, command, "-z", *options, "--") if glob.may_match_below(self.path) else ""
        paths = (os.path.join(self.path, name) for name in listed.split("\0") if name)
        return next((path for path in paths if glob.covers(path) or glob.first_below(path, (), (), self._deadline)), "")


def expand(word: str, folder: str) -> Iterator[str]:
    """The absolute paths that a word stands for: itself, and what its braces and wildcards match."""
    for alternative in alternatives(word):
        yield (path := resolve(alternative, folder))
        if has_wildcard(alternative) and alternative.count("[") <= _MOST_BRACKETS:
            from glob import escape, iglob
            from itertools import islice

            pattern = resolve(alternative, escape(folder))
            yield from (match for match in islice(iglob(pattern), MOST_MATCHES) if match != path)


def search(start: str, globs: Iterable[str], types: Iterable[str] = (), *, hidden: bool = True) -> list[Access]:
    """The reads of a search below a path, filtered as ripgrep is. Ignore files can be off, and don't count."""
    patterns = [pattern for glob in globs for pattern in alternatives(glob)]
    skip = [pattern[1:] for pattern in patterns if pattern.startswith("!")]
    # A type's endings are the searcher's to know, but they start as its name does: yaml has .yml.
    wanted = [pattern for pattern in patterns if not pattern.startswith("!")] or [f"*.{name[:1]}*" for name in types]
    if not wanted or not os.path.isdir(start):
        return [Access(READ, start, True, skip=skip if hidden else [*skip, ".*"])]
    found = []
    for pattern in wanted:
        *folders, name = pattern.split("/")
        fixed = next((at for at, folder in enumerate(folders) if has_wildcard(folder)), len(folders))
        found.append(Access(READ, os.path.join(start, *folders[:fixed]), True, [name], skip))
    return found
