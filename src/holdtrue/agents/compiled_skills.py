"""Procedures as skill folders, which an agent loads only when it needs one."""

import json
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from holdtrue.core.store import files
from holdtrue.model import limits
from holdtrue.model.compiled import SKILL_MARK, as_text
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.text import one_line, shorten, slug

_NAME_CHARS, _DESCRIPTION_CHARS = 48, 1_024  # with an id added, a name is within the format's 64


def folder_for(instruction_file: Path) -> Path:
    """Where the agents that read this file look for skills."""
    return instruction_file.parent / (".claude" if instruction_file.name.startswith("CLAUDE") else ".agents") / "skills"


def written_by_us(folder: Path) -> dict[Path, str]:
    found = {}
    for file in sorted(folder.glob("*/SKILL.md")):
        with suppress(UnreadableError, OSError):
            text = files.unix_lines(files.decode(files.read_bounded(file, limits.NOTE_FILE_BYTES)))
            if f"\n{SKILL_MARK}" in text:
                found[file] = text
    return found


def render(folder: Path, procedures: Sequence[Record], ours: dict[Path, str]) -> dict[str, tuple[Path, str]]:
    """Each procedure's file and text, by id. A name that is taken, as by a skill of the user's own, gets the id."""
    skills: dict[str, tuple[Path, str]] = {}
    for record in procedures:
        name = _ascii_slug(record.name)
        file = folder / name / "SKILL.md"
        is_taken = any(file == other for other, _ in skills.values()) or (file not in ours and _is_in_use(file))
        if not name or is_taken:
            name = f"{name or 'procedure'}-{_ascii_slug(record.id)[:15]}"
        skills[record.id] = (folder / name / "SKILL.md", _skill(name, record))
    return skills


def _is_in_use(file: Path) -> bool:
    """Whether anything has the place of a skill's folder, besides what an interrupted run left there."""
    folder = file.parent
    if folder.is_symlink() or folder.is_file():
        return True
    return not set(folder.glob("*")) <= set(files.leftovers(file))


def _skill(name: str, record: Record) -> str:
    moments = "; ".join(cue for cue in record.when if cue != "never")
    description = f"This project's procedure: {record.name}." + (f" Use it for: {moments}." if moments else "")
    description = json.dumps(shorten(one_line(as_text(description)), _DESCRIPTION_CHARS), ensure_ascii=False)
    body = as_text(f"# {record.title}\n\n{record.text.strip()}" if record.title else record.text.strip())
    mark = f"{SKILL_MARK}{record.id}. Change that instead. -->"
    return f"---\nname: {name}\ndescription: {description}\n---\n{mark}\n\n{body}\n"


def _ascii_slug(words: str) -> str:
    return slug(re.sub(r"[^ -~]", "", unicodedata.normalize("NFKD", words)), _NAME_CHARS)
