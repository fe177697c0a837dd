"""The template environment. Everything that a template prints is escaped unless it is `Markup`."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from holdtrue.content.pages import diffs, markdown, raw_html
from holdtrue.model.records import Record
from holdtrue.model.text import counted, inert, shorten

STATIC = Path(__file__).parent / "static"
_EXCERPT = 220
_SEARCHED_FOR_COMMENTS = 4_000  # characters
_MARKUP = re.compile(r"[\[`*#>|\\~\n]")  # text without any of these needs no parsing to be read


@cache
def environment(*folders: Path) -> Environment:
    """The shared templates, and those in `folders`."""
    templates = Environment(
        loader=FileSystemLoader([*folders, Path(__file__).parent / "templates"]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters.update(
        diff_rows=diffs.rows,
        excerpt=excerpt,
        inert=inert,
        number="{:,}".format,
        counted=counted,
        segment=segment,
        shorten=shorten,
    )
    templates.tests["opening_of"] = is_opening
    return templates


def excerpt(text: str) -> str:
    opening = raw_html.without_comments(text[:_SEARCHED_FOR_COMMENTS])[: _EXCERPT * 2]
    return shorten(markdown.plain(opening) if _MARKUP.search(opening) else opening, _EXCERPT)


def is_opening(title: str, text: str) -> bool:
    """Whether this is the title that the text would get if it had none."""
    return title == Record(id="", text=text).name and not text.startswith("#")


def segment(text: str) -> str:
    """Text as one part of a URL's path."""
    return quote(text, safe="")
