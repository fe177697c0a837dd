"""A settings file that is edited in place, so that everything else in it stays byte for byte."""

from abc import ABC, abstractmethod
from typing import Any

from holdtrue.model.errors import UnreadableError

Keys = tuple[str | int, ...]


class SettingsDocument(ABC):
    def __init__(self, text: str, notes: dict[str, Any]) -> None:
        """`notes` is what an edit leaves for its undoing. It never holds a copy of the file, which may have secrets."""
        self.text = text
        self.notes = notes
        self.newline = "\r\n" if "\r\n" in text else "\n"

    @abstractmethod
    def data(self) -> Any:
        """The whole file as plain data. Raises UnreadableError."""

    @abstractmethod
    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, making the containers above it. An index past the end of a list appends."""

    @abstractmethod
    def remove(self, keys: Keys) -> None:
        """Remove a value, and the containers that `put` made for it."""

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


class Code(SettingsDocument):
    """A file that has no settings, and is only ever replaced whole."""

    def data(self) -> Any:
        return {}

    def put(self, keys: Keys, value: Any) -> None:
        raise TypeError("Code has no settings.")

    def remove(self, keys: Keys) -> None:
        raise TypeError("Code has no settings.")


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
