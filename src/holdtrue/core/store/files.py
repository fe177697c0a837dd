"""Reading and writing single files: bounded in, durably out."""

import json
import os
import re
import stat
import sys
from contextlib import suppress
from pathlib import Path

from holdtrue.model.errors import UnreadableError

# Never follow a link, and never wait on a pipe.
_SAFE_READ = sum(getattr(os, flag, 0) for flag in ("O_RDONLY", "O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def decode(data: bytes) -> str:
    """Text in UTF-8, UTF-16 or UTF-32. Other encodings can't be told apart in a short note, so none is guessed."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UnreadableError("It is not UTF-8 text.", "Save it as UTF-8.", line) from None


def unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_bounded(path: Path | str, limit: int) -> bytes:
    """The bytes of an ordinary file of at most `limit` bytes. A missing file raises FileNotFoundError."""
    if os.path.islink(path):
        raise UnreadableError("It is a symbolic link, which is never followed.", "Put a copy in its place.")
    try:
        with open(os.open(path, _SAFE_READ), "rb") as file:
            status = os.fstat(file.fileno())
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("It is not an ordinary file.", "Remove it.")
            if status.st_size > limit:
                raise UnreadableError(f"It is {status.st_size:,} bytes; the limit is {limit:,}.", "Split it.")
            return file.read()
    except FileNotFoundError:
        raise
    except OSError as error:
        raise UnreadableError(f"It can't be read: {error.strerror}.", "Check its permissions.") from error


def write(path: Path, data: bytes, *, sync: bool = True) -> None:
    with open(path, "wb") as file:
        file.write(data)
        if sync:
            file.flush()
            flush_to_disk(file.fileno())


def replace(path: Path, data: bytes) -> None:
    """Give a file new content, wholly or not at all. For files outside the store's transactions."""
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        write(temporary, data)
        with suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(path.stat().st_mode))
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    sync_folder(path.parent)


def leftovers(path: Path) -> list[Path]:
    """The temporary files of `replace` beside a file, which stay there if their writer is killed."""
    ours = re.compile(rf"\.{re.escape(path.name)}\.[0-9a-f]{{8}}\.tmp")
    return [found for found in path.parent.glob(".*.tmp") if ours.fullmatch(found.name)]


def flush_to_disk(descriptor: int) -> None:
    """On macOS, fsync stops at the drive's cache. F_FULLFSYNC goes on, where the file system has it."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


def sync_folder(folder: Path) -> None:
    """Make a rename durable. Windows has no such call."""
    if sys.platform != "win32":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush_to_disk(descriptor)
        finally:
            os.close(descriptor)
