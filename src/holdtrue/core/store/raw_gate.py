"""The secret gate for a document in raw/, whose text may lie where a search of its bytes can't see it."""

import posixpath

from holdtrue.core.store import documents, files
from holdtrue.model.errors import UnreadableError


def plain_text(data: bytes) -> str | None:
    """The text of a file that is nothing but text."""
    try:
        text = files.decode(data)
    except UnreadableError:
        return None
    return None if "\0" in text or data.startswith(b"%PDF") else text


def extracted_text(path: str, data: bytes) -> str:
    """What a document such as a PDF says, as Markdown; "" for an image. Raises UnreadableError."""
    outline = documents.read(path, data)
    title = [f"# {outline.title or posixpath.basename(path)}"] if outline.sections else []
    return "\n\n".join([*title, *(f"## {section.heading}\n\n{section.text}" for section in outline.sections)])
