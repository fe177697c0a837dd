"""Running the `git` program."""

import os
from pathlib import Path

# Git sets these for its hooks. They would point every command at the hook's repository.
_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}
# A repository's own settings can name a program as its file monitor, and a committed folder can pose as a bare
# repository with such settings. Reading must run neither.
COMMAND = (
    *("git", "--no-optional-locks", "--literal-pathspecs"),
    *("-c", "core.fsmonitor=false", "-c", "safe.bareRepository=explicit"),
)


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _INHERITED}


def ask(folder: Path | str, *arguments: str, timeout: float = 20) -> str | None:
    """What a git command prints, or None if it fails, takes too long, or there is no git."""
    output = ask_bytes(folder, *arguments, timeout=timeout)
    return None if output is None else output.decode(errors="replace")


def ask_bytes(folder: Path | str, *arguments: str, timeout: float = 20, input: bytes = b"") -> bytes | None:
    import subprocess

    try:
        done = subprocess.run(
            [*COMMAND, *arguments],
            cwd=folder,
            env=environment(),
            input=input,
            capture_output=True,
            timeout=timeout,
            check=True,
        )
    except (OSError, ValueError, subprocess.SubprocessError):
        return None
    return done.stdout
