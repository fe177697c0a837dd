"""CLAUDE.md, AGENTS.md and other agents' rule files: one memory for each claim."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from holdtrue.importing.items import Draft, DraftEdge, Item, Skipped
from holdtrue.importing.sources.source import Source, notes_among
from holdtrue.model import limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, fold, shorten, slug
from holdtrue.model.wording import guess_type
from holdtrue.store.frontmatter import Document
from holdtrue.store.kinds.edges import GOVERNS, Edge

# Upper case, as the clients want them: a vault's note on Claude is not an instruction.
_FILES = re.compile(
    r"/(?:(?:CLAUDE|AGENTS?|GEMINI)(?:\.local|\.override)?\.(?:md|MD)|\.(?:cursor|windsurf|cline)rules|copilot-instructions\.md"
    r"|[^/]+\.instructions\.md|[^/]+\.mdc|(?:\.(?:claude|cursor|windsurf)/rules|\.clinerules)/.+\.md)$"
)
_USER_FOLDERS = (".claude", ".codex", ".gemini", ".cursor")  # in the home, their files hold in every project
_PATH_KEYS = ("globs", "paths", "apply_to")
_BOILERPLATE = re.compile(
    r"this (?:file|document) (?:provides|contains|gives) (?:guidance|instructions)\b[^.]*?(?:\.\w[^.]*?)*\.?$", re.I
)


def pick(source: Source, offered: list[Path]) -> list[Path]:
    if source.forced:
        return notes_among(offered) if source.path.is_dir() else offered
    return [file for file in offered if is_instructions(file)]


def is_instructions(file: Path) -> bool:
    return bool(_FILES.search(file.as_posix()))


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    return source.each(picked, _read_one)


def claims_in(source: Source, file: Path, text: str, scope: str, visibility: str) -> Iterator[Draft | Skipped]:
    from holdtrue.importing.sources import claims

    name, date = source.name(file), source.modified(file)
    for claim in claims.split(text):
        origin = f"{name}:{claim.line}"
        if included := re.fullmatch(r"(?:.*: )?@([^\s:]+\.\w+)", claim.text):
            yield Skipped(origin, f"It includes another file. Import {shorten(included[1], 80)} too.")
        elif _BOILERPLATE.match(claim.text) or not re.search(r"\w", claim.text):
            yield Skipped(origin, "It makes no claim.")
        elif (size := len(claim.text.encode())) > limits.TEXT_BYTES:
            yield Skipped(origin, f"It is {size:,} bytes; the limit is {limits.TEXT_BYTES:,}. Split it.")
        else:
            is_order = re.match(r"\W*(?:use|keep|write|run|be|no)\b", claim.text, re.I)
            record = Record(
                id=source.id(file, fold(claim.text)),
                text=claim.text,
                type="procedure" if claim.steps else "preference" if is_order else guess_type(claim.text),
                scope=scope,
                visibility=visibility,
                tags=as_list([slug(claim.heading)]),
                source=name,
                date_captured=date,
            )
            yield Draft(record, origin)


def _read_one(source: Source, file: Path) -> Iterator[Item]:
    content = source.text(file)
    header, body = _front_matter(content)
    padded = "\n" * content[: content.rfind(body)].count("\n") + body  # so that reports give the file's lines
    everywhere = any(file.is_relative_to(Path.home().resolve() / folder) for folder in _USER_FOLDERS)
    private = everywhere or ".local." in file.name or ".override." in file.name
    globs = [glob for key in _PATH_KEYS for glob in _globs(header.get(key))]
    for item in claims_in(source, file, padded, "user" if everywhere else "project", "private" if private else ""):
        yield item
        if isinstance(item, Draft):
            for glob in globs:
                edge = Edge(subject=item.record.id, rel=GOVERNS, target=glob, at=item.record.date_captured)
                yield DraftEdge(edge, item.origin)


def _front_matter(content: str) -> tuple[dict[str, Any], str]:
    try:
        document = Document.parse(content)
    except UnreadableError:
        # Cursor writes `globs: *.ts`, which is not YAML.
        header = re.match(r"\s*---\n((?:[\w-]+:.*\n|\s.*\n)*?)---[ \t]*\n", content)
        if not header:
            raise
        return dict(re.findall(r"^(\w+):[ \t]*(.*)", header[1], re.M)), Document.parse(content[header.end() :]).body
    return document.fields, document.body


def _globs(raw: Any) -> list[str]:
    listed = re.split(r",(?![^{]*\})", raw.strip("[]")) if isinstance(raw, str) else raw or ()
    globs = (glob.strip(" \"'").removeprefix("./").lstrip("/") for glob in listed if isinstance(glob, str))
    return [glob for glob in globs if glob not in ("", "*", "**", "**/*") and ".." not in glob]
