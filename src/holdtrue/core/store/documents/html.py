"""HTML, by heading: the text that a reader would see, without menus and scripts.

The standard library parses. With lxml or selectolax, all that is here would remain: it decides what a reader sees.
"""

import re
from html.parser import HTMLParser

from holdtrue.core.store.documents import Outline, plain
from holdtrue.model.errors import UnreadableError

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


def read(data: bytes) -> Outline:
    parser = _Parser()
    try:
        parser.feed(plain.decode(data))
        parser.close()
    except (AssertionError, ValueError) as error:
        raise UnreadableError(f"It is not valid HTML: {str(error)[:100]}.", "Save the page again.") from None
    parser.outline.text(parser.take())
    return parser.outline


class _Parser(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.outline = Outline()
        self._text: list[str] = []
        self._hiding = ""  # the tag of the element whose content is unseen
        self._depth = 0
        self._preformatted = False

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
