"""A read or a write of a path, and whether it reaches what a rule protects."""

from __future__ import annotations

import os

from holdtrue.guard import patches, programs
from holdtrue.guard.globs import Glob, alternatives, has_wildcard
from holdtrue.guard.script import Call, resolve
from holdtrue.model.checkout import ask_git

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

Listing = tuple[str, ...]
"""The arguments with which git lists files."""

TRACKED: Listing = ("ls-files",)
_CHANGED: Listing = ("diff", "--name-only", "--no-renames", "--relative")
_UNTRACKED: Listing = ("ls-files", "--others", "--exclude-standard")
_UNTRACKED_OR_IGNORED: Listing = ("ls-files", "--others", "--directory")

_LEAVES_OUT = {"grep": "--exclude=", "rsync": "--exclude=", "tar": "--exclude=", "zip": "-x ", "find": "! -name "}

READ, WRITE = "read", "write"
MOST_MATCHES = 2_000  # of one wildcard


def discarded_by(call: Call) -> list[Listing]:
    """What a call takes out of the working tree, if it is one that does so wholesale."""
    subcommand, *rest = call.operands or [""]
    resets = subcommand == "reset" and call.flags & {"--hard", "--merge"}
    if resets or (subcommand in ("checkout", "switch") and "--force" in call.flags):
        commits = ["HEAD", *(word for word in rest[:1] if not word.startswith("-"))]
        return [(*_CHANGED, commit) for commit in commits]
    if subcommand == "stash" and rest[:1] in ([], ["push"], ["save"]):
        ignored, untracked = call.flags & {"-a", "--all"}, call.flags & {"-u", "--include-untracked"}
        return [(*_CHANGED, "HEAD"), *([_UNTRACKED_OR_IGNORED] if ignored else [_UNTRACKED] if untracked else [])]
    if subcommand == "clean" and not rest and "--dry-run" not in call.flags:
        return [_UNTRACKED_OR_IGNORED if call.flags & {"-x", "-X"} else _UNTRACKED]
    return []


def listed(folder: str, listing: Listing) -> list[str]:
    """The paths that git lists below a folder."""
    names = ask_git(folder, listing[0], "-z", *listing[1:], "--").split("\0")
    return [os.path.join(folder, name) for name in names if name]


def patterns(call: Call) -> list[str]:
    """What a call is told to leave alone, as in `--exclude .env` and `--exclude={.env,.git}`."""
    unparsed = [word for flag, word in zip(call.words, call.words[1:], strict=False) if flag in programs.EXCLUDING]
    given = dict.fromkeys([*call.given(*programs.EXCLUDING), *unparsed])
    return [pattern for word in given for pattern in alternatives(word)]


def patterns_of_a_copy(call: Call) -> list[str]:
    """The same, with rsync's and tar's other ways to say so. An `--include` may bring back what was left out."""
    lists = [patches.text_of(resolve(file, call.folder)) for file in call.given("--exclude-from")]
    filters = call.given("--filter", "-f") if call.program == "rsync" else []
    excluded = [*patterns(call), *(line for text in lists for line in text.splitlines() if line.strip("/. "))]
    excluded += [rule[2:] for rule in filters if rule.startswith("- ")]
    if included := [*call.given("--include"), *(rule[2:] for rule in filters if rule.startswith("+ "))]:
        return [word for word in excluded if word not in included and not has_wildcard(" ".join([word, *included]))]
    return excluded


def advice(program: str, folder: str, met: str) -> str:
    """How to read a folder without the path that the program would meet in it."""
    from shlex import quote

    option = "--exclude-dir=" if program == "grep" and os.path.isdir(met) else _LEAVES_OUT.get(program)
    name = os.path.basename(met)
    how = f"with `{option}{quote(name)}`" if option else "by naming narrower paths or a pattern of file names"
    how = f"with `-g {quote('!' + name)}`" if program == "rg" else how
    return f"This would also read {os.path.relpath(met, folder)}. Leave that out {how}."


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
        self.listing: Listing = ()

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
        return advice(self.program, self.path, self._first_met(glob))

    def _first_met(self, glob: Glob) -> str:
        if not self.listing:
            return glob.first_below(self.path, self.only, self.skip)
        paths = listed(self.path, self.listing) if glob.may_match_below(self.path) else []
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
