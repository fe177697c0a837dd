"""Anchors: a symbol pinned to the file that defined it when a memory was written."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from holdtrue.checks import places, renames, syntax
from holdtrue.checks.claims import Claim, without_urls
from holdtrue.checks.findings import HELD, HIDDEN, SILENT, Finding, Reference, gone
from holdtrue.checks.kinds import files, symbols
from holdtrue.checks.marks import StalePath
from holdtrue.checks.repository import Repository
from holdtrue.checks.source import Definition, Source, fingerprint

_FORM = re.compile(r"(.+):(\d{1,9}) (\S+) @([0-9a-f]{7,64})(?: def:([0-9a-f]{8}))?")
_MOST = 20  # anchors for one memory, and files read to find them
_BRANCHES = 50  # the most recent are looked at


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
        if not match or not (path := places.within(match[1])):
            return None
        return cls(path, int(match[2]), match[3], match[4], match[5] or "")

    @property
    def name(self) -> str:
        """The symbol without its class."""
        return self.symbol.rpartition(".")[2]

    def is_of(self, keys: Sequence[str]) -> bool:
        return any(key.startswith(self.repository) or self.repository.startswith(key) for key in keys)

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.symbol} @{self.repository}" + (self.digest and f" def:{self.digest}")


def take(repo: Repository, text: str, repository: str) -> list[Anchor]:
    """An anchor for each symbol that the text names and one of its files defines."""
    whole = Claim(without_urls(text), 0)
    named = {reference.name: reference for reference in files.find(whole) if places.is_code(reference.name)}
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
        in_file = bool(rest) and files.is_path(head)
        parts = (rest if in_file else match[0]).replace("#", ".").replace("::", ".").split(".")
        before, after = text[max(match.start() - 2, 0) : match.start()], text[match.end() : match.end() + 200]
        place = re.match(r" (?:is defined in|lives in|in) `?([^\s`]*\w)", after)
        shaped = len(parts) > 1 or "_" in match[0] or match[0][1:] != match[0][1:].lower() or after.startswith("(")
        marked = in_file or before.endswith(("`", ":", "#")) or symbols.is_introduced(text, *match.span())
        if match[0] not in paths and (shaped or marked or (place and place[1] in paths)):
            yield ".".join(parts[-2:])


def _definitions(source: Source, symbol: str) -> list[Definition]:
    """With a class before the name, only that class's. Anything else before it is a module or an object."""
    owner, _, name = symbol.rpartition(".")
    found = source.definitions(name)
    owned = [definition for definition in found if owner in definition.owners]
    if owner[:1].isupper() and any(definition.owners for definition in found):
        return owned
    return owned or [definition for definition in found if not definition.owners] or found


def _digest(found: list[Definition]) -> str:
    return fingerprint(sorted(definition.digest for definition in found))


def check(repo: Repository, reference: Reference) -> Finding:
    """`detail` is the anchor as it is written."""
    anchor = Anchor.parse(reference.detail)
    assert anchor
    if not repo.tree.has(anchor.path):
        return _without_file(repo, anchor)
    source = repo.source(anchor.path)
    if found := _definitions(source, anchor.symbol):
        if anchor.digest in ("", _digest(found)):
            return HELD
        return Finding("changed", place=f"{anchor.path}:{found[0].line} {anchor.symbol}")
    if not source.is_sound() and source.uses(anchor.name):  # halfway through an edit or a merge
        return HIDDEN
    return _without_symbol(repo, anchor, source)


def _without_file(repo: Repository, anchor: Anchor) -> Finding:
    if repo.tree.hides(anchor.path):
        return HIDDEN
    former = next((lost for lost in repo.history.deleted(anchor.path) if lost.path == anchor.path), None)
    if not former:
        return repo.never_had
    if repo.tree.ignores(anchor.path):
        return SILENT
    repo.tree.confirm_loss(anchor.path)
    stale = StalePath(anchor.path, "anchor", "removed", anchor.symbol, renames.successor(repo, former))
    return gone(stale, f"{anchor.path} was {'renamed' if stale.successor else 'removed'}", former.commit)


def _without_symbol(repo: Repository, anchor: Anchor, source: Source) -> Finding:
    for former, earlier in repo.versions_with(anchor.name, anchor.path):
        if _definitions(earlier, anchor.symbol):
            successor = symbols.new_name(anchor.name, earlier, source)
            stale = StalePath(anchor.path, "anchor", "removed", anchor.symbol)
            what = f"{anchor.symbol} became {successor}" if successor else f"the definition of {anchor.symbol} left"
            return gone(stale, what, former.commit)._replace(renamed_to=successor)
    if repo.memo.shallow or repo.tree.hides(anchor.path) or _is_on_a_branch(repo, anchor):
        return HIDDEN
    evidence = f"{anchor.symbol} is no longer defined there"
    return Finding("gone", StalePath(anchor.path, "anchor", "removed", anchor.symbol, evidence=evidence))


def _is_on_a_branch(repo: Repository, anchor: Anchor) -> bool:
    """Whether the memory tells of work that this branch has yet to get."""
    listing = ("for-each-ref", f"--count={_BRANCHES}", "--sort=-committerdate", "--format=%(objectname)")
    tips = repo.git.run(*listing, "refs/heads", "refs/remotes", "refs/stash").decode().split()
    versions = set(repo.git.blobs([f"{tip}:{anchor.path}" for tip in tips]))
    return any(
        _definitions(syntax.read(anchor.path, data), anchor.symbol) for data in versions if anchor.name.encode() in data
    )
