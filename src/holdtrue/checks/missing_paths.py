"""Paths that are not in the working tree, for the reply to a save. In doubt, a path is taken to be there."""

from collections.abc import Iterator
from contextlib import suppress

from holdtrue.checks import paths
from holdtrue.checks.cache import CheckoutCache
from holdtrue.checks.checkout.git import UndecidedError
from holdtrue.checks.checkout.repository import Repository
from holdtrue.checks.claims import claims
from holdtrue.checks.kinds import files as file_kind
from holdtrue.checks.marks import Reference
from holdtrue.guard.globs import Glob


def files(memo: CheckoutCache, text: str, deadline: float) -> Iterator[str]:
    repo = Repository(memo, deadline)
    with suppress(UndecidedError):
        for claim in claims(text):
            yield from (reference.name for reference in file_kind.find(claim) if _is_missing(repo, reference))


def matches_nothing(memo: CheckoutCache, glob: str, deadline: float) -> bool:
    tree, pattern = Repository(memo, deadline).tree, Glob(glob, memo.root)
    with suppress(UndecidedError):
        folder = paths.within(glob.partition("*")[0])
        if tree.has(glob) or tree.hides(folder or glob) or tree.ignores(glob):
            return False
        return not any(pattern.covers(f"{memo.root}/{path}") for path in tree.files())
    return False


def _is_missing(repo: Repository, reference: Reference) -> bool:
    """`origin/main` and `text/html` look like paths too, so this takes a file's ending or a closing slash."""
    name, path = reference.name, paths.within(reference.name)
    is_surely_a_path = name.endswith("/") or file_kind.is_path(name.rpartition("/")[2])
    if not path or not is_surely_a_path or file_kind.locate(repo, reference):
        return False
    return not repo.tree.hides(path) and not repo.tree.ignores(name)
