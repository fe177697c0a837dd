"""Reading a document in raw/ into sections: Markdown, HTML and plain text by heading, and a PDF by page."""

import io
import logging
import posixpath
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import pairwise

from holdtrue.core.store import files
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.wikilinks import block_parser
from holdtrue.model.errors import UnreadableError
from holdtrue.model.result import Frozen
from holdtrue.model.text import one_line, shorten

# What comes along with a saved web page. It is kept, and is no fault, but has nothing to search.
_ASSETS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".svg", ".ico", ".css", ".js", ".woff", ".woff2")
_SECTION_CHARS = 2_400  # a longer section is searched in parts, so that a hit points somewhere
_HEADING_CHARS = 200
_UNDERLINED = re.compile(r"^(\S.{0,120})\n(={3,}|-{3,})[ \t]*$", re.M)

_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "iframe", "select"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_MAY_STAY_OPEN = {"p", "li", "dt", "dd", "td", "th", "tr", "option"}  # their end can't be waited for
_PARAGRAPHS = {"p", "div", "section", "article", "main", "header", "footer", "aside", "blockquote", "pre", "table"}
_SEPARATORS = {
    **dict.fromkeys((*_PARAGRAPHS, "ul", "ol", "dl", "figure", "hr"), "\n\n"),
    **dict.fromkeys(("br", "li", "tr", "dt", "dd", "caption", "figcaption", "summary"), "\n"),
    **dict.fromkeys(("td", "th"), " "),
}
_HEADINGS = {f"h{level}": level for level in range(1, 7)}

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # or its remarks on each flaw reach the terminal


class Section(Frozen):
    heading: str  # where it is in the document
    text: str


@dataclass(slots=True)
class Outline:
    """A document, built from its headings and text in reading order."""

    title: str = ""
    sections: list[Section] = field(default_factory=list)
    trail: dict[int, str] = field(default_factory=dict)

    def heading(self, level: int, words: str) -> None:
        words = shorten(one_line(words), _HEADING_CHARS)
        self.trail = {**{above: text for above, text in self.trail.items() if above < level}, level: words}
        if level == 1 and not self.title:
            self.title = words

    def text(self, text: str) -> None:
        trail = [words for words in self.trail.values() if words]
        heading = " > ".join(trail[1:] if len(trail) > 1 and trail[0] == self.title else trail)
        self.sections += [Section(heading, part) for part in _parts(text.strip())]


def read(path: str, data: bytes) -> Outline:
    """Raises UnreadableError."""
    outline, suffix = Outline(), posixpath.splitext(path)[1].lower()
    if suffix in _ASSETS or not data.strip():
        return outline
    if suffix == ".pdf" or data.startswith(b"%PDF-"):
        _read_pdf(data, outline)
    elif (text := plain_text(data)) is None:
        raise UnreadableError("It is not a PDF, or Markdown, text or HTML in UTF-8.", "Save it as one of those.")
    elif suffix in (".md", ".markdown", ".mdx"):
        _read_markdown(files.unix_lines(text), outline)
    elif suffix in (".html", ".htm", ".xhtml"):
        _VisibleText(outline).read(files.unix_lines(text))
    else:
        _read_plain(files.unix_lines(text), outline)
    if not outline.sections:  # nothing but headings
        outline.text(" ".join(outline.trail.values()) or outline.title)
    if not outline.sections:
        raise UnreadableError("It has no text.", "Save it again with its text, or remove it.")
    return outline


def plain_text(data: bytes) -> str | None:
    """The text of a file that is nothing but text."""
    try:
        text = files.decode(data)
    except UnreadableError:
        return None
    return None if "\0" in text or data.startswith(b"%PDF") else text


def extracted_text(path: str, data: bytes) -> str:
    """What a document such as a PDF says, as Markdown, for the secret gate; "" for an image. Raises UnreadableError."""
    outline = read(path, data)
    title = [f"# {outline.title or posixpath.basename(path)}"] if outline.sections else []
    return "\n\n".join([*title, *(f"## {section.heading}\n\n{section.text}" for section in outline.sections)])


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


def _read_plain(text: str, outline: Outline) -> None:
    """A line that is underlined is a heading."""
    opening, *rest = _UNDERLINED.split(text)
    outline.text(opening)
    for heading, underline, body in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        outline.heading(1 if underline[0] == "=" else 2, heading)
        outline.text(body)


