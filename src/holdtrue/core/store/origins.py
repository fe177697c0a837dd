"""What git says of where a repository came from."""

import os
import re
from contextlib import suppress
from pathlib import Path

from holdtrue.core.store import git
from holdtrue.model.checkout import Checkout
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest

_KEY_LENGTH = 12
_CLONED_FROM = re.compile(rb"\tclone: from (.+)")


class RepositoryOrigin(Frozen):
    first_commit: str = ""  # as a key; a shallow clone can't see it
    head: str = ""
    remote: str = ""  # as a key
    local: str = ""  # the remote, when it is a folder on this machine
    fetched: bool = False
    repointed: bool = False  # cloned from one address and given another, as a template's copy is

    @classmethod
    def of(cls, checkout: Checkout) -> "RepositoryOrigin":
        if not checkout.common:
            return cls()

        def words(*arguments: str) -> list[str]:
            return (git.ask(checkout.root, *arguments) or "").split()

        shallow = os.path.exists(os.path.join(checkout.common, "shallow"))
        roots = [] if shallow else words("rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
        url = remote_url(checkout.root)
        remote = remote_key(checkout.root, url)
        cloned_from = _cloned_from(checkout)
        return cls(
            first_commit="".join(roots[:1])[:_KEY_LENGTH],
            head="".join(words("rev-parse", "--verify", "HEAD")),
            remote=remote,
            local=_folder(checkout.root, url),
            fetched=bool(words("for-each-ref", "--count=1", "refs/remotes")),
            repointed=bool(cloned_from) and not _is_same_address(checkout.root, cloned_from, url),
        )


def key_from(text: str) -> str:
    return digest(text)[:_KEY_LENGTH]


def remote_name(folder: Path | str) -> str:
    """The remote that says which repository this is: `origin`, or else the first."""
    names = (git.ask(folder, "remote") or "").split()
    return "origin" if "origin" in names else next(iter(names), "")


def remote_url(folder: Path | str, name: str = "") -> str:
    return (git.ask(folder, "config", "--get", f"remote.{name or remote_name(folder)}.url") or "").strip()


def remote_key(folder: Path | str, url: str) -> str:
    """The same for every spelling of one remote's address."""
    return key_from(address(_folder(folder, url) or url)) if url else ""


def address(url: str) -> str:
    """A remote without its protocol, user and port, so that its SSH and HTTPS forms are equal."""
    bare = re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", url.lower())
    return re.sub(r":(?:\d+/)?", "/", bare, count=1).rstrip("/").removesuffix(".git")


def _is_same_address(folder: str, one: str, other: str) -> bool:
    return remote_key(folder, one) == remote_key(folder, other)


def _folder(base: Path | str, url: str) -> str:
    with suppress(OSError):
        if url and (folder := Path(base, url.removeprefix("file://"))).is_dir():
            return str(folder.resolve())
    return ""


def _cloned_from(checkout: Checkout) -> str:
    """The first line of a clone's reflog keeps the address that it was cloned from."""
    with suppress(OSError), open(os.path.join(checkout.common, "logs", "HEAD"), "rb") as log:
        if found := _CLONED_FROM.search(log.readline(4096)):
            return os.fsdecode(found[1]).strip()
    return ""
