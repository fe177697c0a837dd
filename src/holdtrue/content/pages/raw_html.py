"""HTML written inside Markdown, turned into ordinary tokens. No attribute of it reaches a page as written."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from html.parser import HTMLParser

from markdown_it import MarkdownIt
from markdown_it.token import Token

# fmt: off
KEPT = frozenset({
    "b", "i", "em", "strong", "s", "del", "ins", "u", "sub", "sup", "small", "mark", "kbd", "code", "pre", "br", "hr",
    "p", "blockquote", "ul", "ol", "li", "dl", "dt", "dd", "details", "summary", "h2", "h3", "h4", "h5", "h6",
    "table", "thead", "tbody", "tfoot", "tr", "th", "td", "caption", "figure", "figcaption",
})
# These only lay out or colour what they hold.
_UNWRAPPED = frozenset({"div", "span", "center", "font", "section", "picture", "source", "abbr", "colgroup", "col"})
# fmt: on
_CODE = r"(?<!`)(`++)(?:(?!\n[ \t]*\n).){1,2000}?(?<!`)\1(?!`)"
_CODE_OR_COMMENT = re.compile(rf"{_CODE}|(?P<comment><!--.*?(?:-->|\Z))", re.S)


def without_comments(text: str) -> str:
    """The text without its HTML comments. One that is shown as code stays."""
    if "<!--" not in text:
        return text
    lines = re.split(r"\r\n|\r|\n", text)
    text = "\n".join(lines)
    for token in _block_parser().parse(text):
        if token.map and token.type in ("fence", "code_block"):
            lines[token.map[0] : token.map[1]] = [" " * len(line) for line in lines[token.map[0] : token.map[1]]]
    kept, start = [], 0
    for match in _CODE_OR_COMMENT.finditer("\n".join(lines)):
        if match["comment"] and match[0].endswith("-->"):
            kept.append(text[start : match.start()])
            start = match.end()
    return "".join((*kept, text[start:]))


def as_tokens(tokens: Iterable[Token]) -> Iterator[Token]:
    """A tag that we don't know stays as text: it is often a placeholder, such as `<environment>`."""
    for token in tokens:
        if token.type != "html_inline":
            yield token
            continue
        tag = _Tag(token.content)
        if tag.name == "a":
            attributes = {key: tag.values.get(key) or "" for key in ("href", "id", "name")}
            yield Token("link_close", "a", -1) if tag.closes else Token("link_open", "a", 1, attrs={**attributes})
        elif tag.name == "img":
            label = Token("text", "", 0, content=tag.values.get("alt") or "image")
            yield Token("image", "img", 0, attrs={"src": tag.values.get("src") or ""}, children=[label])
        elif tag.name in KEPT or tag.name == "h1":
            yield Token("tag", tag.name.replace("h1", "h2"), -1 if tag.closes else 1)
        elif tag.name not in _UNWRAPPED:
            yield Token("text", "", 0, content=token.content)


class _Tag(HTMLParser):
    def __init__(self, source: str) -> None:
        super().__init__()
        self.name, self.closes = "", source.startswith("</")
        self.values: dict[str, str | None] = {}
        if not source.startswith(("<!", "<?")):
            self.feed(source)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.name, self.values = tag, dict(attrs)

    def handle_endtag(self, tag: str) -> None:
        self.name = tag


@cache
def _block_parser() -> MarkdownIt:
    return MarkdownIt("commonmark").disable(["inline", "text_join"])
