"""CLAUDE.md, AGENTS.md and other agents' rule files: one memory for each claim."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from holdtrue.importing.items import Draft, DraftEdge, Item, Skipped
from holdtrue.importing.sources import includes
from holdtrue.importing.sources.source import Source, notes_among
from holdtrue.model import compiled, limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.frozen import frozen
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, fold, shorten, slug
from holdtrue.model.wording import guess_type
from holdtrue.store import git
from holdtrue.store.frontmatter import Document, refuse_conflicts
from holdtrue.store.imported import fingerprint
from holdtrue.store.kinds.edges import GOVERNS, Edge
from holdtrue.store.projects import Project

# Upper case, as the clients want them: a vault's note on Claude is not an instruction.
_FILES = re.compile(
    r"/(?:(?:CLAUDE|AGENTS?|GEMINI)(?:\.local|\.override)?\.(?:md|MD)|\.(?:cursor|windsurf|cline)rules|copilot-instructions\.md"
    r"|[^/]+\.instructions\.md|[^/]+\.mdc|(?:\.(?:claude|cursor|windsurf)/rules|\.clinerules)/.+\.md)$"
)
_USER_FOLDERS = (".claude", ".codex", ".gemini", ".cursor")  # in the home, their files hold in every project
_MOVED_BY = ("CLAUDE_CONFIG_DIR", "CODEX_HOME")
_OTHER_PEOPLES = {"node_modules", "vendor", "third_party", "third-party"}
_PATH_KEYS = ("globs", "paths", "apply_to", "applyto")
_TYPES = {"order": "preference", "steps": "procedure", "reference": "fact"}
_BOILERPLATE = re.compile(
    r"this (?:(?:file|document|guide) (?:provides|contains|gives|describes|outlines)|is (?:a|the) list of)"
    r"(?: \w+){0,2}? (?:guidance|guidelines|instructions|information|context|practices|rules)\b"
    r"[^.:;]*?(?:\.\w[^.:;]*?)*(?:\. follow (?:them|these)\b[^.]*)?\.?$",
    re.I,
)
_LOOSE_HEADER = re.compile(r"\s*---[ \t]*\n((?:[\w-]+:.*\n|[ \t#-].*\n|\n)*?)---[ \t]*(?:\n|\Z)")


@frozen
class Reach:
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


def is_instructions(file: Path) -> bool:
    return bool(_FILES.search(file.as_posix()))


def files_of(project: Project) -> list[Path]:
    """A project's own instruction files: those that git doesn't ignore, and the personal ones at its root."""
    listed = git.ask(project.root, "ls-files", "-coz", "--exclude-standard")
    found = Source(project.root).walk()[0] if listed is None else [project.root / name for name in listed.split("\0")]
    return sorted(
        file
        for file in {*found, *project.root.iterdir()}
        if is_instructions(file)
        and not _OTHER_PEOPLES & set(file.relative_to(project.root).parts)
        and file.is_file()
        and not file.is_symlink()
    )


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
    from holdtrue.importing.sources import claims

    name, date, lines = source.name(file), source.modified(file), text.split("\n")
    for claim in claims.split(text, reach.folder):
        origin = f"{name}:{claim.lines[0] + 1}"
        if includes.is_only_includes(claim.words):
            continue
        if _BOILERPLATE.match(claim.words) or not re.search(r"\w", claim.words):
            yield Skipped(origin, "It makes no claim.")
        elif (size := len(claim.text.encode())) > limits.TEXT_BYTES:
            yield Skipped(origin, f"It is {size:,} bytes; the limit is {limits.TEXT_BYTES:,}. Split it.")
        else:
            record = Record(
                id=source.id(file, fold(claim.text)),
                text=claim.text,
                type=_TYPES.get(claim.kind) or guess_type(claim.words),
                scope=reach.scope,
                visibility=reach.visibility,
                tags=as_list([slug(claim.heading)]),
                source=f"{reach.loaded_by} > {name}" if reach.loaded_by else name,
                date_captured=date,
                when=tuple(f"path: {glob}" for glob in reach.globs),
            )
            marks = as_list(fingerprint(lines[number]) for number in claim.lines if lines[number].strip())
            yield Draft(record, origin, file=file, fingerprints=marks)


def _reach(source: Source, file: Path) -> Reach:
    if _user_folder(file):
        return Reach("user", "private")
    private = ".local." in file.name or ".override." in file.name
    folder = re.split(r"(?:^|/)(?:\.[^/]+/.*|[^/]*)$", source.name(file))[0] if source.project else ""
    return Reach("project", "private" if private else "", folder)


def _user_folder(file: Path) -> Path | None:
    moved = (Path(os.environ[variable]).expanduser() for variable in _MOVED_BY if os.environ.get(variable))
    folders = (folder.resolve() for folder in (*moved, *(Path.home() / name for name in _USER_FOLDERS)))
    return next((folder for folder in folders if file.is_relative_to(folder)), None)


def _read_one(source: Source, file: Path, reach: Reach, include: Callable[[Path, Reach], None]) -> Iterator[Item]:
    refuse_conflicts(text := _without_our_block(source.text(file)))
    header, text = _without_front_matter(text)
    globs = (glob for key in _PATH_KEYS for glob in _globs(header.get(key)))
    reach = replace(reach, globs=as_list(_under(reach.folder, glob) for glob in globs) or reach.globs)
    for item in claims_in(source, file, text, reach):
        yield item
        if isinstance(item, Draft):  # so that it is also shown once such a file is read, and in the graph
            for glob in reach.globs:
                edge = Edge(subject=item.record.id, rel=GOVERNS, target=glob, at=item.record.date_captured)
                yield DraftEdge(edge, item.origin)
    name = source.name(file)
    for found in includes.found_in(text, file, _user_folder(file) or source.root):
        if found.file and is_instructions(found.file):
            include(found.file, replace(_reach(source, found.file), depth=reach.depth + 1))
        elif found.file and reach.depth < includes.DEPTH:
            include(found.file, replace(reach, loaded_by=reach.loaded_by or name, depth=reach.depth + 1))
        else:
            problem = found.problem or f"which is over {includes.DEPTH} includes deep. Import it by itself."
            yield Skipped(f"{name}:{found.line}", f"It includes {shorten(found.written, 80)}, {problem}")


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
