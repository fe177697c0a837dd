"""Whether the package was upgraded or removed under this process, which would then mix two versions' modules."""

import os

_VERSION_FILE = os.path.join(os.path.dirname(os.path.dirname(__file__)), "__init__.py")


def _stamp() -> tuple[int, ...]:
    try:
        status = os.stat(_VERSION_FILE)
    except OSError:
        return ()
    return status.st_ino, status.st_mtime_ns, status.st_size


_AT_START = _stamp()


def has_changed() -> bool:
    return _stamp() != _AT_START
