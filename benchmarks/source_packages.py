"""Real source packages, fetched by name and made into repositories with one commit for each release."""

import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path


def git(root: Path, *arguments: str) -> None:
    identity = ("-c", "user.name=B", "-c", "user.email=b@example.test", "-c", "commit.gpgSign=false")
    subprocess.run(["git", *identity, *arguments], cwd=root, check=True, capture_output=True)


def commit(root: Path, message: str) -> None:
    git(root, "add", "-A")
    git(root, "commit", "-qm", message, "--allow-empty")


def repository(root: Path, releases: tuple[str, ...], data: Path) -> None:
    """A release is `pip:flask==3.1.0`, `npm:fastify@5.2.1` or `apt:librust-regex-dev`."""
    root.mkdir()
    git(root, "init", "-q")
    for release in releases:
        add_release(root, release, data)


def add_release(root: Path, release: str, data: Path) -> None:
    git(root, "rm", "-rq", "--ignore-unmatch", ".")
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(_unpack(_fetch(release, data), Path(folder)), root, dirs_exist_ok=True)
    commit(root, release)


def _fetch(release: str, data: Path) -> Path:
    client, _, name = release.partition(":")
    folder = data / release.replace(":", "-")
    folder.mkdir(parents=True, exist_ok=True)
    commands = {
        "pip": [sys.executable, "-m", "pip", "download", "--no-deps", "--no-binary", name.partition("=")[0], name],
        "npm": ["npm", "pack", name],
        "apt": ["apt-get", "download", name],
    }
    if not any(folder.iterdir()):
        done = subprocess.run(commands[client], cwd=folder, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{client} could not fetch {name}:\n{done.stderr[-500:]}")
    return next(folder.iterdir())


def _unpack(archive: Path, folder: Path) -> Path:
    if archive.suffix == ".deb":
        subprocess.run(["dpkg-deb", "--extract", archive, folder], check=True)
        return min(folder.rglob("Cargo.toml"), key=lambda path: len(path.parts)).parent
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return next(folder.iterdir())
