"""The files that `compile` writes: an instruction file with a marked block, and a skill for each procedure."""

import json
import os
import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from holdtrue.core.session import Folder
from holdtrue.core.store import files
from holdtrue.model import compiled, cues, limits
from holdtrue.model.compiled import SKILL_MARK, USUAL_FILES, BrokenBlockError, as_text
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.records import Record
from holdtrue.model.sentences import sentences
from holdtrue.model.text import fold, one_line, shorten, slug

_DEFAULT_BUDGET = 8_000
_HEADING = """## Project conventions

`holdtrue compile` writes this section from `.holdtrue/memories/`. Change it there: edits made here are lost.
"""
_NAME_CHARS, _DESCRIPTION_CHARS = 48, 1_024  # with an id added, a name is within the format's 64


class InstructionFile:
    """The file as it is now, with the options that its block was written with."""

    def __init__(self, root: Path, given: Folder | None) -> None:
        self.root = root
        folder = Path.cwd() if Path.cwd().is_relative_to(root) else root
        named = folder / os.path.expanduser(given) if given else self._usual_file()
        self.file = self.inside(named)
        agents_folder = ".claude" if named.name.startswith("CLAUDE") else ".agents"
        self.skills_folder = self.inside(named.parent) / agents_folder / "skills"
        try:
            self.text = _read(self.file)
            before, self.block, after = parts(self.text)
        except (UnreadableError, BrokenBlockError) as error:
            raise self._refusal(error) from None
        self._own_sentences = {_plain(sentence) for sentence in sentences(f"{before}\n{after}")}
        marker = self.block.partition("\n")[0]
        self.budget = int(found[1]) if (found := re.search(r"\bbudget=(\d{1,9})\b", marker)) else _DEFAULT_BUDGET
        self.has_skills = " skills " in marker

    def name(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix()

    def says(self, text: str) -> bool:
        """Whether the file says this already, outside the block."""
        return bool(self._own_sentences) and self._own_sentences.issuperset(map(_plain, sentences(text)))

    def has_item(self, record: Record) -> bool:
        return f"\n{item(record)}\n" in self.block

    def inside(self, path: Path) -> Path:
        """A link such as CLAUDE.md to AGENTS.md is followed, but never out of the project's own files."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root) or {".git", ".holdtrue"} & set(real.relative_to(self.root).parts):
            cause = f"{shown(path, 200)} is not among the project's own files."
            raise HoldtrueError("bad_file", cause, "Name a file in the project, such as AGENTS.md.")
        return real

    def with_block(self, block: str) -> str:
        try:
            return spliced(self.text, block)
        except BrokenBlockError as error:
            raise self._refusal(error) from None

    def _refusal(self, error: UnreadableError | BrokenBlockError) -> HoldtrueError:
        remedy = error.remedy if isinstance(error, UnreadableError) else "Correct that, and run this again."
        return HoldtrueError("bad_file", f"{self.name(self.file)}:{error.line}: {error}", remedy)

    def _usual_file(self) -> Path:
        """The one that has the block, or else AGENTS.md."""
        for name in USUAL_FILES:
            with suppress(UnreadableError):
                if "holdtrue:begin" in _read(self.root / name):
                    return self.root / name
        return self.root / USUAL_FILES[0]


def block_of(items: Sequence[str], budget: int, skills: bool) -> str:
    """The options are kept in the opening marker, so that the next run and `--check` need not be told again."""
    options = (f"budget={budget} " if budget != _DEFAULT_BUDGET else "") + ("skills " if skills else "")
    return "\n".join([compiled.BEGIN.replace("-->", f"{options}-->"), _HEADING, *items, compiled.END])


def item(record: Record) -> str:
    """A memory as a list item. One that is about certain files says so, or it would seem to hold for all."""
    has_a_title = record.title and not fold(record.text).startswith(fold(record.title))
    opens_a_block = re.match(r"\s*(?:[-*+#>|]\s|\d+[.)]\s|```|~~~)", record.text)
    title = f"**{record.title}**:" + ("\n" if opens_a_block else " ") if has_a_title else ""
    paths = ", ".join(f"`{path}`" for path in cues.of_kind(record.when, cues.PATH) if path not in record.text)
    scope = f"For {paths}:" + ("\n" if opens_a_block and not title else " ") if paths else ""
    first, *rest = as_text(scope + title + record.text.strip()).split("\n")
    return "\n".join([f"- {first}", *(f"  {line}".rstrip() for line in rest)])


def parts(text: str) -> tuple[str, str, str]:
    """What stands before the block, the block with plain line ends, and what follows. Raises BrokenBlockError."""
    lines = compiled.lines_of(text)
    if not (ours := compiled.block_lines(lines)):
        return text, "", ""
    before, whole = "".join(lines[: ours.start]), "".join(lines[ours.start : ours.stop])
    block = whole.lstrip("\ufeff").rstrip("\r\n")
    before += whole[: len(whole) - len(whole.lstrip("\ufeff"))]
    return before, re.sub(r"\r\n?", "\n", block), text[len(before) + len(block) :]


def spliced(text: str, block: str) -> str:
    """The text with this block in the place of its own, or else at its end. Raises BrokenBlockError."""
    before, old, after = parts(text)
    if old == block:
        return text
    newline = "\r\n" if "\r\n" in text else "\n"
    if not old:
        lines = compiled.lines_of(text)
        if compiled.unclosed_fence(lines):
            raise BrokenBlockError("A block of code is still open at the end of the file.", len(lines))
        line_ends = len(re.findall(r"\r\n|\n|\r", text[len(text.rstrip("\r\n")) :]))
        before, after = text + (newline * max(2 - line_ends, 0) if text.strip("\ufeff") else ""), newline
    return before + block.replace("\n", newline) + after


def skills_in(folder: Path) -> dict[Path, str]:
    """Those that `compile` wrote."""
    found = {}
    for file in sorted(folder.glob("*/SKILL.md")):
        with suppress(UnreadableError, OSError):
            text = files.unix_lines(files.decode(files.read_bounded(file, limits.NOTE_FILE_BYTES)))
            if f"\n{SKILL_MARK}" in text:
                found[file] = text
    return found


def skills_of(folder: Path, procedures: Sequence[Record], ours: dict[Path, str]) -> dict[str, tuple[Path, str]]:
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


def _plain(sentence: str) -> str:
    return fold(sentence).rstrip(".")


def _read(file: Path) -> str:
    try:
        return files.read_bounded(file, limits.NOTE_FILE_BYTES).decode()
    except FileNotFoundError:
        return ""
    except UnicodeDecodeError:
        raise UnreadableError("It is not UTF-8, which agents expect.", "Save it as UTF-8 first.") from None