def _read_markdown(text: str, outline: Outline) -> None:
    with suppress(UnreadableError):  # a source is searched as it is, whatever its front matter
        document = Document.parse(text)
        text, title = document.body, document.fields.get("title")
        outline.title = title if isinstance(title, str) else ""
    lines, start = text.split("\n"), 0
    for token, words in pairwise(block_parser().parse(text)):
        if token.type == "heading_open" and token.level == 0 and token.map:
            outline.text("\n".join(lines[start : token.map[0]]))
            outline.heading(int(token.tag[1]), words.content)
            start = token.map[1]
    outline.text("\n".join(lines[start:]))


def _read_pdf(data: bytes, outline: Outline) -> None:
    """Its text layer, each page under the top-level bookmark that it belongs to."""
    from pypdf import PdfReader  # slow to import, and few stores have a PDF

    try:
        reader = PdfReader(io.BytesIO(data))
        locked = reader.is_encrypted and not reader.decrypt("")
        pages = [] if locked else [page.extract_text() for page in reader.pages]
    except Exception as error:  # a damaged file can raise anything
        raise UnreadableError(f"It is not a PDF that can be read: {str(error)[:100]}.", "Export it again.") from error
    if locked:
        raise UnreadableError("It is a PDF with a password.", "Save a copy without one.")
    if not any(text.strip() for text in pages):
        raise UnreadableError("It is a PDF with no text layer, such as a scan.", "Run OCR on it first.")
    bookmarks, bookmark = dict[int | None, list[str]](), ""
    with suppress(Exception):  # these only improve the headings
        outline.title = _clean(reader.metadata.title or "") if reader.metadata else ""
        for item in (item for item in reader.outline if not isinstance(item, list)):
            bookmarks.setdefault(reader.get_destination_page_number(item), []).append(_clean(item.title or ""))
    for number, text in enumerate(pages):
        starting = bookmarks.get(number, [])
        # Where several start on a page, its number alone is the honest location.
        named = bookmark if not starting else starting[0] if len(starting) == 1 else ""
        outline.heading(2, f"page {number + 1}, {named}".removesuffix(", "))
        outline.text(_clean(text))
        bookmark = starting[-1] if starting else bookmark


def _clean(text: str) -> str:
    """Text with its ligatures spelt out, and words that a line break split made whole."""
    text = re.sub("[\ufb00-\ufb06]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return re.sub(r"(?<=[a-z]{2})-\n(?=[a-z]{2})|[\0\xad\ud800-\udfff]", "", text)


class _VisibleText(HTMLParser):
    """What a reader of a page would see, without its menus and scripts."""

    def __init__(self, outline: Outline) -> None:
        super().__init__()
        self.outline = outline
        self._text: list[str] = []
        self._hiding = ""  # the tag of the element whose content is unseen
        self._depth = 0
        self._preformatted = False

    def read(self, page: str) -> None:
        try:
            self.feed(page)
            self.close()
        except (AssertionError, ValueError) as error:
            raise UnreadableError(f"It is not valid HTML: {str(error)[:100]}.", "Save the page again.") from None
        self.outline.text(self.take())

    def take(self) -> str:
        text, self._text = "".join(self._text), []
        return re.sub(r"\n{3,}", "\n\n", "\n".join(line.rstrip() for line in text.split("\n")))

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if self._hiding:
            self._depth += tag == self._hiding
        elif _is_unseen(tag, dict(attrs)):
            self._hiding, self._depth = tag, 1
        elif tag in _HEADINGS or tag == "title":
            self.outline.text(self.take())
        else:
            self._preformatted |= tag == "pre"
            self._text.append(_SEPARATORS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if self._hiding:
            self._depth -= tag == self._hiding
            self._hiding = self._hiding if self._depth else ""
        elif tag in _HEADINGS:
            self.outline.heading(_HEADINGS[tag], self.take().strip("¶#§ \n"))
        elif tag == "title":
            self.outline.title = " ".join(self.take().split())
        elif tag in _PARAGRAPHS:
            self._preformatted &= tag != "pre"
            self._text.append("\n\n")

    def handle_data(self, data: str) -> None:
        if self._hiding:
            return
        if not self._preformatted:
            starts_a_line = not self._text or self._text[-1].endswith("\n")
            data = re.sub(r"\s+", " ", data.lstrip() if starts_a_line else data)
        if data:
            self._text.append(data)


def _is_unseen(tag: str, attributes: dict[str, str | None]) -> bool:
    if tag in _VOID or tag in _MAY_STAY_OPEN or tag in ("html", "body"):
        return False
    is_hidden = "hidden" in attributes or re.search(r"display:\s*none", attributes.get("style") or "")
    return tag in _UNSEEN or bool(is_hidden) or attributes.get("role") == "navigation"
