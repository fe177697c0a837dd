"""Reading a document into sections: one module for each format, loaded when a file needs it."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module

from holdtrue.model.errors import UnreadableError
from holdtrue.model.result import frozen
from holdtrue.model.text import one_line, shorten

_MODULES = {
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".pdf": "pdf",
}
# What comes along with a saved web page. It is kept, and is no fault, but has nothing to search.
_ASSETS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico", ".css", ".js", ".woff", ".woff2")
_SECTION_CHARS = 2_400  # a longer section is searched in parts, so that a hit points somewhere
_HEADING_CHARS = 200


@frozen
class Section:
    heading: str  # where it is in the document
    text: str


@dataclass(slots=True)
class Outline:
    """A document, built from its headings and text in reading order."""

    title: str = ""
    sections: list[Section] = field(default_factory=list)
    _trail: dict[int, str] = field(default_factory=dict)

    def heading(self, level: int, words: str) -> None:
        words = shorten(one_line(words), _HEADING_CHARS)
        self._trail = {**{above: text for above, text in self._trail.items() if above < level}, level: words}
        if level == 1 and not self.title:
            self.title = words

    def text(self, text: str) -> None:
        trail = [words for words in self._trail.values() if words]
        heading = " > ".join(trail[1:] if len(trail) > 1 and trail[0] == self.title else trail)
        self.sections += [Section(heading, part) for part in _parts(text.strip())]

    def finish(self) -> "Outline":
        if not self.sections and (self._trail or self.title):  # nothing but headings
            self.text(" ".join(self._trail.values()) or self.title)
        return self


def read(path: str, data: bytes) -> Outline:
    """Raises UnreadableError."""
    suffix = posixpath.splitext(path)[1].lower()
    if suffix in _ASSETS or not data.strip():
        return Outline()
    module = "pdf" if data.startswith(b"%PDF-") else _MODULES.get(suffix, "plain")
    outline: Outline = import_module(f"{__name__}.{module}").read(data)
    if not outline.finish().sections:
        raise UnreadableError("It has no text.", "Save it again with its text, or remove it.")
    return outline


def _parts(text: str) -> Iterator[str]:
    """Pieces that end where a paragraph, else a sentence, a line or a word does."""
    start = 0
    while start < len(text):
        end = start + _SECTION_CHARS
        if end < len(text):
            breaks = (text.rfind(mark, start + _SECTION_CHARS // 3, end) for mark in ("\n\n", ".\n", ". ", "\n", " "))
            end = next((found + 1 for found in breaks if found >= 0), end)
        if part := text[start:end].strip():
            yield part
        start = end
