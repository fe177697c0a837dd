"""The git repository behind a synced tree.

Git moves commits and never touches the working files: the store's own transactions write those, so a sync
that is killed leaves no half-merged file. HEAD is always a commit that the remote had, and local changes
stay uncommitted until a push carries them, so nothing that was taken back before then is ever published.
"""

import hashlib
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from holdtrue.core.store import carried, git
from holdtrue.model.errors import StoreError

_TRACKING = "refs/remotes/origin/"
_SENT = "refs/holdtrue/sent"  # the commit last offered to the remote, which may have taken it without our knowing
_KEPT = "refs/holdtrue/kept"  # commits made by hand: their changes are pushed, and they themselves stay here
_FALLBACK_IDENTITY = ("-c", "user.name=Holdtrue", "-c", "user.email=holdtrue@localhost")
_LOCK_PATIENCE = 2.0  # seconds; git holds the lock of a ref for milliseconds


class GitError(StoreError):
    def __init__(self, said: str) -> None:
        super().__init__("git_failed", f"Git said: {said}", "Nothing was lost. Put that right, then run it again.")
        self.said = said


class Replica:
    def __init__(self, folder: Path, root: Path) -> None:
        """`folder` is the git folder, and `root` the tree."""
        self.folder = folder
        self.root = root

    @classmethod
    def clone(cls, url: str, scratch: Path, root: Path) -> "Replica":
        """A clone in an empty `scratch` folder that has fetched everything and taken nothing in yet."""
        _run(scratch, "clone", "--quiet", "--no-checkout", "--no-hardlinks", "--origin", "origin", "--", url, ".")
        replica = cls(scratch / ".git", root)
        replica._git("update-ref", "-d", "HEAD")
        return replica

    def install(self) -> "Replica":
        """Make a fresh clone the tree's own repository, or point the one that it has at the same remote."""
        installed = Replica(self.root / ".git", self.root)
        if installed.folder.exists():
            installed._git("config", "remote.origin.url", self.url)
            installed._git("config", "remote.origin.fetch", f"+refs/heads/*:{_TRACKING}*")
        else:
            self.root.mkdir(0o700, parents=True, exist_ok=True)
            shutil.move(self.folder, installed.folder)
        return installed

    @cached_property
    def url(self) -> str:
        return self._ask("config", "--local", "--get", "remote.origin.url") if self.folder.exists() else ""

    def fetch(self) -> None:
        self._git("fetch", "--quiet", "--prune", "--no-tags", "--no-recurse-submodules", "origin")

    def tip(self) -> tuple[str, str]:
        """The branch to sync with, and its commit on the remote: "" while the remote is empty."""
        listed = self._ask("for-each-ref", "--format=%(refname:lstrip=3) %(objectname)", _TRACKING).splitlines()
        branches = {name: commit for name, commit in map(str.split, listed) if name != "HEAD"}
        current = self._ask("symbolic-ref", "--quiet", "HEAD").removeprefix("refs/heads/") or "main"
        branch = next((name for name in (current, "main", "master", *branches) if name in branches), current)
        return branch, branches.get(branch, "")

    def head(self) -> str:
        return self.resolve("HEAD") if self.folder.exists() else ""

    def resolve(self, name: str) -> str:
        """The commit of this name, or "" if there is none here."""
        return self._ask("rev-parse", "--quiet", "--verify", "--end-of-options", f"{name}^{{commit}}") if name else ""

    def common(self, commit: str, other: str) -> str:
        return self._ask("merge-base", commit, other) if commit and other else ""

    def agreed(self, tip: str) -> str:
        """The last commit that both the tree and the remote had."""
        sent = self.resolve(_SENT)
        return sent if sent and self.common(sent, tip) == sent else self.common(self.head(), tip)

    def listing(self, commit: str) -> dict[str, str]:
        """A commit's blobs by path. A link, a submodule or an oversized file has "" for one."""
        found = {}
        for line in self._git("ls-tree", "-r", "-l", "-z", commit).split(b"\0")[:-1] if commit else ():
            about, _, path = line.partition(b"\t")
            mode, _, blob, size = about.decode().split()
            ordinary = mode.startswith("100") and int(size) <= carried.MAX_BYTES
            found[path.decode(errors="surrogateescape")] = blob if ordinary else ""
        return found

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        wanted = list(dict.fromkeys(filter(None, blobs)))
        output = self._git("cat-file", "--batch", given="".join(f"{b}\n" for b in wanted).encode()) if wanted else b""
        found, position = {}, 0
        for blob in wanted:
            start = output.index(b"\n", position) + 1
            end = start + int(output[position:start].split()[-1])
            found[blob], position = output[start:end], end + 1
        return found

    def blob_of(self, data: bytes) -> str:
        return hashlib.new(self._hash, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()

    def commit(self, parent: str, changes: Mapping[str, bytes | None], message: str) -> str:
        """Make a commit of exactly these bytes, which are those that were checked."""
        who = ("var", "GIT_COMMITTER_IDENT")
        identity = self._ask(*who) or self._ask(*_FALLBACK_IDENTITY, *who)
        stream = [f"reset {_SENT}\ncommit {_SENT}\ncommitter {identity}\n".encode(), _data(message.encode())]
        stream += [f"from {parent}\n".encode()] if parent else []
        for path, data in sorted(changes.items(), key=lambda change: change[1] is not None):
            name = path.replace('"', '\\"').encode()
            stream.append(b'D "%b"\n' % name if data is None else b'M 100644 inline "%b"\n%b' % (name, _data(data)))
        self._git("fast-import", "--quiet", "--force", "--done", given=b"".join([*stream, b"done\n"]))
        return self.resolve(_SENT)

    def push(self, commit: str, branch: str) -> None:
        self._git("push", "--quiet", "--no-follow-tags", "origin", f"{commit}:refs/heads/{branch}")

    def settle(self, commit: str, branch: str) -> None:
        """Record that the tree has taken in this commit; "" for none."""
        head, ref = self.head(), f"refs/heads/{branch}"
        if head and self.common(head, commit) != head:
            self._git("update-ref", f"{_KEPT}/{head}", head)
        self._git("update-ref", *((ref, commit) if commit else ("-d", ref)))
        self._git("symbolic-ref", "HEAD", ref)
        self._git("update-ref", "-d", _SENT)
        self._stage(commit)

    def clear_locks(self) -> None:
        """Remove the locks of a git that was killed. The caller makes sure that no other sync is running."""
        deadline = time.monotonic() + _LOCK_PATIENCE
        for lock in (*self.folder.glob("*.lock"), *self.folder.glob("refs/**/*.lock")):
            if lock.name == "index.lock":  # never ours: somebody is writing a commit message
                continue
            while lock.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            lock.unlink(missing_ok=True)

    def _stage(self, commit: str) -> None:
        """Make git's index match the commit, so that `git status` shows what is not yet pushed."""
        left_in_git = [path for path, blob in self.listing(commit).items() if not blob or not carried.is_carried(path)]
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            index = os.path.join(scratch, "index")
            self._git("read-tree", commit or "--empty", index=index)
            paths = "".join(f"{path}\0" for path in left_in_git).encode(errors="surrogateescape")
            self._git("update-index", "--skip-worktree", "-z", "--stdin", given=paths, index=index)
            self._git("update-index", "-q", "--refresh", index=index)
            os.replace(index, self.folder / "index")

    @cached_property
    def _hash(self) -> str:
        return "sha256" if self._ask("rev-parse", "--show-object-format") == "sha256" else "sha1"

    def _git(self, *arguments: str, given: bytes = b"", index: str = "") -> bytes:
        return _run(self.folder.parent, f"--git-dir={self.folder}", *arguments, given=given, index=index)

    def _ask(self, *arguments: str) -> str:
        return (git.ask(self.folder.parent, f"--git-dir={self.folder}", *arguments) or "").strip()


def union(base: bytes, ours: bytes, theirs: bytes) -> bytes:
    """Merge as `merge=union` does: where both sides changed the same place, the lines of both stay."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, data in (("theirs", theirs), ("base", base), ("ours", ours)):
            Path(scratch, name).write_bytes(data)
        return _run(Path(scratch), "merge-file", "--stdout", "--union", "theirs", "base", "ours")


def _data(data: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(data), data)


def _run(folder: Path, *arguments: str, given: bytes = b"", index: str = "") -> bytes:
    environment = {**git.environment(), **({"GIT_INDEX_FILE": index} if index else {})}
    try:
        done = subprocess.run([*git.COMMAND, *arguments], cwd=folder, env=environment, input=given, capture_output=True)
    except FileNotFoundError:
        raise StoreError("no_git", "The `git` program was not found.", "Install git, then run it again.") from None
    if done.returncode:
        raise GitError(" ".join(done.stderr.decode(errors="replace").split())[:600] or f"exit {done.returncode}.")
    return done.stdout
