"""Working out what connecting or disconnecting does to one file, and doing it."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib import resources
from pathlib import Path
from typing import Any

from holdtrue.clients.common.document import Code, SettingsDocument
from holdtrue.clients.common.entries import Entry
from holdtrue.clients.common.json_document import JsonDocument
from holdtrue.core.store import files
from holdtrue.model.errors import UnreadableError
from holdtrue.model.result import frozen
from holdtrue.model.text import digest

_LARGEST_FILE = 200_000_000  # Claude Code keeps its history of projects beside its servers


@frozen
class Edit:
    """A file's text before and after, None being no file, and the notes that will undo the change."""

    file: Path
    before: str | None
    after: str | None
    notes: dict[str, Any]

    @property
    def action(self) -> str:
        if self.before == self.after:
            return "unchanged"
        return "create" if self.before is None else "delete" if self.after is None else "update"

    def carry_out(self) -> None:
        target = Path(os.path.realpath(self.file))  # a link into a dotfiles repository stays a link
        if _read(self.file) != self.before:
            raise UnreadableError("It changed just now.", "Close the client and run this again.")
        if self.after is not None:
            target.parent.mkdir(parents=True, exist_ok=True)
            files.replace(target, self.after.encode())
        else:
            target.unlink()


def adding(file: Path, entries: Sequence[Entry], notes: dict[str, Any]) -> Edit:
    """Raises UnreadableError for a file that must be left alone."""
    before = _read(file)
    document = _document(file, before or "", _with_origin(file, notes))
    for entry in entries:
        entry.add(document)
    return _checked(Edit(file, before, document.text, document.notes))


def dropping(file: Path, entries: Sequence[Entry], notes: dict[str, Any]) -> Edit:
    before = _read(file)
    document = _document(file, before or "", notes)
    for entry in reversed(entries):
        entry.drop(document)
    gone = before is None or ("made" in document.notes and not document.text.strip())
    return _checked(Edit(file, before, None if gone else document.text, notes))


def adding_skill(file: Path, notes: dict[str, Any]) -> Edit:
    """A skill file that the user wrote or changed is theirs, and stays."""
    before = _read(file)
    if before is not None and not _is_our_skill(before, notes):
        return Edit(file, before, before, notes)
    return _checked(Edit(file, before, skill(), {**_with_origin(file, notes), "digest": digest(skill())}))


def dropping_skill(file: Path, notes: dict[str, Any]) -> Edit:
    before = _read(file)
    return Edit(file, before, None if before and _is_our_skill(before, notes) else before, notes)


def remove_made_folders(edits: Sequence[Edit]) -> None:
    """Remove the folders that connecting made, if they are empty again."""
    made = {folder for edit in edits for folder in edit.notes.get("made", ())}
    for folder in sorted(made, key=len, reverse=True):
        with suppress(OSError):
            os.rmdir(folder)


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
    notes = json.loads(json.dumps(notes))
    if file.suffix == ".js":
        return Code(text, notes)
    if file.suffix != ".toml":
        return JsonDocument(text, notes)
    from holdtrue.clients.common.toml_document import TomlDocument

    return TomlDocument(text, notes)


def _with_origin(file: Path, notes: dict[str, Any]) -> dict[str, Any]:
    """For a new file, note that it is ours, with the folders that it needs."""
    return notes if file.exists() else {"made": [str(folder) for folder in file.parents if not folder.exists()]}


def _checked(edit: Edit) -> Edit:
    if edit.action in ("update", "delete") and not os.access(edit.file, os.W_OK):
        raise UnreadableError("It is read-only.", "Make it writable and run this again.")
    if edit.after and edit.file.suffix != ".md":
        _document(edit.file, edit.after, {}).data()
    return edit


def _read(file: Path) -> str | None:
    try:
        return files.read_bounded(os.path.realpath(file), _LARGEST_FILE).decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise UnreadableError("It is not UTF-8.", "Save it as UTF-8 and run this again.") from None


def skill() -> str:
    return resources.files("holdtrue.clients").joinpath("SKILL.md").read_text(encoding="utf-8")


def _is_our_skill(text: str, notes: dict[str, Any]) -> bool:
    return text == skill() or digest(text) == notes.get("digest")
