"""Whether a folder is on another machine."""

import os
from collections.abc import Iterable
from pathlib import Path, PurePath

# As Linux and macOS name them. 9p is how WSL and some containers reach their host's disk.
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "nfs4", "cifs", "smb3", "smbfs", "afpfs", "webdav", "davfs", "afs", "ceph", "glusterfs", "lustre"),
    *("9p", "vboxsf", "sshfs", "rclone"),
)


def is_remote(path: Path) -> bool:
    import psutil

    mounts = psutil.disk_partitions(all=True)
    return is_remote_among(Path(os.path.realpath(path)), [(m.mountpoint, m.fstype, m.opts) for m in mounts])


def is_remote_among(path: PurePath, mounts: Iterable[tuple[str, str, str]]) -> bool:
    """Each mount is its folder, its type of file system and its options."""
    if path.drive.startswith("\\\\"):  # a Windows share
        return True
    above = [mount for mount in mounts if path.is_relative_to(mount[0])]
    _, file_system, options = max(reversed(above), key=lambda mount: len(mount[0]), default=("", "", ""))
    return file_system.removeprefix("fuse.") in _NETWORK_FILE_SYSTEMS or "remote" in options.split(",")
