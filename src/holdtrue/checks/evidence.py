"""Cited lines: pinning them when a memory is saved, and finding them again after moves, renames and reformatting."""

import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import lru_cache, partial
from itertools import chain, islice
from typing import NamedTuple

from holdtrue.checks.anchors import is_of
from holdtrue.checks.checkout.history import Former
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.marks import HELD, HIDDEN, SILENT, CheckResult, Reference
from holdtrue.checks.paths import is_incidental, is_prose, within
from holdtrue.checks.source_files import without_comments, without_types
from holdtrue.model.citations import Citation, not_a_citation
from holdtrue.model.text import as_list, digest

_WIDER = 6  # lines that may be added to a citation, to tell it from its like elsewhere in the file
_OTHER_FILES = 500  # that are searched for lines that have left theirs
_DISTINCTIVE = 30  # characters; fewer may turn up in another file by chance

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
    """A file of any language with all taken out that a formatter may change, so that lines can be found again.

    A pin, such as `code:2ef68153/212`, is the digest and the length of a stretch of it.
    """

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


class TracedLines(NamedTuple):
    """What became of cited lines."""

    path: str  # of their file today, or "" if it is gone
    now: Citation | None = None  # where they stand, if they do
    former: Former | None = None  # otherwise the last version that had them, if any was committed


