"""Exporting everything that is trusted, in the form that `import` reads back."""

import base64
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from holdtrue.core.index import private_parts
from holdtrue.core.index.private_parts import Withheld
from holdtrue.core.index.view import Entry, View
from holdtrue.core.session import Folder, Session, operation
from holdtrue.core.store import files, line_format, markdown
from holdtrue.core.store.edges import Edge
from holdtrue.core.store.linefile import LineFile
from holdtrue.core.store.trees import Tree
from holdtrue.model import limits
from holdtrue.model.errors import UnreadableError
from holdtrue.model.result import Result

_NOT_FOR_A_LINE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")  # they end a line, or drive a terminal
Line = dict[str, Any]


class Exported(Result):
    path: str
    records: int


@operation
def export(session: Session) -> list[str]:
    """Memories and pages with their revisions, the edge log, lines and raw files: one line of JSON for each."""
    session.require_user("export")
    view = session.refresh(whole=True).with_retired()
    return [_as_text(line) for part in (_notes, _edges, _lines, _raw_files) for line in part(session, view)]


@operation
def export_to(session: Session, path: Folder) -> Exported:
    """Write the export to a file, wholly or not at all. A new file is readable by its owner only."""
    exported, file = export(session), Path(path).expanduser().resolve()
    data = "".join(f"{line}\n" for line in exported).encode()
    file.touch(0o600)
    files.replace(file, data) if file.is_file() else file.write_bytes(data)
    return Exported(str(file), len(exported))


def _as_text(line: Line) -> str:
    text = json.dumps({key: value for key, value in line.items() if value}, ensure_ascii=False)
    return _NOT_FOR_A_LINE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _place(tree: Tree) -> Line:
    return {"visibility": tree.visibility, "team": tree.root.name if tree.visibility == "team" else ""}


def _notes(session: Session, view: View) -> Iterator[Line]:
    def in_order(entry: Entry) -> tuple[str, str, int, str]:
        return entry.record.date_captured, entry.record.thread, entry.record.position, entry.record.id

    for entry in sorted(session.catalog.all(view.of("memory", "page")), key=in_order):
        record, tree = entry.record, entry.tree
        revisions = session.journal.revisions(record.id)
        while revisions and revisions[-1].tree != tree.key:  # they are a twin's
            revisions.pop()
        was_revised = len(revisions) > 1
        if tree.shared:
            elsewhere = [{"at": r.at, "content": r.content} for r in revisions if r.tree != tree.key]
            parts = private_parts.WITHHELD.get(session.journal, record.id) or Withheld()
            if elsewhere or parts != Withheld():
                past = {**parts.to_json(), "revisions": elsewhere}
                yield {"kind": "history", "id": record.id, "visibility": "private", **past}
            record, revisions = parts.taken_from(record), [r for r in revisions if r.tree == tree.key]
        content, at = (revisions[-1].content, revisions[-1].at) if revisions else ("", record.date_captured)
        # The file itself is given only if it has more than the fields say, such as comments or unknown keys.
        plain = sorted(markdown.render(record, tree, entry.path).split("\n")) == sorted(content.split("\n"))
        fields = {**record.to_json(), "kind": record.kind if record.kind != "memory" else ""}
        fields["date"] = fields.pop("date_captured")
        yield fields | {
            "revised_at": at if at != record.date_captured or record.archived or was_revised else "",
            "path": "" if entry.path == markdown.file_name(record) else entry.path,
            "file": "" if plain else content,
            "team": _place(tree)["team"],
            "revisions": [{"at": r.at, "content": r.content} for r in revisions[:-1]],
        }


def _edges(session: Session, view: View) -> Iterator[Line]:
    def in_order(entry: Entry) -> tuple[bool, str, str]:
        return bool(entry.record.supersedes), entry.record.date_captured, entry.record.id

    for entry in sorted(session.catalog.all(view.of("edge")), key=in_order):
        yield {"kind": "edge", **Edge.of(entry.record).to_json(), **_place(entry.tree)}


def _lines(session: Session, view: View) -> Iterator[Line]:
    trusted: dict[tuple[Tree, str, str], set[str]] = {}
    for entry in session.catalog.all(view.of("line")):
        trusted.setdefault((entry.tree, entry.path, entry.record.project), set()).add(entry.record.id)
    for (tree, path, project), handles in trusted.items():
        sidecar = (
            line_format.paths_in(tree)[1] if tree.shared else path.removesuffix(line_format.FILE) + line_format.SIDECAR
        )
        file = LineFile(session.plan(), tree, path, sidecar)
        facts = {
            line_format.handle_of(text): text.strip() for text in file.lines if line_format.handle_of(text) in handles
        }
        retired = {h: n.get("text") or h for h, n in file.notes.items() if n.get("state", "active") != "active"}
        for handle, text in {**retired, **facts}.items():
            note = {**file.notes.get(handle, {}), **({"state": "active"} if handle in facts else {})}
            yield {"kind": "line", "text": text, "note": note, "project": project, "visibility": tree.visibility}


def _raw_files(session: Session, view: View) -> Iterator[Line]:
    sources = session.catalog.needing_attention(view.of("source").with_quarantined())
    held = {entry.file for entry in sources if entry.trust != "trusted"}
    for tree in view.trees.values():
        raw = tree.root / "raw"
        found = [] if raw.is_symlink() else [raw / folder / name for folder, _, names in os.walk(raw) for name in names]
        for file in sorted(set(found) - held):
            path = file.relative_to(raw).as_posix()
            with suppress(UnreadableError):  # a link, or too large: `validate` names it
                if "/." not in f"/{path}":
                    data = base64.b64encode(files.read_bounded(file, limits.RAW_FILE_BYTES)).decode()
                    yield {"kind": "raw", "path": path, "base64": data, "project": tree.project, **_place(tree)}
