"""A read or a write of a path, and whether it reaches what a rule protects."""

from __future__ import annotations

import os

from holdtrue.guard import exclusions, git_files
from holdtrue.guard.globs import Glob, alternatives, has_wildcard
from holdtrue.guard.script import resolve

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

READ, WRITE = "read", "write"
MOST_MATCHES = 2_000  # of one wildcard


class Access:
    """A read or a write of an absolute path. A `deep` one reaches what is below it too, within the name filters.

    One with a `listing` reaches only the files below it that git lists.
    """

    __slots__ = ("deep", "kind", "listing", "only", "path", "program", "skip")

    def __init__(self, kind: str, path: str, deep: bool = False, only: Iterable[str] = (), skip: Iterable[str] = ()):
        self.kind = kind
        self.path = path
        self.deep = deep
        self.only = tuple(only)
        self.skip = tuple(skip)
        self.program = ""
        self.listing: git_files.Listing = ()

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
        return exclusions.advice(self.program, self.path, self._first_met(glob))

    def _first_met(self, glob: Glob) -> str:
        if not self.listing:
            return glob.first_below(self.path, self.only, self.skip)
        paths = git_files.listed(self.path, self.listing) if glob.may_match_below(self.path) else []
        return next((path for path in paths if glob.covers(path) or glob.first_below(path)), "")


def expand(word: str, folder: str) -> Iterator[str]:
    """The absolute paths that a word stands for: itself, and what its braces and wildcards match."""
    for alternative in alternatives(word):
        yield (path := resolve(alternative, folder))
        if has_wildcard(alternative):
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
