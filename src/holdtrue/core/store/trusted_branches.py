"""The user's word that a branch of a project is reviewed, and what that branch holds."""

import os
from collections.abc import Collection, Iterator
from dataclasses import asdict
from pathlib import Path

from holdtrue.core.store import git
from holdtrue.core.store.journal import Bucket, Journal, never
from holdtrue.model.result import Frozen

VARIABLE = "HOLDTRUE_TRUST"


class Branch(Frozen):
    ref: str  # in full, such as refs/remotes/origin/main
    remote: str = ""  # its name; "" for a local branch, a tag or a commit
    address: str = ""  # the key of that remote's address. At another address, it is another branch

    @property
    def name(self) -> str:
        return self.ref.split("/", 2)[-1]


BUCKET: Bucket[Branch] = Bucket(  # by project id
    "trusted_branches", read=lambda data: Branch(**data), write=asdict, erase_if=never
)


def is_any_trusted(journal: Journal, project: str) -> bool:
    """A quick test that runs no git."""
    return bool(os.environ.get(VARIABLE, "").strip() or BUCKET.get(journal, project))


def trusted(journal: Journal, project: str, root: Path) -> list[Branch]:
    """The branches that are trusted now: by `trust`, and by the environment."""
    named, kept = os.environ.get(VARIABLE, "").strip(), BUCKET.get(journal, project)
    return list(filter(None, (kept and _still_there(root, kept), resolve(root, named) if named else None)))


def resolve(root: Path, name: str = "") -> Branch | None:
    """The branch that a name means: by default the remote's main one.

    `main` is the remote's where it has one, since anyone at this machine can commit to the local one.
    """
    from holdtrue.core.store import origins

    remote = origins.remote_name(root)
    candidates = [f"refs/remotes/{remote}/{branch}" for branch in ([name] if name else ["HEAD", "main", "master"])]
    if name == "HEAD" or not remote:
        candidates = []
    for candidate in filter(None, (*candidates, name)):
        if commit := tip(root, candidate):
            ref = (git.ask(root, "rev-parse", "--symbolic-full-name", candidate) or "").strip()
            return _with_remote(root, ref if ref.startswith("refs/") else commit)
    return None


def tip(root: Path, ref: str) -> str:
    asked = None if ref.startswith("-") else git.ask(root, "rev-parse", "--verify", "--quiet", f"{ref}^{{commit}}")
    return (asked or "").strip()


def ahead(root: Path, *refs: str) -> list[str]:
    """The tips of those of these refs that exist, and have commits that the checkout lacks."""
    asked = git.ask(root, "for-each-ref", "--no-merged=HEAD", "--format=%(objectname)", *refs, timeout=2)
    return list(dict.fromkeys((asked or "").split()))


def commits(root: Path, branch: Branch) -> list[str]:
    """The branch as last fetched, and where the checked-out work left it: that is what the files came from."""
    fork = (git.ask(root, "merge-base", "HEAD", branch.ref) or "").strip()
    return list(dict.fromkeys(filter(None, (tip(root, branch.ref), fork))))


def paths(root: Path, commit: str, folder: str) -> list[str]:
    """The files that a commit has under a folder, from that folder."""
    listed = git.ask(root, "ls-tree", "-r", "-z", "--name-only", f"{commit}:{folder}") or ""
    return list(filter(None, listed.split("\0")))


def contents(root: Path, commit: str, folder: str, wanted: Collection[str], most: int) -> Iterator[tuple[str, bytes]]:
    """What a commit has at these paths from a folder, leaving out what is over `most` bytes."""
    names = {os.path.normpath(f"{folder}/{path}").replace(os.sep, "/"): path for path in wanted}
    listed = git.ask(root, "ls-tree", "-r", "-z", "--long", commit, "--", folder, *_outside(names, folder)) or ""
    blobs = []
    for line in filter(None, listed.split("\0")):
        details, _, name = line.partition("\t")
        mode, _, blob, length = details.split()
        if name in names and mode.startswith("100") and int(length) <= most:
            blobs.append((names[name], blob, int(length)))
    request = "".join(f"{blob}\n" for _, blob, _ in blobs).encode()
    if not (output := git.ask_bytes(root, "cat-file", "--batch", input=request)):
        return
    start = 0
    for path, _, size in blobs:
        start = output.index(b"\n", start) + 1
        yield path, output[start : start + size]
        start += size + 1


def _outside(names: Collection[str], folder: str) -> list[str]:
    """A project's settings may put its line file outside its tree."""
    return [name for name in names if not name.startswith(f"{folder}/")]


def _with_remote(root: Path, ref: str) -> Branch:
    from holdtrue.core.store import origins

    remotes = (git.ask(root, "remote") or "").split()
    remote = next((name for name in remotes if ref.startswith(f"refs/remotes/{name}/")), "")
    return Branch(ref, remote, origins.remote_key(root, origins.remote_url(root, remote)) if remote else "")


def _still_there(root: Path, branch: Branch) -> Branch | None:
    """A remote may have been given another name since, but not another address."""
    names = (git.ask(root, "remote") or "").split() if branch.remote else []
    moved = (branch.ref.replace(f"/{branch.remote}/", f"/{name}/", 1) for name in names)
    candidates = [_with_remote(root, ref) for ref in moved] if branch.remote else [branch]
    return next((candidate for candidate in candidates if candidate.address == branch.address), None)
