"""Working out what connecting or disconnecting does to one file, and doing it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdtrue.clients.common.document import SettingsDocument, TomlDocument
from holdtrue.clients.common.entries import Entry
from holdtrue.clients.common.json_document import JsonDocument
from holdtrue.core.store import files
from holdtrue.model.errors import UnreadableError

_LARGEST_FILE = 200_000_000  # Claude Code keeps its history of projects beside its servers
_FORMATS = {".json": JsonDocument, ".jsonc": JsonDocument, ".toml": TomlDocument}


class FileEdit:
    """A file's text before and after, None being no file, and the notes that will undo the change."""

    def __init__(self, file: Path, entries: Sequence[Entry], notes: dict[str, Any], *, adding: bool) -> None:
        """Raises UnreadableError for a file that must be left alone."""
        self.file, self.before = file, _read(file)
        if self.before is None:  # so it is ours, and so are the folders that it needs
            notes = {"made": [str(folder) for folder in file.parents if not folder.exists()]}
        document = _document(file, self.before or "", notes)
        for entry in entries if adding else reversed(entries):
            (entry.add if adding else entry.drop)(document)
        document.data()  # which refuses a text that the client couldn't read
        self.notes = document.notes
        self.after = None if "made" in self.notes and not document.text.strip() else document.text
        if self.action in ("update", "delete") and not os.access(file, os.W_OK):
            raise UnreadableError("It is read-only.", "Make it writable and run this again.")

    @property
    def action(self) -> str:
        if self.before == self.after:
            return "unchanged"
        return "create" if self.before is None else "delete" if self.after is None else "update"

    def carry_out(self) -> None:
        target = Path(os.path.realpath(self.file))  # a link into a dotfiles repository stays a link
        if _read(self.file) != self.before:
            raise UnreadableError("It changed just now.", "Close the client and run this again.")
        if self.after is None:
            target.unlink()
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            files.replace(target, self.after.encode())


def for_pasting(file: Path, entries: Sequence[Entry]) -> str:
    """The entries as a file of their own would have them."""
    document = _document(file, "", {})
    for entry in entries:
        entry.add(document)
    return document.text.strip()


def opened(file: Path, notes: dict[str, Any] | None = None) -> SettingsDocument:
    """A settings file, which is empty if it is missing. Raises UnreadableError."""
    return _document(file, _read(file) or "", notes or {})


def setting(file: Path, *keys: str) -> Any:
    """One of a client's own settings, or None if it isn't there or the file can't be read."""
    with suppress(UnreadableError, OSError):
        return opened(file).get(keys)
    return None


def _document(file: Path, text: str, notes: dict[str, Any]) -> SettingsDocument:
    return _FORMATS.get(file.suffix, SettingsDocument)(text, json.loads(json.dumps(notes)))


def _read(file: Path) -> str | None:
    try:
        return files.read_bounded(os.path.realpath(file), _LARGEST_FILE).decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise UnreadableError("It is not UTF-8.", "Save it as UTF-8 and run this again.") from None
