"""CLAUDE.md, AGENTS.md and other agents' rule files: one memory for each claim."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from holdtrue.content.importing.drafts import Draft, DraftEdge, Item, Skipped
from holdtrue.content.importing.source import Source, notes_among
from holdtrue.core.store.edges import GOVERNS, Edge
from holdtrue.core.store.imported import fingerprint
from holdtrue.core.store.instructions import finding, parts, splitting
from holdtrue.core.store.instructions.finding import is_instructions
from holdtrue.model import limits
from holdtrue.model.result import Frozen
from holdtrue.model.text import as_list, fold, shorten

_USER_FOLDERS = (".claude", ".codex", ".gemini", ".cursor")  # in the home, their files hold in every project
_MOVED_BY = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")


class Reach(Frozen):
    """Where a file's claims apply, and who may see them. A file that is included takes these from its includer."""

    scope: str = ""
    visibility: str = ""
    folder: str = ""  # the part of the project that it is about
    globs: tuple[str, ...] = ()
    loaded_by: str = ""  # the instruction file that includes it
    depth: int = 0


def pick(source: Source, offered: list[Path]) -> list[Path]:
    if source.forced:
        return notes_among(offered) if source.path.is_dir() else offered
    return [file for file in offered if is_instructions(file)]


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    """The files, and then those that they include, each once."""
    waiting = deque((file, _reach(source, file)) for file in picked)
    seen = set(picked)

    def include(file: Path, reach: Reach) -> None:
        if file not in seen:
            seen.add(file)
            waiting.append((file, reach))

    while waiting:
        file, reach = waiting.popleft()
        yield from source.each([file], partial(_read_one, reach=reach, include=include))


def claims_in(source: Source, file: Path, text: str, reach: Reach) -> Iterator[Draft | Skipped]:
    name, date, lines = source.name(file), source.modified(file), text.split("\n")
    for claim in splitting.split(text, reach.folder):
        origin = f"{name}:{claim.lines[0] + 1}"
        if finding.is_only_includes(claim.words):
            continue
        if parts.says_nothing(claim):
            yield Skipped(origin, "It makes no claim.")
        elif (size := len(claim.text.encode())) > limits.TEXT_BYTES:
            yield Skipped(origin, f"It is {size:,} bytes; the limit is {limits.TEXT_BYTES:,}. Split it.")
        else:
            named = f"{reach.loaded_by} > {name}" if reach.loaded_by else name
            record = parts.record_of(claim, source.id(file, fold(claim.text)), named, reach.globs)
            record = replace(record, scope=reach.scope, visibility=reach.visibility, date_captured=date)
            marks = as_list(fingerprint(lines[number]) for number in claim.lines if lines[number].strip())
            yield Draft(record, origin, file=file, fingerprints=marks)


def _reach(source: Source, file: Path) -> Reach:
    if _user_folder(file):
        return Reach("user", "private")
    private = ".local." in file.name or ".override." in file.name
    folder = parts.folder_of(source.name(file)) if source.project else ""
    return Reach("project", "private" if private else "", folder)


def _user_folder(file: Path) -> Path | None:
    moved = (Path(os.environ[variable]).expanduser() for variable in _MOVED_BY if os.environ.get(variable))
    folders = (folder.resolve() for folder in (*moved, *(Path.home() / name for name in _USER_FOLDERS)))
    return next((folder for folder in folders if file.is_relative_to(folder)), None)


def _read_one(source: Source, file: Path, reach: Reach, include: Callable[[Path, Reach], None]) -> Iterator[Item]:
    text, globs = parts.body(source.text(file), reach.folder)
    reach = replace(reach, globs=globs or reach.globs)
    for item in claims_in(source, file, text, reach):
        yield item
        if isinstance(item, Draft):  # so that it is also shown once such a file is read, and in the graph
            for glob in reach.globs:
                edge = Edge(subject=item.record.id, rel=GOVERNS, target=glob, at=item.record.date_captured)
                yield DraftEdge(edge, item.origin)
    name = source.name(file)
    for found in finding.includes_in(text, file, _user_folder(file) or source.root):
        if found.file and is_instructions(found.file):
            include(found.file, replace(_reach(source, found.file), depth=reach.depth + 1))
        elif found.file and reach.depth < finding.INCLUDE_DEPTH:
            include(found.file, replace(reach, loaded_by=reach.loaded_by or name, depth=reach.depth + 1))
        else:
            problem = found.problem or f"which is over {finding.INCLUDE_DEPTH} includes deep. Import it by itself."
            yield Skipped(f"{name}:{found.line}", f"It includes {shorten(found.written, 80)}, {problem}")
