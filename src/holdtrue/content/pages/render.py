"""The template environment and its filters. Everything that a template prints is escaped unless it is `Markup`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cache
from itertools import groupby, pairwise
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from holdtrue.content.pages import inert_html
from holdtrue.model.records import Record
from holdtrue.model.text import counted, inert, shorten

STATIC = Path(__file__).parent / "static"
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_KINDS = {"+": "added", "-": "removed"}
_WORDS_COMPARED = 400  # comparing is quadratic, so longer lines are marked as a whole
_EXCERPT = 220
_SEARCHED_FOR_COMMENTS = 4_000  # characters
_MARKUP = re.compile(r"[\[`*#>|\\~\n]")  # text without any of these needs no parsing to be read


@dataclass(slots=True)
class DiffRow:
    kind: str  # added, removed, same or gap
    old: int | None
    new: int | None
    parts: list[tuple[str, bool]]  # text, and whether it is what changed in the line


def diff_rows(diff: str) -> list[DiffRow]:
    """A unified diff as rows to show: numbered, with the changed words marked."""
    found = list(_numbered(diff))
    runs = [list(run) for _, run in groupby(found, lambda row: row.kind)]
    for before, after in pairwise(runs):
        if (before[0].kind, after[0].kind) == ("removed", "added"):
            for removed, added in zip(before, after, strict=False):
                _mark_words(removed, added)
    return found


def _numbered(diff: str) -> Iterator[DiffRow]:
    old = new = 1
    for index, line in enumerate(diff.split("\n") if diff else ()):
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1]), int(hunk[2])
            if index:
                yield DiffRow("gap", None, None, [])
            continue
        kind = _KINDS.get(line[:1], "same")
        yield DiffRow(kind, None if kind == "added" else old, None if kind == "removed" else new, [(line[1:], False)])
        old, new = old + (kind != "added"), new + (kind != "removed")


def _mark_words(removed: DiffRow, added: DiffRow) -> None:
    before, after = (re.findall(r"\w+|\W", row.parts[0][0]) for row in (removed, added))
    if max(len(before), len(after)) > _WORDS_COMPARED:
        return
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    if matcher.ratio() >= 0.5:  # in lines that share less, marks are only noise
        steps = matcher.get_opcodes()
        removed.parts = [("".join(before[i:j]), step != "equal") for step, i, j, _, _ in steps if i < j]
        added.parts = [("".join(after[i:j]), step != "equal") for step, _, _, i, j in steps if i < j]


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
        diff_rows=diff_rows,
        excerpt=_excerpt,
        inert=inert,
        number="{:,}".format,
        counted=counted,
        segment=segment,
        shorten=shorten,
    )
    templates.tests["opening_of"] = _is_opening
    return templates


def _excerpt(text: str) -> str:
    opening = inert_html.without_comments(text[:_SEARCHED_FOR_COMMENTS])[: _EXCERPT * 2]
    return shorten(inert_html.plain(opening) if _MARKUP.search(opening) else opening, _EXCERPT)


def _is_opening(title: str, text: str) -> bool:
    """Whether this is the title that the text would get if it had none."""
    return title == Record(id="", text=text).name and not text.startswith("#")


def segment(text: str) -> str:
    """Text as one part of a URL's path."""
    return quote(text, safe="")
