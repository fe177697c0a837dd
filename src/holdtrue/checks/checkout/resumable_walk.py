"""A walk back through the history of HEAD, which any process can break off and any other take up.

It follows first parents, so a branch that was never merged is no part of it. What it notes is cached in
*stretches*, each filed under its newest commit and naming the commit at which the next one starts.
After a new commit or a change of branch, only the way to the nearest known stretch is walked.
"""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from typing import Any, NamedTuple

from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.checkout.git import Git, UndecidedError

LOG = (
    *("-c", "core.quotePath=false", "-c", "log.showRoot=false", "-c", "log.diffMerges=separate"),
    *("-c", "core.bigFileThreshold=400k", "log", "--first-parent", "-m", "--format=%x01%H %P", "--no-abbrev"),
    *("--no-renames", "--no-color", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-notes"),
)
_HEADER = re.compile(rb"^\x01([0-9a-f]+) ?([0-9a-f]*).*\n", re.M)
_GLANCE = 100  # commits; most losses are recent, so every question gets this far before any goes further
_STRETCH = 2_000  # commits
_PART = 32_000  # bytes; noting more at once would overrun the allowance


class Purpose(NamedTuple):
    """What a walk is for. `notes` turns what git prints of one commit into lines of tab-separated fields."""

    name: str
    options: tuple[str, ...]
    notes: Callable[[bytes], list[str]]
    # Where the last file starts in that output, and its path. With it, a large commit is walked in parts.
    last_file: Callable[[bytes], tuple[int, str]] | None = None


class Walk:
    def __init__(self, purpose: Purpose, git: Git, cache: CheckoutCache) -> None:
        self.glancing = False
        self._purpose = purpose
        self._git = git
        self._cache = cache

    def lines(self, needle: str) -> Iterator[list[str]]:
        """The fields of each note that holds `needle`, newest first. The last field is the commit.

        The run of stretches that lack it is remembered, or rereading them would come to fill every allowance.
        """
        notes, first = self._stretch(self._cache.head)
        yield from _holding(notes, needle)
        key = self._key(f"without:{needle}")
        skips: dict[str, str] = self._cache.get(key) or {}
        start = clear = first
        try:
            while start:
                notes, following = ("", skips[start]) if start in skips else self._stretch(start)
                if clear == start and needle not in notes:
                    clear = following
                yield from _holding(notes, needle)
                start = following
        finally:
            if clear != first and skips != {first: clear}:
                self._cache.put(key, {first: clear})

    def stretches(self) -> Iterator[str]:
        """All the notes, a stretch at a time."""
        start = self._cache.head
        while start:
            notes, start = self._stretch(start)
            yield notes

    def _stretch(self, start: str) -> tuple[str, str]:
        """Its notes, with a line break before and after every one, and where the next one starts."""
        self._git.check_clock()
        stretch = self._cache.get(self._key(start))
        if not stretch and self.glancing and start != self._cache.head:
            raise UndecidedError
        stretch = stretch or self._walk(start)
        return f"\n{stretch['notes']}", stretch["next"]

    def _key(self, start: str) -> str:
        return f"{self._purpose.name}:{start}"

    def _walk(self, start: str) -> dict[str, Any]:
        """Note as much as time allows. `start` is a commit, and after a space the file to go on from."""
        commit, _, file = start.partition(" ")
        extent = (f"--skip-to={file}", "-1") if file else (f"-{_GLANCE if start == self._cache.head else _STRETCH}",)
        notes: list[str] = []
        following, count = start, 0
        known = set(self._cache.get(self._key("starts")) or ())
        with closing(self._commits(*extent, commit, "--")) as commits:
            for commit, onward, output in commits:
                notes += [f"{note}\t{commit}\n" for note in self._purpose.notes(output)]
                following, count = onward, count + 1
                if following in known:
                    break
        if following == start:
            raise UndecidedError
        stretch = {"notes": "".join(notes), "next": following, "commits": count}
        after = self._cache.get(self._key(following))
        if after and count + after["commits"] <= _GLANCE:  # or every new commit would lengthen the chain
            stretch = {**after, "notes": "".join(notes) + after["notes"], "commits": count + after["commits"]}
        self._cache.put(self._key(start), stretch)
        self._cache.put(self._key("starts"), [*known, start])
        return stretch

    def _commits(self, *extent: str) -> Generator[tuple[str, str, bytes], None, None]:
        """Each commit, where the walk goes on after it, and what git printed. It ends early if git does."""
        pending = bytearray()
        try:
            for chunk in self._git.stream(*LOG, *self._purpose.options, *extent):
                searched = max(len(pending) - 1, 0)
                pending += chunk
                if (cut := pending.rfind(b"\n\x01", searched)) >= 0:
                    yield from _split(bytes(pending[: cut + 1]))
                    del pending[: cut + 1]
                elif len(pending) > _PART:
                    yield from self._part(pending)
        except UndecidedError:
            yield from self._part(pending)
            return
        yield from _split(bytes(pending))

    def _part(self, pending: bytearray) -> Iterator[tuple[str, str, bytes]]:
        """Take the files that are complete out of a commit that git is still printing."""
        for commit, _, output in _split(bytes(pending)):
            end, file = self._purpose.last_file(output) if self._purpose.last_file else (0, "")
            if file:
                del pending[-len(output) : end - len(output)]
                yield commit, f"{commit} {file}", output[:end]


def _holding(notes: str, needle: str) -> Iterator[list[str]]:
    at = 0
    while (found := notes.find(needle, at)) >= 0:
        at = notes.index("\n", found + len(needle))
        yield notes[notes.rindex("\n", 0, found + 1) + 1 : at].split("\t")


def _split(output: bytes) -> Iterator[tuple[str, str, bytes]]:
    parts = _HEADER.split(output)
    for at in range(1, len(parts), 3):
        yield parts[at].decode(), parts[at + 1].decode(), parts[at + 2]
