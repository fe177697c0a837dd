"""Markdown notes from any tool, such as an Obsidian vault. What can't be carried over is reported, not guessed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from holdtrue.content.importing import drafts
from holdtrue.content.importing.drafts import Caveat, Draft, Item
from holdtrue.content.importing.source import Source, notes_among
from holdtrue.core.store import markdown, wikilinks
from holdtrue.core.store.frontmatter import Document, Value
from holdtrue.english import statuses
from holdtrue.model import dates, limits
from holdtrue.model.errors import HoldtrueError, UnreadableError
from holdtrue.model.records import TYPE_ALIASES, TYPES, Record
from holdtrue.model.text import as_list, fold, one_line

# The fields that front matter may set, each with the other keys under which editors and site generators keep it.
_KEYS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("title", "type", "scope", "visibility", "links", "when", "anchors", "evidence", "enforce"), ()),
    **dict.fromkeys(("supersedes", "archived_at", "review_after"), ()),
    "tags": ("tag",),
    "aliases": ("alias",),
    "author": ("authors",),
    "date_captured": ("created", "created_at", "date_created", "creation_date", "date"),
    "updated_at": ("updated", "modified", "date_modified", "last_modified", "lastmod"),
    "superseded_by": ("replaced_by",),
    "expires_at": ("expires",),
}
_OURS = {field.name for field in fields(Record)} | {"verbatim"}
_TITLE = re.compile(r"(?:#[ \t]+(\S.{0,299}?)(?:[ \t]+#+)?|(\S.{0,299})\n={3,})[ \t]*(?:\n\s*|\Z)")
_LEADING_COMMENTS = re.compile(r"(?:<!--[^>]*-->\s*)+")
_HASHTAG = re.compile(r"(?<!\S)#(?!(?:[0-9a-fA-F]{3}){1,2}\b)([^\W\d][\w/-]{0,60})")  # but not a colour
_VAULT_MARKS = (".obsidian", ".foam", ".logseq", "dendron.yml")
# Beside one of these, Markdown is a program's documentation rather than somebody's notes.
_BUILD_FILES = (
    *("package.json", "pyproject.toml", "setup.py", "Cargo.toml", "go.mod", "pom.xml", "build.gradle"),
    *("build.gradle.kts", "Gemfile", "composer.json", "CMakeLists.txt", "Makefile", "mix.exs"),
)


@dataclass(slots=True)
class Note:
    """A note as read. An importer adjusts `record` and `extras`, then yields from `items`."""

    record: Record
    origin: str
    extras: dict[str, Value]  # front matter that is no field of ours, and is kept as it is
    caveats: list[str]
    file: Path
    fingerprint: str

    def items(self, wordings: tuple[tuple[str, str], ...] = (), path: str = "") -> Iterator[Item]:
        record = self.record
        if record.kind == "memory" and (size := len(record.text.encode())) > limits.TEXT_BYTES:
            record = replace(record, kind="page")
            self.caveats.append(f"It is {size:,} bytes, over a memory's {limits.TEXT_BYTES:,}, so it is a wiki page.")
        template = Document().render(self.extras, "") if self.extras else ""
        marks = (self.fingerprint,)
        yield Draft(record, self.origin, wordings, template=template, path=path, file=self.file, fingerprints=marks)
        yield from (Caveat(self.origin, caveat) for caveat in self.caveats)


def pick(source: Source, offered: list[Path]) -> list[Path]:
    found = notes_among(offered)
    if source.forced or _has(source, _VAULT_MARKS) or not _has(source, (".git", *_BUILD_FILES)):
        return found
    return [] if _has(source, _BUILD_FILES) or len(found) * 2 <= len(offered) else found


def read(source: Source, picked: list[Path]) -> Iterator[Item]:
    return drafts.connect(source.each(picked, lambda source, file: read_note(source, file).items()))


def _has(source: Source, names: tuple[str, ...]) -> bool:
    return source.path.is_dir() and any((source.path / name).exists() for name in names)


def read_note(source: Source, file: Path, given: Mapping[str, Any] | None = None) -> Note:
    """A file's note. `given` stands in for its front matter, for a tool that names things otherwise."""
    document = source.document(file)
    header = dict(document.fields if given is None else given)
    if not document.body.strip() and not header:
        raise UnreadableError("It is empty.", "There is nothing to import.")
    caveats: list[str] = []
    links = wikilinks.targets("\n".join(_links_in(v) for k, v in header.items() if k not in _KEYS))
    values = _fields(header, caveats)
    origin = source.name(file)
    title, text = _titled(values.pop("title", ""), document.body)
    title = title or origin.rpartition("/")[2].rpartition(".")[0]
    values["tags"] = as_list((*values.get("tags", ()), *_hashtags(text)))[: limits.LIST_ITEMS]
    values["links"] = as_list((*values.get("links", ()), *links))
    values["aliases"] = as_list((*values.get("aliases", ()), _text(header.get("id"))))
    values.setdefault("date_captured", values.get("updated_at") or source.modified(file))
    if values.get("type") not in (*TYPES, *TYPE_ALIASES):
        header["type"], values["type"] = values.get("type", ""), "note"  # kept as `original_type`
    if _is_retired(header) or values.get("superseded_by") or values.get("archived_at"):
        values["status"] = "archived"
    record = Record(id=source.id(file), title=title, text=text or title, source=origin, **values)
    return Note(record, origin, _extras(header, caveats), caveats, file, source.fingerprint(file))


