"""Running git against a clock, and telling whether it is there, new enough, and willing to read a repository."""

import math
import os
import re
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

from holdtrue.core.store import git
from holdtrue.model.errors import HoldtrueError

_MINIMUM_GIT = (2, 31)  # for `git log --skip-to`
# A partial clone would fetch what it lacks; no check may use the network.
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_FLUSH": "0", "LC_ALL": "C"}


class UndecidedError(Exception):
    """The evidence is not all in: time ran out, or git failed. Nothing is concluded, and nothing is cached."""


class Git:
    def __init__(self, root: str, deadline: float = math.inf) -> None:
        """`deadline` is a reading of `time.monotonic`."""
        self.root = root
        self.deadline = deadline

    def is_out_of_time(self) -> bool:
        return time.monotonic() >= self.deadline

    def check_clock(self) -> None:
        if self.is_out_of_time():
            raise UndecidedError

    def run(self, *arguments: str, feed: bytes = b"", fine: Sequence[int] = (0,)) -> bytes:
        """What git prints. Names from a memory go in `feed` or after `--`, where they can't be options."""
        with self._started(arguments) as process:
            output, _ = process.communicate(feed)
        if process.returncode not in fine:
            raise UndecidedError
        return output

    def fields(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return os.fsdecode(self.run(*arguments)).split("\0")[:-1]

    def stream(self, *arguments: str) -> Iterator[bytes]:
        """What git prints, as it comes. Closing the iterator ends git."""
        with self._started(arguments) as process:
            assert process.stdout
            while chunk := os.read(process.stdout.fileno(), 1 << 16):
                yield chunk
                self.check_clock()
            if process.wait():
                raise UndecidedError

    def blobs(self, names: Sequence[str]) -> list[bytes]:
        """The contents of objects, given by id or as `commit:path`. One that is missing is empty."""
        feed = b"".join(os.fsencode(name).replace(b"\n", b"?") + b"\n" for name in names)
        output, contents, at = self.run("cat-file", "--batch", feed=feed), [], 0
        for _ in names:
            end = output.index(b"\n", at)
            size = output[at:end].rpartition(b" ")[2]
            at = end + 1
            contents.append(output[at : at + int(size)] if size.isdigit() else b"")
            at += int(size) + 1 if size.isdigit() else 0
        return contents

    @contextmanager
    def _started(self, arguments: Sequence[str]) -> Iterator[subprocess.Popen[bytes]]:
        self.check_clock()
        try:
            process = subprocess.Popen(
                [*git.COMMAND, *arguments],
                cwd=self.root,
                env={**git.environment(), **_ENVIRONMENT},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
        except (OSError, ValueError) as error:
            raise UndecidedError from error
        alarm = threading.Timer(min(self.deadline - time.monotonic(), threading.TIMEOUT_MAX), process.kill)
        alarm.start()
        with suppress(BrokenPipeError), process:
            try:
                yield process
            finally:
                alarm.cancel()
                process.kill()


def has_git() -> bool:
    return bool(shutil.which("git"))


def git_problem(root: str = "") -> HoldtrueError | None:
    """Why no code checks can be made: on this machine, or with `root` in that repository."""
    wanted = ".".join(map(str, _MINIMUM_GIT))
    step = f"Install git {wanted} or later."
    if not has_git():
        return HoldtrueError("no_git", "The git program was not found, so nothing is checked against the code.", step)
    version = re.search(r"(\d+)\.(\d+)", git.ask(os.sep, "version") or "")
    if version and (int(version[1]), int(version[2])) < _MINIMUM_GIT:
        return HoldtrueError("old_git", f"Git {version[0]} is too old for the code checks, which need {wanted}.", step)
    if not root or not (said := _complaint(root)):
        return None
    if "safe.directory" in said:
        cause = f"Git refuses to read {root}, which another user owns (safe.directory), so nothing is checked."
        step = f"If you trust it, run `git config --global --add safe.directory {shlex.quote(root)}`."
        return HoldtrueError("git_failed", cause, step)
    reason = said.strip().partition("\n")[0][:200]
    return HoldtrueError("git_failed", f"Git can't read {root}: {reason}", "Run `git status` there to see more.")


def _complaint(root: str) -> str:
    """What git says if it can't read a repository."""
    command = [*git.COMMAND, "rev-list", "-1", "--all"]
    try:
        done = subprocess.run(command, cwd=root, env=git.environment(), input=b"", capture_output=True, timeout=20)
    except (OSError, subprocess.SubprocessError) as error:
        return str(error)
    return (done.stderr.decode(errors="replace") or "It failed.") if done.returncode else ""
