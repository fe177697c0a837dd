"""An instruction file's claims as records, for the index and for an import alike."""

import re
from typing import Any

from holdtrue.core.store.frontmatter import Document, refuse_conflicts
from holdtrue.core.store.instructions.claims import Claim
from holdtrue.english.memory_types import guess_type
from holdtrue.model import compiled
from holdtrue.model.errors import UnreadableError
from holdtrue.model.records import Record
from holdtrue.model.text import as_list, slug

_PATH_KEYS = ("globs", "paths", "apply_to", "applyto")
_TYPES = {"order": "preference", "steps": "procedure", "reference": "fact"}
_BOILERPLATE = re.compile(
    r"this (?:(?:file|document|guide) (?:provides|contains|gives|describes|outlines)|is (?:a|the) list of)"
    r"(?: \w+){0,2}? (?:guidance|guidelines|instructions|information|context|practices|rules)\b"
    r"[^.:;]*?(?:\.\w[^.:;]*?)*(?:\. follow (?:them|these)\b[^.]*)?\.?$",
    re.I,
)
_LOOSE_HEADER = re.compile(r"\s*---[ \t]*\n((?:[\w-]+:.*\n|[ \t#-].*\n|\n)*?)---[ \t]*(?:\n|\Z)")


def body(text: str, folder: str) -> tuple[str, tuple[str, ...]]:
    """What a file says, at its own line numbers, and the globs of the files that it is limited to."""
    refuse_conflicts(text := _without_our_block(text))
    header, text = _without_front_matter(text)
    return text, as_list(_under(folder, glob) for key in _PATH_KEYS for glob in _globs(header.get(key)))


def folder_of(name: str) -> str:
    """The part of a project that the file with this path is about, if not all of it."""
    return re.split(r"(?:^|/)(?:\.[^/]+/.*|[^/]*)$", name)[0]


def says_nothing(claim: Claim) -> bool:
    return bool(_BOILERPLATE.match(claim.words)) or not re.search(r"\w", claim.words)


def record_of(claim: Claim, id: str, source: str, globs: tuple[str, ...]) -> Record:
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
