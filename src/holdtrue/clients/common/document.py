"""A settings file that is edited in place, so that everything else in it stays byte for byte."""

import re
import tomllib
from collections.abc import Callable
from functools import reduce
from typing import Any

import tomlkit

from holdtrue.model.errors import UnreadableError

Keys = tuple[str | int, ...]
_BOM = "\ufeff"


class SettingsDocument:
    """As it is, this serves for a file that has no settings, and is only ever replaced whole."""

    def __init__(self, text: str, notes: dict[str, Any]) -> None:
        """`notes` is what an edit leaves for its undoing. It never holds a copy of the file, which may have secrets."""
        self.text = text
        self.notes = notes
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def data(self) -> Any:
        """The whole file as plain data. Raises UnreadableError."""
        return {}

    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, making the containers above it. An index past the end of a list appends."""
        raise NotImplementedError

    def remove(self, keys: Keys) -> None:
        """Remove a value, and the containers that `put` made for it."""
        raise NotImplementedError

    def discard(self) -> None:
        """Have the whole file removed."""
        self.text = ""
        self.notes.setdefault("made", [])

    def get(self, keys: Keys, kind: type = object) -> Any:
        """The value at these keys, or None. Raises UnreadableError if it, or one above it, has another shape."""
        value = self.data()
        for depth, key in enumerate(keys):
            _expect(value, list if isinstance(key, int) else dict, keys[:depth])
            if key not in (range(len(value)) if isinstance(key, int) else value):
                return None
            value = value[key]
        _expect(value, kind, keys)
        return value


class TomlDocument(SettingsDocument):
    """A whole table is added and removed as text, because tomlkit would delete the comments below it too.

    Other edits, and unusual layouts, go through tomlkit.
    """

    def data(self) -> Any:
        try:
            return tomllib.loads(self.text.removeprefix(_BOM))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UnreadableError(f"It is not valid TOML: {error}.", "Correct it and run this again.") from None

    def put(self, keys: Keys, value: Any) -> None:
        def change(data: Any) -> None:
            depth = 0
            while depth < len(keys) - 1 and keys[depth] in data:
                data, depth = data[keys[depth]], depth + 1
            data[keys[depth]] = nested(keys[depth + 1 :], value)

        table = tomlkit.dumps(nested(keys, value)).replace("\n", self.newline)
        self._edit(change, self.text + (self.newline if self.text else "") + table)

    def remove(self, keys: Keys) -> None:
        def change(data: Any) -> None:
            del reduce(lambda table, key: table[key], keys[:-1], data)[keys[-1]]

        self._edit(change, self._without_table(keys))

    def _edit(self, change: Callable[[Any], None], as_text: str) -> None:
        """Take the first way of making the change that reads back as exactly that change."""
        expected = self.data()
        change(expected)
        if not _means(as_text, expected):
            document = tomlkit.parse(self.text.removeprefix(_BOM))
            change(document)
            as_text = (_BOM if self.text.startswith(_BOM) else "") + tomlkit.dumps(document)
        if not _means(as_text, expected):
            raise UnreadableError("Its layout can't be edited safely.", "Make the change by hand.")
        self.text = as_text

    def _without_table(self, keys: Keys) -> str:
        ours = re.compile(rf"\s*\[{re.escape(dotted(keys))}[.\]]")
        kept: list[str] = []
        inside = False
        for line in self.text.splitlines(keepends=True):
            if line.lstrip().startswith("["):
                inside = bool(ours.match(line))
                if inside and kept and not kept[-1].strip():
                    kept.pop()
                elif inside and kept and self._ends_the_file(line, ours):
                    kept[-1] = kept[-1].removesuffix(self.newline)
            if not inside or not line.strip() or line.lstrip().startswith("#"):
                kept.append(line)
        return "".join(kept)

    def _ends_the_file(self, header: str, ours: re.Pattern[str]) -> bool:
        """Whether nothing of the user's follows. With no blank line above either, the file had no last line end."""
        below = self.text[self.text.index(header) :].splitlines()
        return not any(line.lstrip().startswith(("#", "[")) and not ours.match(line) for line in below)


def _means(text: str, expected: Any) -> bool:
    try:
        return bool(_filled(TomlDocument(text, {}).data()) == _filled(expected))
    except UnreadableError:
        return False


def _filled(data: dict[str, Any]) -> dict[str, Any]:
    """Without empty top-level tables: one that only a sub-table implied goes when that does."""
    return {key: value for key, value in data.items() if value != {}}


def nested(keys: Keys, value: Any) -> Any:
    """The value inside the containers that the keys name."""
    for key in reversed(keys):
        value = [value] if isinstance(key, int) else {key: value}
    return value


def dotted(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _expect(value: object, kind: type, keys: Keys) -> None:
    if not isinstance(value, kind):
        shape = "a list" if kind is list else "a set of named settings"
        what = f"`{dotted(keys)}`" if keys else "Its top level"
        raise UnreadableError(f"{what} is not {shape}.", "Correct it and run this again.")
