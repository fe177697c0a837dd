"""Whether git is there, is new enough, and will read a repository."""

import os
import re
import shlex

from holdtrue.core.store import git
from holdtrue.model.errors import HoldtrueError

MINIMUM_GIT = (2, 31)  # for `git log --skip-to`


def has_git() -> bool:
    return any(
        os.path.isfile(os.path.join(folder, name)) for folder in os.get_exec_path() for name in ("git", "git.exe")
    )


def git_problem(root: str = "") -> HoldtrueError | None:
    """Why no code checks can be made: on this machine, or with `root` in that repository."""
    wanted = ".".join(map(str, MINIMUM_GIT))
    install = f"Install git {wanted} or later."
    if not has_git():
        return HoldtrueError(
            "no_git", "The git program was not found, so nothing is checked against the code.", install
        )
    version = re.search(r"(\d+)\.(\d+)", _git(os.sep, "version")[1])
    if version and (int(version[1]), int(version[2])) < MINIMUM_GIT:
        return HoldtrueError(
            "old_git", f"Git {version[0]} is too old for the code checks, which need {wanted}.", install
        )
    status, said = _git(root, "rev-list", "-1", "--all") if root else (0, "")
    if not status:
        return None
    if "safe.directory" in said:
        cause = f"Git refuses to read {root}, which another user owns (safe.directory), so nothing is checked."
        step = f"If you trust it, run `git config --global --add safe.directory {shlex.quote(root)}`."
        return HoldtrueError("git_failed", cause, step)
    reason = said.strip().partition("\n")[0][:200]
    return HoldtrueError("git_failed", f"Git can't read {root}: {reason}", "Run `git status` there to see more.")


def _git(folder: str, *arguments: str) -> tuple[int, str]:
    """Git's exit status, and all that it printed."""
    import subprocess

    try:
        done = subprocess.run(
            [*git.COMMAND, *arguments],
            cwd=folder,
            env=git.environment(),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=20,
            check=False,
        )
    except (OSError, subprocess.SubprocessError) as error:
        return 1, str(error)
    return done.returncode, (done.stderr + done.stdout).decode(errors="replace")
