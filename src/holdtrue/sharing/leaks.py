"""What must not reach a team: private records and secrets. Writes are gated already; this catches hand edits."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from holdtrue.core.session import Session
from holdtrue.core.store import files, raw_gate
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.kinds import notes, reader_for
from holdtrue.core.store.secrets import Redactor
from holdtrue.core.store.trees import Tree
from holdtrue.model.errors import UnreadableError
from holdtrue.model.result import Problem

_MOVE = "Take it out of the team's folder, or share it with `holdtrue set-visibility ID team`."


def findings(session: Session, tree: Tree, outgoing: Mapping[str, bytes | None]) -> list[Problem]:
    """Why these files can't be shared yet."""
    return [
        Problem(Redactor()(str(tree.root / path)), *fault)
        for path, data in outgoing.items()
        if data is not None
        for fault in (*_secrets(path, data), *_private(session, tree, path, data))
    ]


def _secrets(path: str, data: bytes) -> Iterator[tuple[int, str, str]]:
    if (content := raw_gate.plain_text(data)) is None:
        content = data.decode(errors="replace")
        with suppress(UnreadableError):
            content = f"{raw_gate.extracted_text(path, data)}\n{content}"
    redactor = Redactor()
    pairs = zip(content.split("\n"), redactor(content).split("\n"), strict=False)
    line = next((number for number, (was, now) in enumerate(pairs, 1) if was != now), 1)
    redactor(path)
    if redactor.kinds:
        yield line, f"It holds a secret: {', '.join(redactor.kinds)}.", "Remove it, and rotate it."


def _private(session: Session, tree: Tree, path: str, data: bytes) -> Iterator[tuple[int, str, str]]:
    if reader_for(path) not in notes.READERS or not data.strip():
        return
    try:
        content = files.decode(data)
        record, document = notes.version(tree, path, content).record, Document.parse(content)
    except UnreadableError as error:  # so nobody can say whether it is private
        yield error.line, error.cause, error.remedy
        return
    home = session.view().notes().only_in(session.home_tree)
    if str(document.fields.get("visibility", "")).strip().lower() == "private":
        yield document.line_of("visibility"), "It is marked private.", "Take it out of the team's folder, or unmark it."
    elif session.catalog.get(home, record.id):
        yield document.line_of("id"), f"It is a copy of the private record {record.id}.", _MOVE
