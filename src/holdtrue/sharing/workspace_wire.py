"""What a laptop and a workspace say to each other at /sync, and which addresses a token may be sent to."""

import base64
import ipaddress
from dataclasses import asdict, field
from pathlib import PurePosixPath
from typing import Any, Self
from urllib.parse import urlsplit

from holdtrue.core.store import carried, line_format, project_keys
from holdtrue.core.store.kinds import reader_for
from holdtrue.model.errors import HoldtrueError
from holdtrue.model.result import Frozen
from holdtrue.model.text import digest

SERVICE = "holdtrue-workspace"  # /healthz says so, which tells a workspace from a git host
TOKEN_VARIABLE = "HOLDTRUE_TOKEN"
TOKEN_PREFIX = "htw_"  # the secret gate knows it
_PATH_BYTES = 400
_NAME_BYTES = 200


# What stands for the digest once a record has left the team. Each outweighs those before it.
WITHDRAWN = "withdrawn"  # made private or deleted; it can be shared again
PURGED = "purged"  # on a laptop; the workspace keeps its history until the operator purges it too
ERASED = "erased"  # by the operator
REMOVALS = (WITHDRAWN, PURGED, ERASED)


class SyncedFile(Frozen):
    """One version of a file of the team's tree, or its removal.

    Copies are compared by their `history`, and never by what is missing from one. So a copy that was restored from a
    backup is seen to be behind, whether it is a laptop's or the workspace's.
    """

    path: str
    data: bytes | None = None
    base: str = ""  # when pushed, the digest of what it replaces
    name: str = ""  # a memory's or page's id, which outlasts a move; else the path
    digest: str = ""
    history: dict[str, int] = field(default_factory=dict)  # how often it has had each digest, this one included
    seal: str = ""  # the workspace's signature, by which it takes back from anybody what it has lost

    @property
    def is_removal(self) -> bool:
        return self.digest in REMOVALS

    @property
    def is_purge(self) -> bool:
        return self.digest in (PURGED, ERASED)

    def follows(self, other: "SyncedFile") -> bool:
        """Whether this is the other version, or a later one. A purge comes after everything."""
        if self.is_purge or other.is_purge:
            return self.is_purge and (not other.is_purge or other.digest in (PURGED, self.digest))
        return self.history.get(other.digest, 0) >= other.history.get(other.digest, 1)

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "data": None if self.data is None else base64.b64encode(self.data).decode()}

    @classmethod
    def from_json(cls, sent: Any) -> Self:
        """Raises ValueError."""
        match cls("").to_json() | sent:
            case {
                "path": str(path),
                "data": str() | None as encoded,
                "base": str(base),
                "name": str(name),
                "digest": str(said),
                "history": dict(history),
                "seal": str(seal),
            } if all(isinstance(times, int) for times in history.values()):
                data = None if encoded is None else base64.b64decode(encoded, validate=True)
                return cls(path, data, base, name or path, said if data is None else digest(data), history, seal)
        raise ValueError("a file needs `path`, `data` and `base`")


def is_kept(path: str) -> bool:
    """Whether a workspace keeps a file with this path. No folder is named like a file, so none is ever in one's way."""
    if not carried.is_carried(path) or len(path.encode()) > _PATH_BYTES:
        return False
    place = PurePosixPath(path)
    are_folders = not any(_holds_records(str(folder)) for folder in place.parents)
    return _holds_records(path) and are_folders and all(len(name.encode()) <= _NAME_BYTES for name in place.parts)


def _holds_records(path: str) -> bool:
    has_suffix = PurePosixPath(path).suffix[1:2].isalpha()  # under raw/, only this tells a file from a folder
    return path == project_keys.FILE or (
        has_suffix and bool(reader_for(path.replace(line_format.SIDECAR, line_format.FILE)))
    )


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
