"""A PDF's text layer, by page, under the bookmark that the page belongs to."""

import io
import logging
import re
import unicodedata
from contextlib import suppress
from typing import Any

from pypdf import PdfReader

from holdtrue.core.store.documents import Outline
from holdtrue.model.errors import UnreadableError

logging.getLogger("pypdf").addHandler(logging.NullHandler())  # or its remarks on each flaw reach the terminal


def read(data: bytes) -> Outline:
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
    outline, bookmarks, bookmark = Outline(), _bookmarks(reader), ""
    with suppress(Exception):
        outline.title = _clean(reader.metadata.title or "") if reader.metadata else ""
    for number, text in enumerate(pages):
        starting = bookmarks.get(number, [])
        # Where several start on a page, its number alone is the honest location.
        named = bookmark if not starting else starting[0] if len(starting) == 1 else ""
        outline.heading(2, f"page {number + 1}, {named}".removesuffix(", "))
        outline.text(_clean(text))
        bookmark = starting[-1] if starting else bookmark
    return outline


def _bookmarks(reader: PdfReader) -> dict[int, list[str]]:
    """The titles of the top-level bookmarks, by the page that they start on."""
    found: dict[Any, list[str]] = {}
    with suppress(Exception):  # they only improve the headings
        for item in reader.outline:
            if not isinstance(item, list):
                found.setdefault(reader.get_destination_page_number(item), []).append(_clean(item.title or ""))
    return found


def _clean(text: str) -> str:
    """Text with its ligatures spelt out, and words that a line break split made whole."""
    text = re.sub("[\ufb00-\ufb06]", lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return re.sub(r"(?<=[a-z]{2})-\n(?=[a-z]{2})|[\0\xad\ud800-\udfff]", "", text)
