"""Clients' files in the test's home."""

import tomllib
from pathlib import Path

from holdtrue.clients.common import json_document


def everything():
    return {path: path.is_file() and path.read_bytes() for path in Path.home().rglob("*")}


def put(path, text):
    path = Path.home() / path
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def read(path):
    text = path.read_text(encoding="utf-8-sig")
    return tomllib.loads(text) if path.suffix == ".toml" else json_document.parse(text).value