def pinned(citation: Citation, data: bytes, repository: str) -> Citation | None:
    """The citation of these contents of its file. None if they have no such lines, or only blank ones."""
    for reading in (CODE, TEXT) if b"\0" not in data else ():
        code, end = bare_code(citation.path, data, reading), len(data.rstrip().split(b"\n"))
        first, last = citation.first or 1, min(citation.last or end, end)
        if code.pin(first, last):
            widened = ((max(first - (n + 1) // 2, 1), min(last + n // 2, end)) for n in range(_WIDER + 1))
            first, last = next((span for span in widened if len(code.find(code.pin(*span))) == 1), (first, last))
            return Citation(citation.path, first, last, repository, code.pin(first, last))
    return None


def in_the_tree(repo: Repository, citation: Citation, repository: str) -> Citation:
    """Pinned to the working tree if it can be. Its path may be absolute, or the end of just one file's."""
    written = citation.path
    if os.path.isabs(written):
        written = os.path.realpath(written).removeprefix(repo.root + os.sep).replace(os.sep, "/")
    if not (path := within(written)):
        raise not_a_citation(citation.place)
    paths = [path] if repo.tree.has(path) else repo.tree.ending_with(path)
    if citation.pin or len(paths) != 1 or repo.tree.ignores(paths[0]):  # a pin of .env would help to guess a password
        return citation._replace(path=path)
    citation = citation._replace(path=paths[0])
    return pinned(citation, repo.tree.read(citation.path), repository) or citation


def check(repo: Repository, reference: Reference) -> CheckResult:
    """`detail` is the citation and, unless it is pinned, the commit or the time of which it speaks."""
    written, _, since = reference.detail.partition("\0")
    if not (citation := resolved(repo, Citation.parse(written), since)):
        return HIDDEN
    path, now, former = trace(repo, citation)
    if now:
        return CheckResult("held", cited=now.place)
    if repo.tree.hides(citation.path) or (not former and repo.cache.shallow and not path):
        return HIDDEN
    if not former and (elsewhere := repo.on_a_branch(reference._replace(detail=str(citation)), _is_there)):
        return elsewhere
    commit = former.commit if former else ""
    when = f" (commit {commit[:7]})" if commit else " (uncommitted)" if former else ""
    return CheckResult("changed", place=f"{citation.place} was {'changed' if path else 'removed'}{when}", commit=commit)


def resolved(repo: Repository, citation: Citation | None, since: str, repository: str = "0" * 7) -> Citation | None:
    """A citation that was typed into a file has no pin, and gets that of its lines at a commit or a time."""
    if not citation or not within(citation.path):
        return None
    return citation if citation.pin else pinned(citation, repo.file_as_known(since, citation.path), repository)


def trace(repo: Repository, citation: Citation) -> TracedLines:
    path, deleted = citation.path, None
    if not repo.tree.has(path):
        repo.tree.rely_on_absence()
        deleted = repo.history.deletion_of(path)
        path = repo.successor(deleted) if deleted else ""
    if path and (now := found_in(repo, citation, path, repo.tree.read(path))):
        return TracedLines(path, now)
    last = [deleted] if deleted and not path else []
    former = _last_with(repo, citation, chain(last, repo.versions(path or citation.path)))
    if former and (now := _in_another_file(repo, citation, former)):
        return TracedLines(now.path, now)
    return TracedLines(path, None, former)


def found_in(repo: Repository, citation: Citation, path: str, data: bytes) -> Citation | None:
    """Lines that had no types are the same lines once they have been given some."""

    def work_out() -> list[tuple[int, int]]:
        repo.git.check_clock()
        reading = citation.pin.partition(":")[0]
        as_it_is = bare_code(path, data, reading).find(citation.pin)
        return as_it_is or bare_code(path, without_types(path, data), reading).find(citation.pin)

    spans = repo.cache.kept(f"cited:{digest(data)}:{path}:{citation.pin}", work_out)
    nearest = min(spans, key=lambda span: abs(span[0] - citation.first), default=None)
    return citation._replace(path=path, first=nearest[0], last=nearest[1]) if nearest else None


def all_renewed(repo: Repository, evidence: Sequence[str], since: str, keys: Sequence[str]) -> tuple[str, ...]:
    def fresh(written: str) -> object:
        citation = resolved(repo, Citation.parse(written), since, keys[0])
        return renewed(repo, citation, keys[0]) or "" if citation and is_of(citation.repository, keys) else written

    return as_list(str(fresh(written)) for written in evidence)


def renewed(repo: Repository, citation: Citation, repository: str) -> Citation | None:
    """The citation of the lines as they are now, or of what took their place. None if nothing did."""
    path, now, former = trace(repo, citation)
    if now or not path:
        return now and now._replace(repository=repository)
    data, first, last = repo.tree.read(path), citation.first, citation.last
    earlier = repo.blob(former.blob) if former else b""
    if former and (then := found_in(repo, citation, former.path, earlier)):
        first, last = _in_place_of(then, bare_code(former.path, earlier, TEXT).lines, bare_code(path, data, TEXT).lines)
    return pinned(Citation(path, first, last), data, repository) if first <= last else None


def _in_place_of(then: Citation, before: list[str], after: list[str]) -> tuple[int, int]:
    lines: list[int] = []
    for tag, old, old_end, new, new_end in SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            lines += (line + new - old for line in range(max(old + 1, then.first), min(old_end, then.last) + 1))
        elif old < then.last and old_end >= then.first:
            lines += range(new + 1, new_end + 1)
    return (lines[0], lines[-1]) if lines else (1, 0)


def _last_with(repo: Repository, citation: Citation, versions: Iterator[Former]) -> Former | None:
    def has_them(former: Former) -> bool:
        return bool(found_in(repo, citation, former.path, repo.git.blobs([former.blob])[0]))

    found = (one for one in versions if repo.cache.kept(f"cited in:{one.blob}:{citation.pin}", partial(has_them, one)))
    return next(found, None)


def _in_another_file(repo: Repository, citation: Citation, former: Former) -> Citation | None:
    """A file that has the lines now, and lacked them while their own file had them."""
    earlier = repo.blob(former.blob)
    then = found_in(repo, citation, former.path, earlier)
    if not then or (int(citation.pin.partition("/")[2]) < _DISTINCTIVE and repo.tree.has(former.path)):
        return None
    repo.tree.rely_on_absence()
    bare = "".join(bare_code(former.path, earlier).lines[then.first - 1 : then.last])
    words = re.findall(rb"\w+", b" ".join(earlier.split(b"\n")[then.first - 1 : then.last]))
    needed = sorted({word for word in words if word.decode() in bare}, key=len)[-1:]
    before = repo.commit_before(former.commit)
    for path in islice((path for path in repo.changed_since(before) if _is_alike(path, former.path)), _OTHER_FILES):
        repo.git.check_clock()
        with repo.cache.aside():
            data = repo.tree.read(path)
        now = all(word in data for word in needed) and found_in(repo, citation, path, data)
        if now and not found_in(repo, citation, path, repo.file_at(before, path)):
            repo.cache.watch(path)
            return now
    return None


def _is_alike(path: str, original: str) -> bool:
    """A copy in a test or in the docs is not where code went."""
    has_its_ending = posixpath.splitext(path)[1] == posixpath.splitext(original)[1]
    return has_its_ending and is_incidental(path) <= is_incidental(original)


def _is_there(branch: Repository, reference: Reference) -> CheckResult:
    citation = Citation.parse(reference.detail)
    return HELD if citation and found_in(branch, citation, citation.path, branch.tree.read(citation.path)) else SILENT


def _lines(path: str, data: bytes, reading: str) -> Iterator[tuple[int, str]]:
    """Each line, and in a language of indented blocks, how many end before it."""
    text = data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
    if reading == TEXT or is_prose(path):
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
