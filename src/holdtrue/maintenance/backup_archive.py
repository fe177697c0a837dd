"""A backup's file: a gzipped tar of ordinary files, with a manifest of their SHA-256 sums at the end."""

import gzip
import hashlib
import io
import json
import os
import tarfile
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from holdtrue.core.store import carried, files
from holdtrue.model.errors import HoldtrueError, shown

_MANIFEST = "manifest.json"
_MOST_BYTES = 2**32  # of all that an archive unpacks to; it is verified in memory
_DAMAGE = (tarfile.TarError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, RecursionError)


def write(path: Path, members: Iterable[tuple[str, bytes]], about: dict[str, Any]) -> int:
    """Write an archive that only its owner can read, wholly or not at all. Returns the number of files."""
    sums: dict[str, str] = {}
    temporary = path.with_name(f".{path.name}.{os.urandom(4).hex()}.tmp")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            with gzip.GzipFile("", "wb", 6, file) as packed, tarfile.open(fileobj=packed, mode="w|") as tar:
                for name, data in members:
                    sums[name] = hashlib.sha256(data).hexdigest()
                    _add(tar, name, data)
                _add(tar, _MANIFEST, json.dumps({**about, "sha256": sums}, indent=1).encode())
            file.flush()
            files.flush_to_disk(file.fileno())
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)
    files.sync_folder(path.parent)
    return len(sums)


def read(path: Path, belongs: Callable[[str], bool]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The manifest and the files of an archive, once all of it has proved sound. Nothing is written."""
    try:
        members = _members(path, belongs)
        if _MANIFEST not in members:
            raise ValueError("it has no manifest")
        about = json.loads(members.pop(_MANIFEST))
        if about["sha256"] != {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}:
            raise ValueError("its files don't match its manifest")
    except _DAMAGE as error:
        raise refusal(path, str(error)) from None
    except OSError as error:
        raise HoldtrueError("bad_backup", f"{path} can't be read: {error.strerror}.", "Check the path.") from None
    return about, members


def refusal(path: Path, why: str) -> HoldtrueError:
    cause = f"{path} is damaged, or is not a Holdtrue backup: {why.rstrip('.')}. Nothing was changed."
    return HoldtrueError("bad_backup", cause, "Restore another backup.")


def _members(path: Path, belongs: Callable[[str], bool]) -> dict[str, bytes]:
    members: dict[str, bytes] = {}
    size = 0
    with gzip.open(path) as packed, tarfile.open(fileobj=packed, mode="r|") as tar:
        for member in tar:
            name, size = member.name, size + member.size
            if not member.isreg() or not carried.is_safe(name) or not (name == _MANIFEST or belongs(name)):
                raise ValueError(f"{shown(name)} is no file of a store")
            if name in members or size > _MOST_BYTES:
                raise ValueError(f"{shown(name)} comes twice, or takes it past {_MOST_BYTES:,} bytes")
            members[name] = (tar.extractfile(member) or io.BytesIO()).read()
        while packed.read(2**20):  # gzip checks its own sum only at the very end
            pass
    if clash := members.keys() & {str(folder.as_posix()) for name in members for folder in Path(name).parents}:
        raise ValueError(f"{shown(clash.pop())} is both a file and a folder")
    return members


def _add(tar: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode, member.mtime = len(data), 0o600, int(time.time())
    tar.addfile(member, io.BytesIO(data))
