"""The one exception that reaches users, on every surface."""

from __future__ import annotations

import os

_VERSION_FILE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "__init__.py")


def _stamp() -> tuple[int, ...]:
    try:
        status = os.stat(_VERSION_FILE)
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size


_AT_START = _stamp()


def installation_has_changed() -> bool:
    return _stamp() != _AT_START


class HoldtrueError(Exception):
    """Something the user can act on: a stable `code`, the `cause`, and the `next_step`."""

    exit_status = 2

    def __init__(self, code: str, cause: str, next_step: str) -> None:
        super().__init__(code, cause, next_step)
        self.code = code
        self.cause = cause
        self.next_step = next_step

    def __str__(self) -> str:
        return f"{self.cause} {self.next_step}"

    def to_json(self) -> dict[str, dict[str, str]]:
        return {"error": {"code": self.code, "cause": self.cause, "next_step": self.next_step}}


class OutdatedError(HoldtrueError):
    """The file changed after the version that an edit was made against."""

    exit_status = 1


class StoreError(HoldtrueError):
    """The input was fine, but the store could not do it: a full disk, a lock, a failed push."""

    exit_status = 1


class ModelError(StoreError):
    """A model is missing or broken."""


class UnreadableError(Exception):
    """A file that can't be understood. It is reported as a problem, and other files go on."""

    def __init__(self, cause: str, remedy: str, line: int = 1) -> None:
        super().__init__(cause)
        self.cause = cause
        self.remedy = remedy
        self.line = line


def shown(value: object, width: int = 60) -> str:
    """Quote a user's value for a message, however long it is."""
    text = str(value)
    return repr(text if len(text) <= width else text[:width] + "…")


def one_of(name: str, value: str, choices: tuple[str, ...]) -> str:
    """Return `value` as it is spelt among `choices`, or refuse it."""
    choice = value.strip().lower()
    if choice not in choices:
        raise HoldtrueError(
            f"bad_{name}", f"{shown(value)} is not a known {name}.", f"Use one of: {', '.join(choices)}."
        )
    return choice


def restart_needed() -> StoreError:
    return StoreError(
        "restart_needed",
        "Holdtrue was upgraded or reinstalled while this server ran.",
        "Restart it: reconnect it in the client, or start a new conversation. Nothing was lost.",
    )


def unexpected(error: BaseException) -> StoreError:
    """Dress a bug of ours as an error, since users never get a traceback."""
    if installation_has_changed():
        return restart_needed()
    return StoreError(
        "internal",
        f"Unexpected {type(error).__name__}: {str(error)[:300]}",
        "Run `holdtrue validate`. If it happens again, set HOLDTRUE_DEBUG=1 and report the traceback.",
    )
