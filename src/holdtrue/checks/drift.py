"""Whether the code behind the names in a memory is still what it was when the memory was written.

That a file or a function exists says little if it does something else by now. Anchors and evidence know their own
code; every other name is compared with the memory's baseline.
"""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from holdtrue.checks.anchors import Anchor
from holdtrue.checks.checkout.history import is_manifest
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.evidence import bare_code
from holdtrue.checks.kinds import files, symbols
from holdtrue.checks.marks import Checked, Reference
from holdtrue.checks.source_files import parse
from holdtrue.core.store.baselines import Baseline
from holdtrue.model.text import digest

_REWRITTEN, _FEW_LINES = 0.25, 2  # a file that has lost this share of its lines, unless that is only a few
_RUN = 4  # words; runs of them are compared, so that neither wrapping nor an added heading matters
_NAMESAKES = 5  # files that one name may mean
# A script is the string after its name. A target is the rest of its line, and the lines indented beneath that.
_COMMAND = (
    rb"""^([ \t]*)(?:.*[{,] *)?[@"']?%b["']?(?: [^\n:=]*)?[:=]"""
    rb"""(?P<command> *"(?:\\.|[^"\\])*"|.*(?:\n\1[ \t].*)*)"""
)


class Drift(NamedTuple):
    path: str
    is_deep: bool  # the named definition changed, or the file was rewritten
    name: str = ""  # of that definition


def of(repo: Repository, baseline: Baseline, checked: Sequence[Checked]) -> Iterator[Drift]:
    held = list({one.question: one for one, finding in checked if finding.state == "held"}.values())
    kinds = {reference.kind for reference in held}
    if "evidence" in kinds:  # the memory has said what it rests on
        return
    then = _Then(repo, baseline)
    anchors = [Anchor.of(one) for one in held if one.kind == "anchor"]
    for anchor in anchors if baseline.predates_anchors else ():
        yield from then.definition(anchor.name, anchor.path)
    for path in {finding.source for _, finding in checked if finding.source}:
        yield from (drift for drift in then.file(path) if drift.is_deep)
    for reference in held:
        if reference.kind == "symbol":
            yield from then.definition(reference.name, symbols.locate(repo, reference))
        elif reference.kind in ("script", "target"):
            yield from then.command(reference)
        elif reference.kind == "file":
            for path in set(files.locate(repo, reference)[:_NAMESAKES]) - {anchor.path for anchor in anchors}:
                is_checked_within = "value" in kinds or (is_manifest(path) and len(kinds) > 1)
                yield from (drift for drift in then.file(path) if drift.is_deep or not is_checked_within)


def baseline_of(repo: Repository, text: str, baseline: Baseline) -> Baseline:
    """For words of a document, the commit since which they have stood there. Any other baseline is left as it is.

    The file's own time won't do: it moves with any other edit, and with each checkout.
    """
    if not (path := baseline.document):
        return baseline
    words = text.split()
    size, today = min(_RUN, len(words)), _flowed(repo.tree.read(path))
    runs = [run for at in range(len(words) - size + 1) if (run := " ".join(words[at : at + size])) in today] or [today]

    def has_them(version: bytes) -> bool:
        flowed = _flowed(version)
        return all(run in flowed for run in runs)

    if not has_them(repo.file_at(repo.head, path)):
        return baseline
    for former in repo.history.versions(path):
        if not has_them(repo.blob(former.blob)):
            return replace(baseline, commit=former.commit)
        path = former.path
    return replace(baseline, commit=repo.history.adding(path) or repo.commit_at(""))


def _flowed(data: bytes) -> str:
    return " ".join(data.decode(errors="replace").split())


class _Then:
    """The tree at a baseline. Of a file that was edited and not committed then, only a digest is known."""

    def __init__(self, repo: Repository, baseline: Baseline) -> None:
        self._repo = repo
        self._baseline = baseline

    def file(self, path: str) -> Iterator[Drift]:
        if os.path.isdir(f"{self._repo.root}/{path}") or self._is_untouched(path):
            return
        old, new = bare_code(path, self._read(path)), bare_code(path, self._repo.tree.read(path))
        if old.text != new.text or path in self._baseline.edited:
            lost = [line for line in set(old.lines) - set(new.lines) if line not in new.text]
            lines = len(set(old.lines) - {""})
            yield Drift(path, len(lost) > max(_REWRITTEN * lines, min(_FEW_LINES, lines / 2)))

    def definition(self, name: str, path: str) -> Iterator[Drift]:
        if self._is_untouched(path):
            return
        old = self._digests(name, path) or self._digests(name, self._moved_from(name))
        new = sorted(each.digest for each in self._repo.source(path).definitions(name))
        if old != new or path in self._baseline.edited:
            yield Drift(path, bool(old) and old != new, name)

    def command(self, reference: Reference) -> Iterator[Drift]:
        declared = re.compile(_COMMAND % re.escape(reference.name.encode()), re.M)
        for path in filter(is_manifest, self._repo.tree.mentioning(reference.name)):
            if not self._is_untouched(path):
                old, new = (_commands(declared, data) for data in (self._read(path), self._repo.tree.read(path)))
                if old != new:
                    yield Drift(path, bool(old), reference.name)

    def _is_untouched(self, path: str) -> bool:
        now = self._repo.tree.read(path)
        if path in self._baseline.edited:
            return digest(now).startswith(self._baseline.edited[path])
        return now == self._read(path)

    def _digests(self, name: str, path: str) -> list[str]:
        return sorted(each.digest for each in parse(path, self._read(path)).definitions(name)) if path else []

    def _moved_from(self, name: str) -> str:
        return next((former.path for former, _ in self._repo.versions_with(name)), "")

    def _read(self, path: str) -> bytes:
        return self._repo.file_as_known(self._baseline.since, path)


def _commands(declared: re.Pattern[bytes], data: bytes) -> list[bytes]:
    return [b"".join(match["command"].split()) for match in declared.finditer(data)]
