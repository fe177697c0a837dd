"""Anchors: a symbol pinned to the file that defined it when a memory was written."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Self

from holdtrue.checks.checkout.history import Former
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import CodeClaim, without_urls
from holdtrue.checks.kinds import files, symbols
from holdtrue.checks.marks import CONFIRMED, HELD, HIDDEN, SILENT, Checked, CheckResult, Reference, StalePath, gone
from holdtrue.checks.paths import is_code, is_path, paths_in, within
from holdtrue.checks.source_files import Definition, SourceFile, fingerprint
from holdtrue.model.citations import Citation
from holdtrue.model.records import Record

_FORM = re.compile(r"(.+):(\d{1,9}) (\S+) @([0-9a-f]{7,64})(?: def:([0-9a-f]{8}))?")
_MOST = 20  # anchors for one memory, and files read to find them


class Anchor(NamedTuple):
    path: str
    line: int
    symbol: str
    repository: str
    digest: str

    @classmethod
    def parse(cls, written: str) -> Self | None:
        """None for anything that is malformed, or leads out of the checkout."""
        match = _FORM.fullmatch(written.strip())
        if not match or not (path := within(match[1])):
            return None
        return cls(path, int(match[2]), match[3], match[4], match[5] or "")

    @classmethod
    def of(cls, reference: Reference) -> Self:
        """The `detail` of a reference of this kind is the anchor as it is written."""
        anchor = cls.parse(reference.detail)
        assert anchor
        return anchor

    @property
    def name(self) -> str:
        """The symbol without its class."""
        return self.symbol.rpartition(".")[2]

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.symbol} @{self.repository}" + (self.digest and f" def:{self.digest}")


def is_of(repository: str, keys: Sequence[str]) -> bool:
    """Whether the root commit in an anchor or a citation is that of the repository with these keys."""
    return any(key.startswith(repository) or repository.startswith(key) for key in keys)


def take(repo: Repository, text: str, repository: str) -> list[Anchor]:
    """An anchor for each symbol that the text names and one of its files defines."""
    whole = CodeClaim(without_urls(text), 0)
    named = {reference.name: reference for reference in paths_in(whole) if is_code(reference.name)}
    wanted = dict.fromkeys(_symbols(whole.text, set(named))) if named else {}
    anchors: dict[tuple[str, int, str], Anchor] = {}
    for reference in list(named.values())[:_MOST] if wanted else ():
        paths = files.locate(repo, reference)
        for symbol in wanted if len(paths) == 1 else ():  # a name that fits two files would be a guess
            if found := _definitions(repo.source(paths[0]), symbol):
                owned = symbol.rpartition(".")[0] in found[0].owners
                symbol = symbol if owned else symbol.rpartition(".")[2]
                anchor = Anchor(paths[0], found[0].line, symbol, repository, _digest(found))
                anchors.setdefault((anchor.path, anchor.line, anchor.name), anchor)
    return list(anchors.values())[:_MOST]


def _symbols(text: str, paths: set[str]) -> Iterator[str]:
    """Names that are written or introduced as code. An ordinary word is none, even if a function has it."""
    for match in symbols.NAME.finditer(text):
        head, _, rest = match[0].replace("#", "::").partition("::")
        in_file = bool(rest) and is_path(head)
        parts = (rest if in_file else match[0]).replace("#", ".").replace("::", ".").split(".")
        before, after = text[max(match.start() - 2, 0) : match.start()], text[match.end() : match.end() + 200]
        place = re.match(r" (?:is defined in|lives in|in) `?([^\s`]*\w)", after)
        shaped = len(parts) > 1 or "_" in match[0] or match[0][1:] != match[0][1:].lower() or after.startswith("(")
        marked = in_file or before.endswith(("`", ":", "#")) or symbols.is_introduced(text, *match.span())
        if match[0] not in paths and (shaped or marked or (place and place[1] in paths)):
            yield ".".join(parts[-2:])


def _definitions(source: SourceFile, symbol: str) -> list[Definition]:
    """With a class before the name, only that class's. Anything else before it is a module or an object."""
    owner, _, name = symbol.rpartition(".")
    found = source.definitions(name)
    owned = [definition for definition in found if owner in definition.owners]
    if owner[:1].isupper() and any(definition.owners for definition in found):
        return owned
    return owned or [definition for definition in found if not definition.owners] or found


def _digest(found: list[Definition]) -> str:
    return fingerprint(sorted(definition.digest for definition in found))


def check(repo: Repository, reference: Reference) -> CheckResult:
    anchor = Anchor.of(reference)
    if not repo.tree.has(anchor.path):
        return _without_file(repo, anchor)
    source = repo.source(anchor.path)
    if found := _definitions(source, anchor.symbol):
        if anchor.digest in ("", _digest(found)):
            return HELD
        if (elsewhere := repo.on_a_branch(reference, check)) and not _last_as_anchored(repo, anchor):
            return elsewhere
        return CheckResult("changed", place=f"{anchor.path}:{found[0].line} {anchor.symbol}")
    if not source.is_sound() and source.uses(anchor.name):  # halfway through an edit or a merge
        return HIDDEN
    return _without_symbol(repo, reference, anchor, source)


