"""Instruction files as records, for an import and for the index, which reads them as the branch has them now."""

import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from holdtrue.core.store import files, imported
from holdtrue.core.store.frontmatter import Document, refuse_conflicts
from holdtrue.core.store.instructions import finding, splitting
from holdtrue.core.store.instructions.splitting import Instruction
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.english.instructions import BOILERPLATE
from holdtrue.english.memory_types import guess_type
from holdtrue.model import compiled, dates, limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, fold, slug

_PATH_KEYS = ("globs", "paths", "apply_to", "applyto")
_TYPES = {"order": "preference", "steps": "procedure", "reference": "fact"}
_LOOSE_HEADER = re.compile(r"\s*---[ \t]*\n((?:[\w-]+:.*\n|[ \t#-].*\n|\n)*?)---[ \t]*(?:\n|\Z)")

_MOST_FILES, _MOST_PARTS = 200, 3_000


def body(text: str, folder: str) -> tuple[str, tuple[str, ...]]:
    """What a file says, at its own line numbers, and the globs of the files that it is limited to."""
    refuse_conflicts(text := _without_our_block(text))
    header, text = _without_front_matter(text)
    return text, as_list(_under(folder, glob) for key in _PATH_KEYS for glob in _globs(header.get(key)))


def folder_of(name: str) -> str:
    """The part of a project that the file with this path is about, if not all of it."""
    return re.split(r"(?:^|/)(?:\.[^/]+/.*|[^/]*)$", name)[0]


def says_nothing(claim: Instruction) -> bool:
    return bool(BOILERPLATE.match(claim.words)) or not re.search(r"\w", claim.words)


def record_of(claim: Instruction, id: str, source: str, globs: tuple[str, ...]) -> Record:
    return Record(
        id=id,
        text=claim.text,
        type=_TYPES.get(claim.kind) or guess_type(claim.words),
        tags=as_list([slug(claim.heading)]),
        source=source,
        when=tuple(f"path: {glob}" for glob in globs),
    )


def _without_our_block(text: str) -> str:
    """What `compile` wrote is in the store already. It leaves blank lines, so that reports give the file's own."""
    lines = text.split("\n")
    try:
        ours = compiled.block_lines(lines) or ()
    except compiled.BrokenBlockError as error:
        raise UnreadableError(str(error), "Mend the markers, or remove the block.", error.line) from None
    return "\n".join("" if number in ours else line for number, line in enumerate(lines))


def _without_front_matter(text: str) -> tuple[dict[str, Any], str]:
    """Cursor writes `globs: *.ts`, which is not YAML, and may put a header of its own above the user's."""
    fields: dict[str, Any] = {}
    while (header := _LOOSE_HEADER.match(text)) and re.search(r"^[\w-]+:", header[1], re.M):
        try:
            found = Document.parse(f"---\n{header[1]}---\n").fields
        except UnreadableError:
            pairs = re.findall(r"^(\w+):(.*(?:\n[ \t]*- .*)*)", header[1], re.M)
            found = {key: re.sub(r"\n\s*- ", ",", value) for key, value in pairs}
        fields |= {key.lower(): value for key, value in found.items() if value}
        text = "\n" * header[0].count("\n") + text[header.end() :]
    return fields, text


def _globs(raw: Any) -> list[str]:
    listed = re.split(r",(?![^{]*\})", raw.strip().strip("[]")) if isinstance(raw, str) else raw or ()
    globs = (glob.strip(" \"'").removeprefix("./").lstrip("/") for glob in listed if isinstance(glob, str))
    return [glob for glob in globs if glob not in ("", "*", "**", "**/*") and ".." not in glob and glob[0] != "!"]


def _under(folder: str, glob: str) -> str:
    """A rule file in a subfolder speaks of that folder's files."""
    if not folder or glob.startswith(f"{folder}/"):
        return glob
    return f"{folder}/{glob}" if "/" in glob else f"{folder}/**/{glob}"


def read(checkout: Tree, found: Sequence[Path]) -> tuple[list[tuple[str, Record]], set[Path]]:
    """Each part with its file's path, once however many files repeat it; and the files, included ones too."""
    root = checkout.root.resolve()
    waiting: deque[tuple[Path, str, tuple[str, ...]]] = deque((file.resolve(), "", ()) for file in found)
    seen = {file for file, _, _ in waiting}
    parts: dict[object, tuple[str, Record]] = {}
    for _ in range(_MOST_FILES):
        if not waiting or len(parts) > _MOST_PARTS:
            break
        file, loaded_by, outer_globs = waiting.popleft()
        name = file.relative_to(root).as_posix()
        with suppress(OSError, UnreadableError):  # such as a file in the middle of a merge
            folder = folder_of(loaded_by or name)
            content = files.unix_lines(files.decode(files.read_bounded(file, limits.NOTE_FILE_BYTES)))
            text, globs = body(content, folder)
            source, changed = f"{loaded_by} > {name}" if loaded_by else name, dates.from_epoch(file.stat().st_mtime)
            for record in _parts(checkout, text, folder, source, globs or outer_globs):
                dated = replace(record, date_captured=changed, updated_at=changed)
                parts.setdefault((fold(record.text), record.when), (name, dated))
            for included in {each.file for each in finding.includes_in(text, file, root) if each.file} - seen:
                seen.add(included)
                waiting.append((included, loaded_by or name, globs or outer_globs))
    return list(parts.values()), seen


def _parts(checkout: Tree, text: str, folder: str, source: str, globs: tuple[str, ...]) -> Iterator[Record]:
    for claim in splitting.split(text, folder):
        is_too_long = len(claim.text.encode()) > limits.TEXT_BYTES
        if not (is_too_long or finding.is_only_includes(claim.words) or says_nothing(claim)):
            copy = imported.id_of(f"{checkout.origin}:{source.rpartition(' > ')[2]}", fold(claim.text))
            record = replace(
                record_of(claim, f"{copy}i", source, globs),  # by which its copy is known, if it has one
                kind="instruction",
                heading=claim.heading,
                scope="project",
                project=checkout.project,
                visibility=checkout.visibility,
            )
            yield Redactor().record(record)
