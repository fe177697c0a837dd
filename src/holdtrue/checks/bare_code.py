"""A file of any language with all taken out that a formatter may change, so that lines can be found again."""

import re
from collections.abc import Iterator
from functools import lru_cache

from holdtrue.checks.checkout import path_roles
from holdtrue.checks.definitions.without_parser import without_comments
from holdtrue.model.text import digest

CODE, TEXT = "code", "text"  # without comments, and with them

_LAYOUT = re.compile(r"""[\s"'()\\]""")
_BREAK = re.compile(r"[,;]|(?<=[{\[(])|(?=[}\]])")  # where a formatter may join or wrap a line
# Formatters add and drop parentheses, but not those that set the order of operations. Those become ⟨ and ⟩.
_GROUP_OPENS = re.compile(r"([*/%!-]|&&|\band|\bnot)(\s*)\(")
_GROUP_CLOSES = re.compile(r"\)(?=\s*(?:[*/%]|&&|and\b))")
_TRIPLE_QUOTED = re.compile(r'''(\A\s*|[^\s(\[{,=+\\][ \t]*\n\s*(?=[r"']))?r?("""|\'\'\')(?s:.*?)\2''')
_BLOCK_END = "\n"
_INDENTED = (".py", ".pyi", ".yml", ".yaml")


class BareCode:
    """A pin, such as `code:2ef68153/212`, is the digest and the length of a stretch of it."""

    def __init__(self, path: str, data: bytes, reading: str) -> None:
        self._reading = reading
        self._starts: dict[int, int] = {}  # the line of each offset at which a stretch may start, or end
        self._ends: dict[int, int] = {}
        self.lines: list[str] = []
        at = 0
        for number, (closed, line) in enumerate(_lines(path, data, reading), 1):
            kept, at = _BLOCK_END * closed, at + closed
            for piece in _BREAK.split(line):
                if bare := _LAYOUT.sub("", piece):
                    self._starts[at] = number
                    kept, at = kept + bare, at + len(bare)
                    if not piece.endswith("("):
                        self._ends[at] = number
            self._ends.setdefault(at, number)
            self.lines.append(kept)
        self.text = "".join(self.lines)

    def pin(self, first: int, last: int) -> str:
        """Empty if nothing is left of those lines."""
        stretch = "".join(self.lines[first - 1 : last]).lstrip(_BLOCK_END)
        return stretch and f"{self._reading}:{digest(stretch)[:8]}/{len(stretch)}"

    def find(self, pin: str) -> list[tuple[int, int]]:
        """The first and the last line of each place that has what was pinned."""
        wanted, _, size = pin.partition(":")[2].partition("/")
        spans = ((start, start + int(size)) for start in self._starts)
        return [
            (self._starts[start], self._ends[end])
            for start, end in spans
            if end in self._ends and digest(self.text[start:end]).startswith(wanted)
        ]


@lru_cache(maxsize=16)
def bare_code(path: str, data: bytes, reading: str = CODE) -> BareCode:
    return BareCode(path, data, reading)


def _lines(path: str, data: bytes, reading: str) -> Iterator[tuple[int, str]]:
    """Each line, and in a language of indented blocks, how many end before it."""
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if reading == TEXT or path_roles.is_prose(path):
        yield from ((0, line.lstrip(" \t#/*>-")) for line in text.split("\n"))
        return
    text = without_comments(path, _TRIPLE_QUOTED.sub(_without_docstring, text) if ".py" in path[-4:] else text)
    blocks: list[int] = []
    opens = False
    for line in _GROUP_CLOSES.sub("⟩", _GROUP_OPENS.sub(r"\1\2⟨", text)).split("\n"):
        closed = 0
        if path.endswith(_INDENTED) and (words := line.strip()):
            indent = len(line) - len(line.lstrip())
            while blocks and indent < blocks[-1]:
                blocks.pop()
                closed += 1
            blocks += [indent] * (opens and not words.startswith("- "))  # YAML's lists need not be indented
            opens = words.endswith(":")
        yield closed, line


def _without_docstring(match: re.Match[str]) -> str:
    opening = match[1]
    return match[0] if opening is None else opening + "\n" * match[0].count("\n", len(opening))