def _without_file(repo: Repository, anchor: Anchor) -> CheckResult:
    if repo.tree.hides(anchor.path):
        return HIDDEN
    if not (former := repo.history.deletion_of(anchor.path)):
        return repo.never_had
    if repo.tree.ignores(anchor.path):
        return SILENT
    repo.tree.confirm_loss(anchor.path)
    stale = StalePath(anchor.path, "anchor", "removed", anchor.symbol, repo.successor(former))
    return gone(stale, f"{anchor.path} was {'renamed' if stale.successor else 'removed'}", former.commit)


def _without_symbol(repo: Repository, reference: Reference, anchor: Anchor, source: SourceFile) -> CheckResult:
    stale = StalePath(anchor.path, "anchor", "removed", anchor.symbol)
    for former, earlier in repo.versions_with(anchor.name, anchor.path):
        if _definitions(earlier, anchor.symbol):
            successor = symbols.new_name(anchor.name, earlier, source)
            what = f"{anchor.symbol} became {successor}" if successor else f"the definition of {anchor.symbol} left"
            return gone(stale, what, former.commit)._replace(new_name=successor)
    if repo.cache.shallow or repo.tree.hides(anchor.path):
        return HIDDEN
    elsewhere = repo.on_a_branch(reference._replace(detail=str(anchor._replace(digest=""))), check)
    return elsewhere or CheckResult("gone", replace(stale, evidence=f"{anchor.symbol} is no longer defined there"))


def contains(repo: Repository, anchor: Anchor, lines: Citation) -> bool:
    found = _definitions(repo.source(anchor.path), anchor.symbol) if lines.path == anchor.path else []
    return any(each.line <= lines.last <= each.last_line for each in found)


def first_change(repo: Repository, reference: Reference) -> str:
    """The commit that ended the definition as it was anchored, or "" if that is not committed.

    Where that form was never committed, it is the commit that gave the definition its present one.
    """
    anchor = Anchor.of(reference)
    present = _digest(_definitions(repo.source(anchor.path), anchor.symbol))
    different = (former for former, digest in _earlier_digests(repo, anchor) if digest != present)
    former = _last_as_anchored(repo, anchor) or next(different, None)
    return former.commit if former else ""


def changed_before_it_left(repo: Repository, reference: Reference) -> str:
    """The commit that changed a definition which a later one moved or removed, or ""."""
    anchor = Anchor.of(reference)
    last = repo.history.deletion_of(anchor.path)
    if last and _digest(_definitions(repo.earlier_source(last), anchor.symbol)) == anchor.digest:
        return ""
    former = _last_as_anchored(repo, anchor)
    return former.commit if former else ""


def _last_as_anchored(repo: Repository, anchor: Anchor) -> Former | None:
    return next((former for former, digest in _earlier_digests(repo, anchor) if digest == anchor.digest), None)


def _earlier_digests(repo: Repository, anchor: Anchor) -> Iterator[tuple[Former, str]]:
    def digest_in(former: Former) -> str:
        return _digest(_definitions(repo.earlier_source(former), anchor.symbol))

    for former in repo.versions(anchor.path):
        yield former, repo.cache.kept(f"digest:{former.blob}:{anchor.symbol}", partial(digest_in, former))


def of_elsewhere(record: Record, keys: Sequence[str]) -> Iterator[str]:
    """What in a record's `anchors` can't be taken afresh here: other repositories' anchors, and confirmations."""
    for written in record.anchors:
        anchor = Anchor.parse(written)
        is_anothers = anchor and not is_of(anchor.repository, keys) and anchor.name in record.text
        if is_anothers or written.startswith(CONFIRMED):
            yield written


def followed(before: Sequence[str], fresh: Sequence[str], checked: Sequence[Checked]) -> tuple[str, ...]:
    """The anchors after a rewrite. They follow renames but keep their digests, so a changed definition stays changed.

    Only a constant whose new value is now in the text is anchored afresh.
    """
    findings = {reference.detail: finding for reference, finding in checked if reference.kind == "anchor"}
    restated = {finding.value.place for _, finding in checked if finding.value and finding.new_name}
    kept = [_renamed(written, findings.get(written, HELD)) for written in before]
    kept = [new for old, new in zip(before, kept, strict=True) if findings.get(old, HELD).place not in restated]
    names = {anchor.name for anchor in map(Anchor.parse, kept) if anchor}
    return (*kept, *(str(anchor) for anchor in map(Anchor.parse, fresh) if anchor and anchor.name not in names))


def _renamed(written: str, finding: CheckResult) -> str:
    if not finding.stale or not (anchor := Anchor.parse(written)):
        return written
    symbol = anchor.symbol.removesuffix(anchor.name) + (finding.new_name or anchor.name)
    return str(anchor._replace(path=finding.stale.successor or anchor.path, symbol=symbol))
