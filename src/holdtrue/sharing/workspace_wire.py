"""What a laptop and a workspace say to each other at /sync, and which addresses a token may be sent to."""

import base64
import ipaddress
from pathlib import PurePosixPath
from typing import Any, Self
from urllib.parse import urlsplit

from holdtrue.model.errors import HoldtrueError
from holdtrue.model.frozen import frozen
from holdtrue.store import carried
from holdtrue.store.kinds import lines, reader_for

SERVICE = "holdtrue-workspace"  # /healthz says so, which tells a workspace from a git host
TOKEN_VARIABLE = "HOLDTRUE_TOKEN"
TOKEN_PREFIX = "htw_"  # the secret gate knows it
_PATH_BYTES = 400
_NAME_BYTES = 200


@frozen
class File:
    """A file of the team's tree, or with None its deletion. When pushed, `base` is the digest of what it replaces."""

    path: str
    data: bytes | None
    base: str = ""

    def to_json(self) -> dict[str, str | None]:
        data = None if self.data is None else base64.b64encode(self.data).decode()
        return {"path": self.path, "data": data, "base": self.base}

    @classmethod
    def from_json(cls, sent: Any) -> Self:
        """Raises ValueError."""
        match sent:
            case {"path": str(path), "data": str() | None as data, "base": str(base)}:
                return cls(path, None if data is None else base64.b64decode(data, validate=True), base)
        raise ValueError("a file needs `path`, `data` and `base`")


def is_kept(path: str) -> bool:
    """Whether a workspace keeps a file with this path. No folder is named like a file, so none is ever in one's way."""
    if not carried.is_carried(path) or len(path.encode()) > _PATH_BYTES:
        return False
    place = PurePosixPath(path)
    are_folders = not any(_holds_records(str(folder)) for folder in place.parents)
    return _holds_records(path) and are_folders and all(len(name.encode()) <= _NAME_BYTES for name in place.parts)


def _holds_records(path: str) -> bool:
    return reader_for(path.replace(lines.SIDECAR, lines.FILE)) is not None


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def workspace_address(url: str, *, insecure: bool = False) -> str:
    """A workspace's address in its usual form, without /mcp. Refuses one that would expose a token."""
    try:
        parts = urlsplit(url.strip())
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    is_one_word = url.isprintable() and " " not in url.strip()
    # The address is not repeated, since a token may have been put in it.
    if not (is_address and is_one_word) or parts.username or parts.query or parts.fragment:
        step = f"Write it as https://HOST, with no user or query. The token goes in {TOKEN_VARIABLE}."
        raise HoldtrueError("bad_url", "That is not the address of a workspace.", step)
    if parts.scheme == "http" and not is_loopback(parts.hostname or "") and not insecure:
        cause = f"Plain HTTP would show the token to the network between here and {parts.hostname}."
        raise HoldtrueError("insecure", cause, "Use the https address, or on a network that you trust add --insecure.")
    return f"{parts.scheme}://{parts.netloc.lower()}{parts.path.rstrip('/').removesuffix('/mcp')}"