def _fields(header: dict[str, Any], caveats: list[str]) -> dict[str, Any]:
    """Take our fields out of a header. One that can't be read stays in it, and is reported."""
    values: dict[str, Any] = {}
    for name, keys in _KEYS.items():
        key = next((key for key in (name, *keys) if header.get(key)), "")
        try:
            if key:
                values[name] = markdown.read_field(name, _usual(name, header[key]))
                del header[key]
        except (ValueError, HoldtrueError) as error:
            cause = error.cause if isinstance(error, HoldtrueError) else f"{error}."
            caveats.append(f"`{key}` was not used: {cause}")
    return values


def _usual(name: str, raw: Any) -> Any:
    if name == "tags" and isinstance(raw, str) and "," not in raw and raw.startswith("#"):
        return raw.split()
    if name == "superseded_by":
        return wikilinks.wiki_target(_text(raw))
    if name in ("date_captured", "updated_at") and isinstance(raw, str) and re.fullmatch(r"1\d{9}(\d{3})?", raw):
        return dates.from_epoch(int(raw[:10]))  # seconds or milliseconds, as Dendron writes
    return raw


def _titled(title: str, body: str) -> tuple[str, str]:
    """The title, and the body without a heading that only repeats it."""
    comments = _LEADING_COMMENTS.match(body)
    start = comments.end() if comments else 0
    heading = _TITLE.match(body, start)
    if heading and (not title or fold(title) == fold(heading[1] or heading[2])):
        return title or one_line(heading[1] or heading[2]), body[:start] + body[heading.end() :]
    return title, body


def _hashtags(text: str) -> list[str]:
    return _HASHTAG.findall(wikilinks.prose(text)) if _HASHTAG.search(text) else []


def _is_retired(header: Mapping[str, Any]) -> bool:
    flagged = any(_text(header.get(key)).lower() in ("true", "yes") for key in ("archived", "deprecated"))
    return flagged or statuses.retires(_text(header.get("status")))


def _text(raw: Any) -> str:
    while isinstance(raw, list) and raw:
        raw = raw[0]
    return raw if isinstance(raw, str) else ""


def _links_in(raw: Any) -> str:
    """A property's text, in which wikilinks count. YAML reads an unquoted one as a list in a list."""
    if not isinstance(raw, list):
        return raw if isinstance(raw, str) and "[[" in raw else ""
    return " ".join(f"[[{_text(item)}]]" if isinstance(item, list) else _links_in(item) for item in raw)


def _extras(header: Mapping[str, Any], caveats: list[str]) -> dict[str, Value]:
    extras: dict[str, Value] = {}
    for key, raw in header.items():
        name = f"original_{key}" if key in _OURS else key
        if not raw or key == "id":
            continue
        if not name.isidentifier() or isinstance(raw, dict) or any(isinstance(item, dict) for item in raw):
            caveats.append(f"`{key[:60]}` was left out of the front matter.")
        else:
            extras[name] = raw if isinstance(raw, str) else tuple(map(_text, raw))
    return extras
