"""Evidence: the lines of a file that make a memory true."""

import re
from typing import NamedTuple, Self

from holdtrue.model.errors import HoldtrueError, shown
from holdtrue.model.patterns import pattern

_FORM = pattern(
    r"(?P<path>[^\n\0]+?)(?:(?:: ?L?|#L)(?P<first>\d{1,9})(?: ?(?:[-–:]|\.\.) ?L?(?P<last>\d{1,9}))?)?"
    r"(?: @(?P<repository>[0-9a-f]{7,64}) (?P<pin>(?:code|text):[0-9a-f]{8}/\d{1,9}))?"
)
_EXAMPLE = "Cite a file of this checkout and its lines, such as src/net.py:14-30."


class Citation(NamedTuple):
    """Written `src/net.py:14-30`. Saving adds the repository's root commit and a pin, by which the lines are known."""

    path: str
    first: int = 0  # 0 for the whole file
    last: int = 0
    repository: str = ""
    pin: str = ""

    @classmethod
    def parse(cls, written: str) -> Self | None:
        if not (match := _FORM.fullmatch(written.strip().strip("`"))):
            return None
        first, last = sorted((int(match["first"] or 0), int(match["last"] or match["first"] or 0)))
        path = match["path"].replace("\\", "/").removeprefix("./")
        return cls(path, first or min(last, 1), last, match["repository"] or "", match["pin"] or "")

    @property
    def place(self) -> str:
        lines = f":{self.first}" + (f"-{self.last}" if self.last > self.first else "")
        return self.path + (lines if self.first else "")

    def __str__(self) -> str:
        return self.place + (self.pin and f" @{self.repository} {self.pin}")


def cited(evidence: tuple[str, ...]) -> list[Citation]:
    return [citation for citation in map(Citation.parse, evidence) if citation]


def places(evidence: tuple[str, ...]) -> tuple[str, ...]:
    """The citations as a person writes them."""
    return tuple(citation.place for citation in cited(evidence))


def checked(given: tuple[str, ...]) -> tuple[str, ...]:
    """Citations in their usual form. In `a.py:3-5, 20`, the bare lines are of the file before them."""
    citations: list[Citation] = []
    for written in given:
        is_bare = citations and re.fullmatch(r"[\d\s–-]+", written)
        if not (citation := Citation.parse(f"{citations[-1].path}:{written}" if is_bare else written)):
            raise not_a_citation(written)
        citations.append(citation)
    return tuple(map(str, citations))


def not_a_citation(written: str) -> HoldtrueError:
    return HoldtrueError("bad_evidence", f"{shown(written, 200)} is no place in this checkout.", _EXAMPLE)
