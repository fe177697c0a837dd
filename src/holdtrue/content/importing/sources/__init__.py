"""One small module for each kind of thing that can be imported."""

from importlib import import_module
from typing import cast

from holdtrue.content.importing.source import Importer

# Each format with its module. They pick their files in this order, so the most particular come first.
FORMATS = {
    "link": "link",
    "tether": "tether",
    "aiwg": "aiwg",
    "claude-memory": "claude_memory",
    "instructions": "instructions",
    "basic-memory": "basic_memory",
    "decisions": "decisions",
    "markdown": "vault",
    "jsonl": "jsonl",
}


def importer(format: str) -> Importer:
    return cast(Importer, import_module(f"{__name__}.{FORMATS[format]}"))
