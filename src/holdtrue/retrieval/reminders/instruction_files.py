"""What a client's instruction files already say. The agent has read that, so a prompt or a brief doesn't repeat it."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import pairwise

from holdtrue.core.session import Session
from holdtrue.model.records import Record

_USUAL_NAMES = frozenset({"AGENTS.md", "CLAUDE.md", "GEMINI.md"})
_READ_CHARS = 200_000
_MOST_FILES = 60
_INCLUDE = r"(?<![^\s(*_])@([\w.~/-]+\.(?:mdc?|txt))\b"
_ONLY_FOR_SOME_FILES = r"\A\ufeff?---\s*\n(?:(?!---).*\n)*?(?:paths|globs): *(?:\S|\n *-)"
# The share of a memory's pairs of words that the files must have. An import adds its headings to the words it copies.
_SAME_WORDS, _SAME_AS_IMPORTED = 0.85, 0.5


class InstructionFiles:
    def __init__(self, paths: Sequence[str] = (), *, follows_includes: bool = False, later: Sequence[str] = ()) -> None:
        """The client loads `paths` as it starts, and a file whose path has one of `later` in it once that applies."""
        self._later = later
        self._paths = list(map(os.fspath, paths))  # `open` would take a number for a descriptor, and close it
        self._follows_includes = follows_includes

    def parts_in(self, session: Session) -> list[str]:
        """The ids of the parts of the checkout's instruction files that the client gets without us."""
        parts = session.catalog.all(session.view().of("instruction"))
        return [entry.record.id for entry in parts if self.say(entry.record)]

    def say(self, record: Record) -> bool:
        if record.kind == "instruction" and any(name in record.source for name in self._later):
            return True
        if not self._paths:
            return False
        words = _words(record.text)
        known_words, known_pairs = self._wording
        pairs = list(pairwise(words))
        share = sum(pair in known_pairs for pair in pairs) / (len(pairs) or 1)
        if os.path.basename(record.source.rpartition(" > ")[2]) in self._names:
            return share >= _SAME_AS_IMPORTED
        return share >= _SAME_WORDS and known_words.issuperset(words)

    @cached_property
    def _names(self) -> set[str]:
        """Those of the loaded files, and of the files that they are links to or copies of."""
        _, known_pairs = self._wording
        names = {os.path.basename(name) for path in self._texts for name in (path, os.path.realpath(path))}
        for folder in {os.path.dirname(path) for path in self._texts}:
            for name in _USUAL_NAMES - names:
                pairs = set(pairwise(_words(_loaded_at_start(os.path.join(folder, name)))))
                names |= {name} if len(pairs & known_pairs) > _SAME_WORDS * len(pairs) else set()
        return names

    @cached_property
    def _wording(self) -> tuple[set[str], set[tuple[str, str]]]:
        words = _words("\n".join(self._texts.values()))
        return set(words), set(pairwise(words))

    @cached_property
    def _texts(self) -> dict[str, str]:
        texts: dict[str, str] = {}
        pending = list(self._paths)
        while pending and len(texts) < _MOST_FILES:
            if (path := pending.pop(0)) not in texts and (text := _loaded_at_start(path)):
                texts[path] = text
                pending += _includes(path, text) if self._follows_includes else ()
        return texts


def _loaded_at_start(path: str) -> str:
    """A file's text, unless it is a rule that the client loads only beside certain files."""
    with suppress(OSError), open(path if os.path.isfile(path) else "", encoding="utf-8", errors="replace") as file:
        text = file.read(_READ_CHARS)
        return "" if re.match(_ONLY_FOR_SOME_FILES, text[:2_000]) and "alwaysApply: true" not in text else text
    return ""


def _includes(path: str, text: str) -> Iterator[str]:
    for written in re.findall(_INCLUDE, text):
        yield os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(written)))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
