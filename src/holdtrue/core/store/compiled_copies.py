"""Taking a memory out of the instruction files and skills that `compile` copied it into."""

import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from holdtrue.core.store import files, git
from holdtrue.core.store.secrets import Redactor
from holdtrue.model import compiled, limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.text import fold

_ITEM = re.compile(r"^- .*\n(?:(?:  .*)?\r?\n)*", re.M)
_OPENING = r"- (?:for `.*`: )?(?:\*\*.*\*\*: )?"  # an item's paths and title, folded


def take_out(root: Path, id: str, texts: Collection[str], *, dry_run: bool = False) -> list[Path]:
    """Remove a memory, in any of these wordings, from a checkout's blocks and skills. Returns the files that had it."""
    wordings = {fold(compiled.as_text(words)) for text in texts for words in (text, Redactor(shared=True)(text))}
    changed = []
    for file in _candidates(root):
        with suppress(UnreadableError, FileNotFoundError, UnicodeDecodeError, compiled.BrokenBlockError):
            text = files.read_bounded(file, limits.NOTE_FILE_BYTES).decode()
            rest = None if f"\n{compiled.SKILL_MARK}{id}. " in text else _without_items(text, wordings)
            if rest != text:
                changed.append(file)
                if not dry_run:
                    write(file, rest)
    return changed


def write(file: Path, text: str | None) -> None:
    """Write a compiled file, or with None remove a skill."""
    for leftover in files.leftovers(file):
        leftover.unlink(missing_ok=True)
    if text is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        files.replace(file, text.encode())
        return
    file.unlink()
    with suppress(OSError):  # the user has put more in it
        file.parent.rmdir()


def _candidates(root: Path) -> list[Path]:
    marked = git.ask(root, "grep", "-lzF", "--untracked", "holdtrue:begin") or ""
    named = [root / name for name in (*compiled.USUAL_FILES, *marked.split("\0")) if name]
    skills = (skill for folder in {file.parent for file in named} for skill in folder.glob(".*/skills/*/SKILL.md"))
    real = {file.resolve() for file in (*named, *skills)}
    return sorted(file for file in real if file.is_relative_to(root))


def _without_items(text: str, wordings: set[str]) -> str:
    def unless_its(item: re.Match[str]) -> str:
        is_its = any(re.fullmatch(_OPENING + re.escape(words), fold(item[0])) for words in wordings if words)
        return "" if is_its else item[0]

    lines = compiled.lines_of(text)
    if not (ours := compiled.block_lines(lines)):
        return text
    block = _ITEM.sub(unless_its, "".join(lines[ours.start : ours.stop]))
    return "".join([*lines[: ours.start], block, *lines[ours.stop :]])
