"""A record as a Markdown file, and back."""

import sys
from contextlib import suppress
from dataclasses import fields, replace
from functools import lru_cache
from pathlib import PurePosixPath
from typing import Any

from holdtrue.core.store import files
from holdtrue.core.store.frontmatter import Document, Value
from holdtrue.core.store.trees import Tree, Version
from holdtrue.english.memory_types import guess_type
from holdtrue.model import dates, limits
from holdtrue.model.cues import cue_list
from holdtrue.model.errors import HoldtrueError, UnreadableError, shown
from holdtrue.model.patterns import pattern
from holdtrue.model.records import TYPE_ALIASES, TYPES, Kind, Record, id_from
from holdtrue.model.text import as_list, digest, one_line, slug

FOLDERS = {"memory": "memories", "page": "wiki"}

_BLANK = Record(id="")
_KEYS = tuple(field.name for field in fields(Record) if field.name not in ("kind", "heading", "text"))
_DATES = ("date_captured", "updated_at", "archived_at", "review_after", "expires_at")
# An unknown status is a problem, not a default: a typing slip must not bring a retired memory back.
_STATUSES = {
    **dict.fromkeys(("active", "accepted", "approved", "current", "draft", "proposed", "done"), "active"),
    **dict.fromkeys(("archived", "superseded", "deprecated", "obsolete", "retired", "rejected"), "archived"),
}
_ID = pattern(r"\w[\w.-]{0,63}")
_HEADING = pattern(r"# +(\S[^\n]{0,299})(?:\n|$)")


def file_name(record: Record) -> str:
    """A readable slug plus the id, which keeps names distinct on any file system."""
    name = record.name if sys.getfilesystemencoding() == "utf-8" else record.name.encode("ascii", "ignore").decode()
    return f"{FOLDERS[record.kind]}/{slug(name, 40) or record.kind}-{record.id}.md"


def implied_id(tree: Tree, path: str) -> str:
    """The id of a note that states none."""
    return id_from(f"{tree.visibility}:{tree.origin}:{path}")


def with_id(content: str, tree: Tree, path: str, id: str) -> str:
    """A note's content, stating its id if its path implies another, as after a rename."""
    with suppress(UnreadableError):  # saving it will say what is wrong
        if id != implied_id(tree, path) and "id" not in Document.parse(content).fields:
            return render(replace(parse(content, tree, path, kind_at(path)), id=id), tree, path, content)
    return content


def kind_at(path: str) -> Kind:
    return "page" if path.startswith("wiki/") else "memory"


def parse(content: str, tree: Tree, path: str, kind: Kind = "memory") -> Record:
    """The record in a file at `path` in `tree`. Raises UnreadableError."""
    return _record(Document.parse(content), tree, path, kind)


def render(record: Record, tree: Tree, path: str, previous: str = "") -> str:
    """The file for `record`. Only what differs from the `previous` content is touched."""
    document = Document.parse(previous)
    changes: dict[str, Value] = {}
    before = _record(document, tree, path, record.kind) if previous else _BLANK
    for key in _KEYS:
        # A file that gains an id must also state what had only been implied.
        unstated = "id" not in document.fields and key not in document.fields
        if unstated or getattr(record, key) != getattr(before, key):
            changes[key] = getattr(record, key)
    if tree.project:
        changes.pop("project", None)  # the location says it, in every clone
    if "visibility" in changes or document.fields.get("visibility", tree.visibility) != tree.visibility:
        changes["visibility"] = tree.visibility
    return document.render(changes, record.text)


def _record(document: Document, tree: Tree, path: str, kind: Kind) -> Record:
    values: dict[str, Any] = {}
    for key in _KEYS:
        if raw := document.fields.get(key):
            try:
                values[key] = read_field(key, raw)
            except (ValueError, HoldtrueError) as error:
                if key in ("when", "evidence"):  # a note may use these keys for something else, and still opens
                    continue
                cause = error.cause if isinstance(error, HoldtrueError) else f"`{key}`: {error}."
                remedy = "Write it as YYYY-MM-DD." if key in _DATES else "Correct or remove it."
                raise UnreadableError(cause, remedy, document.line_of(key)) from None
    if kind == "memory" and (size := len(document.body.encode())) > limits.TEXT_BYTES:
        raise UnreadableError(
            f"Its text is {size:,} bytes; the limit is {limits.TEXT_BYTES:,}.",
            "Split it, or move it to raw/.",
        )
    if "id" not in values:
        values["id"] = implied_id(tree, path)
        heading = _HEADING.match(document.body)
        values.setdefault("title", heading[1].strip() if heading else PurePosixPath(path).stem)
    if "status" not in values and ("superseded_by" in values or "archived_at" in values):
        values["status"] = "archived"
    return _placed(Record(kind=kind, text=document.body, **values), tree)


def _placed(record: Record, tree: Tree) -> Record:
    """Settle the type and scope, and let the location overrule what the file claims about it."""
    type, implied = TYPE_ALIASES.get(record.type, (record.type, ""))
    if record.kind == "memory" and type not in TYPES:
        type = "note" if type else guess_type(record.text)
    everywhere = (record.scope or implied) in ("user", "global") and tree.visibility != "project"
    project = "" if everywhere else tree.project or record.project
    scope = "project" if project else "user"
    return replace(record, type=type, scope=scope, project=project, visibility=tree.visibility)


def read_field(key: str, raw: Any) -> Value:
    default = getattr(_BLANK, key)
    if isinstance(default, tuple):
        return _read_list(key, raw)
    if isinstance(raw, list) and all(isinstance(item, str) for item in raw):
        raw = ", ".join(raw)
    if not isinstance(raw, str):
        raise ValueError("it should be text; put it in quotes")
    if isinstance(default, bool):
        return raw.lower() in ("true", "yes", "on")
    if isinstance(default, int):
        return int(raw) if raw.isdecimal() and len(raw) < 16 else 0
    return _read_text(key, raw)


def _read_text(key: str, raw: str) -> str:
    if key in _DATES:
        return dates.parse(raw)
    if key == "title":
        return limits.check_title(one_line(raw))
    if key == "id" and not _ID.fullmatch(raw):
        raise ValueError(f"{shown(raw)} should be up to 64 letters, digits and hyphens")
    if key == "status":
        if raw.strip().lower() not in _STATUSES:
            raise ValueError(f"{shown(raw)} is neither active nor archived")
        return _STATUSES[raw.strip().lower()]
    return raw.strip().lower() if key in ("type", "scope") else limits.check_text(key, raw)


def _read_list(key: str, raw: Any) -> tuple[str, ...]:
    if isinstance(raw, str) and key == "when":
        raw = list(cue_list(raw))
    elif isinstance(raw, str) and key not in ("enforce", "anchors"):  # a command may have a comma in it
        raw = raw.split(",")
    items = []
    for item in raw if isinstance(raw, list) else [raw]:
        while isinstance(item, list) and len(item) == 1:  # an unquoted [[wikilink]]
            item = item[0]
        if isinstance(item, dict) and len(item) == 1:  # an unquoted `deny command: ...`
            item = "{}: {}".format(*next(iter(item.items())))
        if not isinstance(item, str):
            raise ValueError("it should be a list of text")
        items.append(item.strip().removeprefix("#") if key == "tags" else item)
    return limits.check_list(key, as_list(items))


@lru_cache(maxsize=4)  # a write reads its file to check it, and again to index it
def version(tree: Tree, path: str, content: str) -> Version:
    # Line ends are left out of the digest, since git may convert them on checkout.
    return Version(parse(content, tree, path, kind_at(path)), digest(files.unix_lines(content)), content)
