"""The rules in force on this machine: what the user approved, whatever the files say since.

A broken, edited or deleted file therefore switches nothing off. The book is one small JSON file,
which the tool-call hook reads directly: {id: {"title", "project", "rules"}}, where `project` is the
key of the project that the rules hold in, or "" for everywhere.
"""

import json
from pathlib import Path
from typing import Any

from holdtrue.model.errors import StoreError

PATH = "state/rules.json"


def load(home: Path) -> dict[str, Any]:
    try:
        return dict(json.loads((home / PATH).read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError) as error:
        raise StoreError(
            "rules_damaged",
            f"{home / PATH} is damaged.",
            "Delete it, then approve the rules again with `holdtrue review`.",
        ) from error


def dump(book: dict[str, Any]) -> bytes:
    return json.dumps(book, indent=1, ensure_ascii=False).encode()
