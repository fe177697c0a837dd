"""Plain text. A line that is underlined is a heading."""

import re
from contextlib import suppress

from holdtrue.core.store import files
from holdtrue.core.store.documents import Outline
from holdtrue.model.errors import UnreadableError

_UNDERLINED = re.compile(r"^(\S.{0,120})\n(={3,}|-{3,})[ \t]*$", re.M)


def decode(data: bytes) -> str:
    with suppress(UnreadableError):
        if "\0" not in (text := files.decode(data)):
            return files.unix_lines(text)
    raise UnreadableError("It is not a PDF, or Markdown, text or HTML in UTF-8.", "Save it as one of those.")


def read(data: bytes) -> Outline:
    outline = Outline()
    opening, *rest = _UNDERLINED.split(decode(data))
    outline.text(opening)
    for heading, underline, text in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        outline.heading(1 if underline[0] == "=" else 2, heading)
        outline.text(text)
    return outline
