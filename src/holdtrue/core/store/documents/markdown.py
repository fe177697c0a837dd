"""Markdown, by heading."""

from contextlib import suppress
from itertools import pairwise

from holdtrue.core.store.documents import Outline, plain
from holdtrue.core.store.frontmatter import Document
from holdtrue.core.store.wikilinks import block_parser
from holdtrue.model.errors import UnreadableError


def read(data: bytes) -> Outline:
    text, outline = plain.decode(data), Outline()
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
    return outline
