"""Plain text. A line that is underlined is a heading."""

import re

from holdtrue.model.errors import UnreadableError
from holdtrue.store import files
from holdtrue.store.documents import Outline

_UNDERLINED = re.compile(r"^(\S.{0,120})\n(={3,}|-{3,})[ \t]*$", re.M)


def decode(data: bytes) -> str:
    try:
        if "\0" not in (text := files.decode(data)):
            return files.unix_lines(text)
    except UnreadableError:
        pass
    raise UnreadableError("It is not Markdown, text, HTML or PDF.", "Save it as one of those, with text in UTF-8.")


def read(data: bytes) -> Outline:
    outline = Outline()
    opening, *rest = _UNDERLINED.split(decode(data))
    outline.text(opening)
    for heading, underline, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        outline.heading(1 if underline[0] == "=" else 2, heading)
        outline.text(text)
    return outline
